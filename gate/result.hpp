#pragma once
#include "gate/gate.hpp"
#include "gate/review.hpp"

namespace convfuzz {

/// How a gate ends. Each but the first outranks those after it.
enum class Ending { passed, stopped, bad_input, regressed, incomplete };

/// Everything that a gate has to say.
struct GateResult {
  std::string from;
  std::string to;
  bool strict = false;
  std::vector<Comparison> comparisons;
  std::vector<Finding> findings;
  fs::path store;
  std::vector<std::string> stale;  ///< Known failures that have stopped failing.
  std::optional<Tally> fuzzed;
  std::optional<Review> review;  ///< When the fuzzing was aimed.
  Remarks remarks;
  std::vector<Remarks::Error> mishaps;  ///< Where the machine or a toolchain failed. No list accepts these.
  std::string stopped;                  ///< Why the gate did not get to its end, if so.

  /// Gives each comparison its objections, and marks those that are known.
  void settle(const KnownFailures& known);

  /// The JSON field that it is listed under, or empty.
  static std::string section(const Comparison& comparison);
  size_t compared() const;
  size_t executed() const;
  int64_t generated() const { return fuzzed ? fuzzed->cases + fuzzed->tiles : 0; }
  NotRunCounts not_run() const;
  /// Whether no kernel has run what the fuzzing was aimed at.
  bool missed_its_aim() const;
  /// What was asked for and could not be done, in one line. Empty when there is none.
  std::string shortfall() const;
  Ending ending() const;
};

}  // namespace convfuzz
