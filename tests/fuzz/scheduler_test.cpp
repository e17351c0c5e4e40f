#include "fuzz/scheduler.hpp"

#include <gmock/gmock.h>

#include <array>

namespace convfuzz {
namespace {

struct Schedule {
  const char* name;
  std::array<double, 2> expected_yield, floor;
  std::array<double, 2> seconds_of_batch;
  /// Findings a minute, in the first hour and in the second.
  std::array<double, 2> early_yield, late_yield;
  double least_share, greatest_share;  ///< Of the first source, in the last quarter of an hour.
};

constexpr Schedule kSchedules[] = {
    {"equals get the same time, however long their batches", {1, 1}, {.15, .15}, {.05, 2}, {}, {}, .48, .52},
    {"with no findings, what is expected decides", {1, 4}, {.15, .15}, {.1, .1}, {}, {}, .3, .45},
    {"findings outweigh what was expected", {1, 4}, {.15, .15}, {.1, .1}, {5, 0}, {5, 0}, .6, .85},
    {"a barren source keeps its floor", {1, 1}, {.15, .15}, {.1, .1}, {0, 500}, {0, 500}, .145, .17},
    {"old findings are forgotten", {1, 1}, {.15, .15}, {.1, .1}, {20, 0}, {0, 5}, .15, .35},
    {"a high floor holds against any yield", {1, 4}, {.7, .15}, {.1, .1}, {0, 50}, {0, 50}, .69, .75},
};

TEST(Scheduler, SharesTimeByRecentYieldWithAFloor) {
  for (const Schedule& row : kSchedules) {
    Scheduler scheduler;
    for (size_t source = 0; source < 2; ++source)
      scheduler.add_source(row.expected_yield.at(source), row.floor.at(source));
    std::array<double, 2> lately{};
    for (double clock = 0; clock < 7200;) {
      const size_t source = scheduler.next();
      const double seconds = row.seconds_of_batch.at(source);
      scheduler.note_time(source, seconds);
      scheduler.note_yield(source, (clock < 3600 ? row.early_yield : row.late_yield).at(source) * seconds / 60);
      clock += seconds;
      if (clock > 6300) lately.at(source) += seconds;
    }
    EXPECT_THAT(lately[0] / (lately[0] + lately[1]),
                testing::AllOf(testing::Ge(row.least_share), testing::Le(row.greatest_share)))
        << row.name;
  }
}

TEST(Scheduler, AFixedShareOverrulesYieldAndFloor) {
  for (const double fixed : {0.0, 0.5}) {
    Scheduler scheduler;
    for (const double yield : {100, 1, 1}) scheduler.add_source(yield, 0.1);
    scheduler.fix_share(0, fixed);
    std::array<int, 3> turns{};
    for (int turn = 0; turn < 400; ++turn) {
      ++turns.at(scheduler.next());
      scheduler.note_time(scheduler.next(), 0.1);
    }
    EXPECT_NEAR(turns[0], 400 * fixed, 5 * fixed);
    EXPECT_NEAR(turns[1], turns[2], 2);
  }
}

}  // namespace
}  // namespace convfuzz
