#include "triage/blame/ranking.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

/// Of two functions with three blocks each, of which the first has run first.
uint32_t winner(const BlockRecord& first, const BlockRecord& second) {
  std::vector<BlockRecord> blocks;
  for (uint32_t i = 0; i < 6; ++i) {
    BlockRecord& block = blocks.emplace_back(i < 3 ? first : second);
    block.address = i;
    block.function = 1 + i / 3;
  }
  return std::ranges::max(candidates_in(blocks), {}, &Candidate::score).function;
}

TEST(Ranking, WhatFollowsAFaultCountsForLess) { EXPECT_EQ(winner({}, {}), 1U); }

TEST(Ranking, EachKindOfEvidenceOutweighsTheOrder) {
  EXPECT_EQ(winner({.passing = 0.5}, {}), 2U);
  EXPECT_EQ(winner({.usual = 0.5}, {}), 2U);
  EXPECT_EQ(winner({.failing = 0.5}, {}), 2U);
  EXPECT_EQ(winner({.callers = 50}, {}), 2U);
  EXPECT_EQ(winner({}, {.step = BlockRecord::Step::pass}), 2U);
}

TEST(Ranking, ACureOrTheTopOfTheStackOutweighsMoreSuspiciousCode) {
  const Candidate rare{.peak = 1, .effect = Candidate::Effect::none};
  EXPECT_GT((Candidate{.peak = 0.4, .effect = Candidate::Effect::cure}.score()), rare.score());
  EXPECT_GT((Candidate{.depth = 0}.score()), rare.score());
  EXPECT_LT((Candidate{.depth = 5}.score()), rare.score());
}

}  // namespace
}  // namespace convfuzz
