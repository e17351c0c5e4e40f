#pragma once
#include "gate/instructions.hpp"
#include "gate/known.hpp"
#include "gate/speed.hpp"
#include "toolchains/examine/calls.hpp"

// The whole policy of old against new. Nothing here has a side effect.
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
  /// What is wrong with the new side's code as it stands, and is not with the old side's. See `find_defect`.
  std::string defect;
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

/// Who chose an input. Only the user's own must be compared and run.
enum class Origin { user, shipped, generated };

/// One reason why an input keeps the gate from passing.
struct Objection {
  Trouble trouble = Trouble::not_run;
  bool is_regression = false;  ///< Otherwise the gate could not do its job on the input.
  std::string cause;
  std::string remedy;     ///< For what is no regression.
  bool accepted = false;  ///< The list of known failures has it.
};

const char* name(Change change);
Change compare(const Observation& from, const Observation& to, Origin origin = Origin::user);
bool is_regression(Change change, bool strict);
/// All that stands between an input and a pass. A failure that only the new side has always gives one, but for a
/// shipped bug that the old side cannot take: no user of that side has such code.
std::vector<Objection> objections_to(const Observation& from, const Observation& to, Origin origin, bool strict);
/// The lesser of what ran on each side, among the sides that made code to run. Nothing where neither did.
std::optional<Reach> lesser_reach(const Observation& from, const Observation& to);
/// One line about the difference.
std::string explain(Change change, const Observation& from, const Observation& to);

}  // namespace convfuzz
