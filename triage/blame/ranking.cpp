#include "triage/blame/ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

namespace convfuzz {
namespace {

constexpr double kLeastSuspicion = 0.02;

double suspicion_of(const BlockRecord& block) {
  return std::pow(block.failing, 3) * std::pow(1 - block.passing, 2) / (1 + 3 * block.usual) /
         (block.is_needless ? 5 : 1);
}

}  // namespace

double Candidate::score() const {
  constexpr std::array by_step{0.0, 2.1, 3.3}, by_effect{0.0, -1.4, kWorthOfCure};
  const double height = depth ? 1.0 / (1 + *depth) : 0;
  // Where it crashes, the code may well be what every variant runs.
  return 2.4 * std::log(kLeastSuspicion + std::max(peak, 0.6 * height)) + 3.7 * height + 0.75 * std::log1p(blocks_run) -
         1.6 * std::log1p(callers / 4.0) - 0.4 * std::log(1.5 + earlier) - (is_idle ? 0.8 : 0) +
         by_step.at(static_cast<size_t>(step)) + by_effect.at(static_cast<size_t>(effect));
}

std::vector<Candidate> candidates_in(const std::vector<BlockRecord>& blocks) {
  std::map<uint32_t, Candidate> by_function;
  double so_far = 0;
  for (const BlockRecord& block : blocks) {
    Candidate& candidate =
        by_function.try_emplace(block.function, Candidate{block.function, block.callers}).first->second;
    ++candidate.blocks_run;
    const double suspicion = suspicion_of(block);
    if (suspicion < kLeastSuspicion) continue;
    candidate.step = std::max(candidate.step, block.step);
    if (suspicion > 1.5 * candidate.peak) candidate.earlier = so_far;
    if (suspicion <= candidate.peak) continue;
    so_far += (suspicion * suspicion - candidate.peak * candidate.peak) / (1 + block.callers / 16.0);
    candidate.peak = suspicion;
  }
  for (const BlockRecord& block : blocks) {
    Candidate& candidate = by_function[block.function];
    if (suspicion_of(block) >= std::max(0.7 * candidate.peak, kLeastSuspicion))
      candidate.blocks.push_back(block.address);
  }
  const auto all = by_function | std::views::values;
  return {all.begin(), all.end()};
}

}  // namespace convfuzz
