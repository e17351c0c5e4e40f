// Ways to get from a call that has been explored to another.
#pragma once

#include "toolchains/calls/search.hpp"
#include "toolchains/calls/setting.hpp"

namespace convfuzz {

/// From the scalar loop alone to several rounds of a wide, unrolled one with each of its tails.
inline constexpr int kCallSizes[] = {1, 2, 3, 4, 8, 16, 23, 32, 64, 111, 128, 300, 512, 1021};

struct ExploredCall {
  CallSetting setting;                ///< With the sizes that the run took, so that they stay as they were.
  std::vector<caller::Input> inputs;  ///< The integers among them.
  uint64_t work = 0;
  std::string rounds;
};

ExploredCall explored_call(CallSetting setting, const Explored& run);

/// Changes a few integers, the sizes, the data or the overlap of the arrays. `learnt` are pins that led deep into the
/// function, and `constants` are its own.
CallSetting mutant_of(const ExploredCall& call, const ir::Pins& learnt, const std::vector<ir::Bits>& constants,
                      Random& random);

/// Draws other data.
void restyle(CallSetting& setting, Random& random);

/// Lets the call's inputs of that role be drawn again.
void forget(CallSetting& setting, const ExploredCall& call, ir::hooks::Role role);

/// Moves each object so that it ends where a page does.
void end_at_pages(CallSetting& setting, const ir::CallMemory& memory);

}  // namespace convfuzz
