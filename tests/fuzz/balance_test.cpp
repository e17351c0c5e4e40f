#include "fuzz/balance.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

TEST(Balance, FollowsTheKindThatFindsMoreAndDropsNeither) {
  Balance balance;
  EXPECT_EQ(balance.fresh_percent(), 50);
  for (int i = 0; i < 1000; ++i) balance.note(i % 2 == 0, i % 2 == 0 ? 100 : 4);
  EXPECT_EQ(balance.fresh_percent(), 90);
  for (int i = 0; i < 10000; ++i) balance.note(i % 2 == 0, i % 2 == 0 ? 0 : 4);
  EXPECT_EQ(balance.fresh_percent(), 25);
}

}  // namespace
}  // namespace convfuzz
