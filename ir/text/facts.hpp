#pragma once
#include <set>

#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// The CPU and features that a function names for itself.
struct OwnTarget {
  std::string cpu;
  std::vector<std::string> features;

  bool operator==(const OwnTarget&) const = default;
};

/// The answers to what is asked about a module without changing it. The harness is `main` and the helpers that
/// emit_main gives it. Debug information counts for nothing.
struct Facts {
  int instructions = 0;         ///< All, terminators too.
  int kernel_instructions = 0;  ///< Outside the harness.
  bool is_empty = true;         ///< It defines no function and no variable.
  bool has_main = false;
  bool main_gives_status = false;  ///< It returns an i32.
  bool has_guard_pages = false;    ///< Its harness ends each buffer at an unmapped page.
  bool has_own_harness = false;    ///< convfuzz wrote its `main`.
  bool has_entries = false;        ///< That calls functions of a user's which the interpreter may not have followed.
  /// It has nothing that is kept as text, and no constructors or destructors.
  bool is_plain = true;
  std::string triple;
  OwnTarget intended;  ///< What Halide says in the module's flags, which `llc` does not read.

  // Outside the harness.
  std::vector<Type> types;  ///< The numeric ones, each once.
  /// Each with its name, as operation_name gives it. A bitcast of a pointer is left out.
  std::set<std::pair<Op, std::string_view>> operations;
  bool nontemporal = false;
  Name convention;  ///< A calling convention of one of them that is neither C's nor `fastcc`.

  // Anywhere.
  bool has_floats = false;
  bool scalable = false;  ///< It has scalable vectors, or asks for vscale.
  bool streaming = false;
  bool has_target_intrinsics = false;
  /// Of the definitions, each once: first those outside the harness. One may name nothing.
  std::vector<OwnTarget> targets;
  /// What all its `vscale_range` attributes allow. `high` is 0 when there is none.
  struct {
    int low = 1;
    int high = 0;
  } vscale;
  /// The intrinsics that it calls, as operation_name names them, each with one of its declarations.
  std::vector<std::pair<std::string_view, std::string>> intrinsics;

  bool names_a_target() const;
};

Facts facts_of(const Module& module);
/// The same, without ever holding more than one body.
Facts facts_of(std::string_view text);
OwnTarget own_target(const Function& function);

}  // namespace convfuzz::ir
