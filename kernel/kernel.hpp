#pragma once
#include <memory>

#include "ir/calls/harness.hpp"
#include "ir/text/code.hpp"
#include "targets/flags.hpp"

namespace convfuzz {

struct Case;
struct CallSuite;

/// The one thing that is tested, minimized, stored and gated, wherever it came from.
struct Kernel {
  ir::Code ir;
  Configuration configuration;
  /// What checks the result. One with no buffers stands for the IR's own `main`.
  std::optional<ir::Harness> harness;
  std::shared_ptr<const Case> source;  ///< The case that it was emitted from, if any.
  int since = 0;                       ///< The first LLVM that has all its types and intrinsics, where that is known.
  std::shared_ptr<const CallSuite> calls;  ///< That convfuzz makes of a user's functions, besides any harness.

  bool runs_own_main() const { return harness && harness->buffers.empty(); }
  bool is_run() const { return harness || calls; }
  /// The same check as a whole program: with a `main`, and nothing beside the IR.
  Kernel as_program(bool guarded) const;
  /// The same under another configuration, or with other IR. It then comes from no case, and has no `calls`.
  Kernel with(Configuration other) const { return {ir, std::move(other), harness}; }
  Kernel with(ir::Code other) const { return {std::move(other), configuration, harness}; }

  /// It has a target's own instructions, and names no CPU.
  bool wants_cpu() const {
    return targets().front().cpu.empty() && (ir.facts().has_target_intrinsics || ir.facts().scalable);
  }
  /// With no CPU or features in its attributes, which would outweigh any flag.
  Kernel without_own_target() const;
  /// As for that CPU with no other flag than a level, and at its SVE width.
  Kernel moved_to(std::string_view cpu) const;
  /// The same for a CPU of the tables. Nothing when it asks for more than the CPU has, or checks another width.
  std::optional<Kernel> on_cpu(std::string_view cpu) const;

  /// What `llc` compiles each function for: its own CPU, or else the flag's, with its own features and then the
  /// flag's. There is at least one, and the first is not that of the harness.
  std::vector<Configuration> targets() const;
  /// Whether any of those has a known feature.
  bool has_feature(std::string_view feature) const;
  /// The SVE widths that its attributes and its flags allow.
  VscaleRange vscale_range() const;
};

inline ir::Harness call_of_main() { return {.function = "main"}; }

}  // namespace convfuzz
