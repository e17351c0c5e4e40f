#include "fuzz/division.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

TEST(Division, GivesMoreTimeToWhatFindsMoreAndSomeToBoth) {
  for (const Division::Kind fruitful : {Division::cases, Division::tiles}) {
    Division division;
    int turns = 0;
    for (int second = 0; second < 1000; ++second) {
      const Division::Kind kind = division.next();
      division.note(kind, 1, kind == fruitful ? 1 : 0);
      turns += kind == fruitful ? 1 : 0;
    }
    EXPECT_THAT(turns, testing::AllOf(testing::Gt(290), testing::Lt(900)));
  }
}

}  // namespace
}  // namespace convfuzz
