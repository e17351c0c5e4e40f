#pragma once

#include "ir/calls/places.hpp"
#include "ir/calls/replay.hpp"
#include "ir/calls/values.hpp"

// Calls a function in the interpreter with no inputs at hand, on memory that is made up as it is read.
namespace convfuzz::ir {

/// Where the value of a parameter is read from.
inline Place parameter_place(size_t index) { return {index + 1}; }

/// All that decides the inputs of a call.
struct Scenario {
  uint64_t seed = 0;
  Style style = Style::small;
  int size = 1;                 ///< For each integer that steers the function: a count, a stride, an index.
  uint64_t size_seed = 0;       ///< When set, each of those is drawn from the numbers up to `size`.
  bool steers_by_data = false;  ///< Those that are loaded are drawn as any other lane is.
  size_t spacing = 0;  ///< When set, all pointers lead into one object, this far apart, and so can be subtracted.
  Pins pins;

  Bits size_at(Place place) const;
};

struct Rehearsal {
  bool returned = false;
  Interpretation end;
  Call inputs;  ///< When it has returned.
  std::unordered_set<const Block*> blocks;
  std::unordered_set<const Instruction*> defined;  ///< Those that gave or stored a known lane.
  /// For branches that were not taken, what might take them.
  std::vector<std::pair<const Block*, Pins>> hints;
};

/// Rehearses calls of the functions of one module, which must outlive it.
class Stage {
 public:
  Stage(const Module& module, const Environment& environment);

  /// Gives hints only for the blocks that are `wanted`.
  Rehearsal rehearse(const Function& function, const Scenario& scenario, size_t work,
                     const std::function<bool(const Block*)>& wanted) const;
  const Module& module() const { return module_; }
  const Environment& environment() const { return environment_; }

 private:
  class Run;
  const Module& module_;
  const Environment& environment_;
  std::unordered_set<const void*>
      steering_;  ///< The parameters and instructions that branches and addresses depend on.
  std::unordered_map<const Function*, std::unordered_map<Name, const Instruction*>> definitions_;
  std::unordered_map<const Function*, std::vector<Bits>> constants_;
};

}  // namespace convfuzz::ir
