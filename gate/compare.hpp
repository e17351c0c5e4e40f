#pragma once
#include "gate/instructions.hpp"
#include "gate/speed.hpp"
#include "toolchains/examine/calls.hpp"

namespace convfuzz {

/// What one toolchain did with one input, as far as the gate cares.
struct Observation {
  Verdict verdict = Verdict::ok;
  bool flaky = false;
  bool executed = false;
  Obstacle obstacle = Obstacle::none;
  double seconds = 0;
  size_t memory = 0;
  InstructionMix instructions;
  std::string summary;
  bool proven = false;  ///< For a wrong result.
  NotRun not_run;       ///< Why it was not executed.
  Reach reach;
  Speed speed;
};

enum class Change {
  same,
  fixed,
  failing_in_both,
  flaky,
  not_comparable,
  lost_instruction,  ///< This and the next are regressions only on request.
  lost_speed,
  broken,
  slower,
  larger,
  lost_support,
};

const char* name(Change change);
/// The whole policy of old against new.
Change compare(const Observation& from, const Observation& to);
bool is_regression(Change change, bool strict);
/// One line about the difference.
std::string explain(Change change, const Observation& from, const Observation& to);

}  // namespace convfuzz
