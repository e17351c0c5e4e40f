#pragma once
#include "generator/source.hpp"
#include "support/json.hpp"
#include "toolchains/coverage/coverage.hpp"
#include "toolchains/coverage/focus.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {

/// What a campaign is asked to do.
struct Plan {
  /// What is left of the 10 s by which a campaign may overrun, for a minimization that is under way.
  static constexpr double kGrace = 6;

  fs::path store;
  std::vector<Toolchain> toolchains;  ///< Oldest first.
  /// When set, only failures that this toolchain does not have are of interest.
  std::optional<Toolchain> baseline;
  bool is_patch = false;       ///< That one differs only a little, so it is worth asking what they compile differently.
  std::optional<Focus> focus;  ///< Its toolchain is one of those above, or the twin of one.
  fs::path corpus;             ///< Another store to start from, if any.
  std::string sources;         ///< As `--source` names them.
  /// Its versions and its job are filled in for each engine.
  SourceSetup setup;
  Limits limits;
  double seconds = 0;  ///< 0 for no end.
  int64_t cases = 0;   ///< 0 for no end.
  uint64_t seed = 0;
  bool blind = false;  ///< Draws every kernel afresh and tests them all, to measure what guidance is worth.
  bool no_breakpoints = false;
};

/// One engine's part of a plan.
struct Assignment {
  Plan plan;
  double deadline = 0;                            ///< On the clock of `now()`; 0 for none.
  bool resume = true;                             ///< Whether it first goes through the store; not after a restart.
  std::map<std::string, CoverageFiles> coverage;  ///< By `llc`.
  std::vector<uint32_t> changed;  ///< The places of the changed blocks. An engine gets no functions with its focus.
};

std::string encode(const Assignment& assignment);
Assignment decode_assignment(std::string_view text);

}  // namespace convfuzz
