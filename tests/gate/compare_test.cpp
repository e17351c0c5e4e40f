#include "gate/compare.hpp"

#include "tests/common.hpp"

namespace convfuzz {
namespace {

using enum Verdict;

TEST(Compare, AVersionAgainstItselfNeverRegresses) {
  for (const Verdict verdict : {ok, crash, fatal, hang, slow, oom, wrong, unsupported}) {
    const Observation seen{verdict, false, true, Obstacle::target, 3, size_t{1} << 30};
    EXPECT_FALSE(is_regression(compare(seen, seen), true)) << name(verdict);
  }
}

TEST(Compare, Policy) {
  const Observation ran{.executed = true, .seconds = 0.1};
  const std::vector<std::tuple<Observation, Observation, Change>> table{
      {ran, {crash}, Change::broken},
      {ran, {wrong}, Change::broken},
      {ran, {hang}, Change::broken},
      {{slow}, {crash}, Change::broken},
      {{.verdict = slow, .seconds = 3}, {.verdict = hang, .seconds = 20}, Change::broken},
      {{.verdict = slow, .seconds = 15}, {.verdict = hang, .seconds = 20}, Change::not_comparable},
      {{ok}, {wrong}, Change::broken},
      {{crash}, {wrong}, Change::broken},
      {ran, {.not_run = {NotRun::Reason::missing_symbol}}, Change::broken},
      {ran, {.not_run = {NotRun::Reason::lacks_instruction}}, Change::same},
      {ran, {.verdict = unsupported, .obstacle = Obstacle::undecided}, Change::not_comparable},
      {{wrong}, {ok}, Change::not_comparable},
      {{fatal}, ran, Change::fixed},
      {{fatal}, {hang}, Change::failing_in_both},
      {ran, {crash, true}, Change::broken},
      {{crash, true}, {crash}, Change::flaky},
      {{unsupported}, {crash}, Change::broken},
      {ran, {.verdict = unsupported, .obstacle = Obstacle::target}, Change::lost_support},
      {ran, {.verdict = unsupported, .obstacle = Obstacle::diagnostic}, Change::lost_support},
      {ran, {.verdict = unsupported, .obstacle = Obstacle::syntax}, Change::not_comparable},
      {ran, {.verdict = unsupported, .obstacle = Obstacle::unblamed}, Change::broken},
      {ran, {.seconds = 0.5}, Change::slower},
      {{.seconds = 0.01}, {.seconds = 0.1}, Change::same},
      {{.seconds = 1.9}, {.verdict = slow, .seconds = 2.1}, Change::not_comparable},
      {{.memory = 100 << 20}, {.memory = 900 << 20}, Change::larger},
  };
  for (const auto& [from, to, change] : table) EXPECT_STREQ(name(compare(from, to)), name(change));
}

TEST(Instructions, OnlyAChangeForTheWorseIsALoss) {
  const auto lost = [](const char* from, const char* to) {
    return lost_instruction(read_instruction_mix(from), read_instruction_mix(to));
  };
  EXPECT_EQ(lost("\tsdot\tv0.4s, v1.16b, v2.16b\n", "\tsmull\tv0.8h, v1.8b, v2.8b\n"), "sdot is gone");
  EXPECT_EQ(lost("\t{vex}\tvpdpbusd\t%ymm1, %ymm2, %ymm0\n", "\tvpmaddwd\t%ymm1, %ymm2, %ymm0\n"), "vpdpbusd is gone");
  EXPECT_EQ(lost("\tvmulps\t%ymm1, %ymm2, %ymm0\n", "\tvmulss\t%xmm1, %xmm2, %xmm0\n"),
            "vector code has become scalar");
  EXPECT_FALSE(lost("\tvpmulld\t%ymm1, %ymm2, %ymm0\n", "\tvpmaddwd\t%ymm1, %ymm2, %ymm0\n"));
}

}  // namespace
}  // namespace convfuzz
