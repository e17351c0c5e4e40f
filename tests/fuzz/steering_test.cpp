#include "fuzz/steering.hpp"

#include <gmock/gmock.h>

namespace convfuzz {
namespace {

Traits having(const std::vector<uint32_t>& numbers) { return {numbers, numbers}; }

TEST(Steering, ShunsAWastefulTraitButNeverWholly) {
  Steering steering(0.004);
  for (int turn = 0; turn < 200; ++turn) {
    steering.note_tested(having({1, 2}));
    steering.note_waste(having({1, 2}), 0.05);
    for (int others = 0; others < 20; ++others) steering.note_tested(having({2, 3}));
  }
  EXPECT_EQ(steering.share_to_test(having({1})), 0.05);
  EXPECT_EQ(steering.share_to_test(having({2, 3})), 1) << "its company is mostly harmless";
  for (int turn = 0; turn < 2000; ++turn) steering.note_tested(having({1}));
  EXPECT_EQ(steering.share_to_test(having({1})), 1) << "it is forgiven";
}

TEST(Steering, ShunsACombinationAndNotItsParts) {
  Steering steering(0.004);
  for (int turn = 0; turn < 100; ++turn) {
    steering.note_repeat(having({1, 2}), 0.03);
    steering.note_tested(having({1, 2}));
    for (int others = 0; others < 20; ++others) {
      steering.note_tested(having({1}));
      steering.note_tested(having({2}));
    }
  }
  EXPECT_LT(steering.share_to_test(having({1, 2, 3})), 0.1);
  EXPECT_EQ(steering.share_to_test(having({1, 3})), 1);
}

}  // namespace
}  // namespace convfuzz
