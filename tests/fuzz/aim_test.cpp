#include "fuzz/aim.hpp"

#include "tests/common.hpp"

namespace convfuzz {
namespace {

std::function<Aim::Parent()> named(const char* name) {
  return [=] { return Aim::Parent{.text = name}; };
}

TEST(Aim, OneKernelAtAChangedBlockIsNotLostAmongManyAtOthers) {
  Random random(1);
  Aim aim(std::array{7U});
  EXPECT_EQ(aim.choose(random), nullptr);
  for (uint32_t block = 100; block < 2100; ++block) aim.note({.blocks = {block}}, named("beside"), random);
  aim.note({.blocks = {7}}, named("at"), random);
  int chosen = 0;
  for (int turn = 0; turn < 200; ++turn) chosen += aim.choose(random)->text == "at" ? 1 : 0;
  EXPECT_GT(chosen, 100);
  EXPECT_TRUE(aim.touches(std::array{100U, 7U}));
  EXPECT_FALSE(aim.touches(std::array{100U}));
}

TEST(Aim, UntilAChangedBlockIsMetItsNeighboursAreFavoured) {
  Random random(1);
  Aim aim(std::array{1000U});
  for (uint32_t block = 0; block < 300; ++block) aim.note({.blocks = {block}}, named("far"), random);
  aim.note({.blocks = {999}}, named("near"), random);
  int chosen = 0;
  for (int turn = 0; turn < 100; ++turn) chosen += aim.choose(random)->text == "near" ? 1 : 0;
  EXPECT_GT(chosen, 3);
}

TEST(Aim, ARouteThatNeverMeetsTheFocusGetsLittleButSomething) {
  Random random(1);
  Aim aim({});
  const Configuration x86, arm{.triple = default_triple(Arch::aarch64)};
  EXPECT_EQ(aim.share_to_test(arm), 1);
  for (uint32_t kernel = 0; kernel < 500; ++kernel) {
    aim.note({x86, {kernel % 20}}, named("x86"), random);
    aim.note({arm}, named("arm"), random);
  }
  EXPECT_EQ(aim.share_to_test(x86), 1);
  EXPECT_THAT(aim.share_to_test(arm), testing::AllOf(testing::Gt(0), testing::Lt(0.2)));
}

}  // namespace
}  // namespace convfuzz
