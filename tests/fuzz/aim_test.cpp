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
  std::map<Arch, int> kernels;
  for (uint32_t turn = 0; turn < 2000; ++turn) {
    for (const Configuration& route : {x86, arm}) {
      if (!aim.is_due(route)) continue;
      ++kernels[route.arch()];
      aim.note({route, route == x86 ? std::vector{turn % 20} : std::vector<uint32_t>(), {}, true, 0.01}, nullptr,
               random);
    }
  }
  EXPECT_EQ(kernels[Arch::x86], 2000);
  EXPECT_THAT(kernels[Arch::aarch64], testing::AllOf(testing::Gt(40), testing::Lt(200)));
}

TEST(Aim, WhatRunsOnlyWithAChangeIsFavouredWhereverItLies) {
  Random random(1);
  Aim aim(std::array{7U});
  aim.note({.blocks = {5000}}, named("apart"), random);
  aim.note({.blocks = {7, 6000}}, named("follows"), random);
  for (int kernel = 0; kernel < 2000; ++kernel) aim.note({.blocks = {7}}, named("at"), random);
  std::map<std::string, int> chosen;
  for (int turn = 0; turn < 1000; ++turn) ++chosen[aim.choose(random)->text];
  EXPECT_GT(chosen["follows"], 10 * chosen["apart"]);
}

TEST(Aim, OneSightingAfterOptEndsTheShortcut) {
  Random random(1);
  Aim aim({});
  aim.note({}, nullptr, random);
  EXPECT_FALSE(aim.is_within_opt());
  aim.note({.blocks = {1}, .is_in_llc = false}, nullptr, random);
  aim.note({}, nullptr, random);
  EXPECT_TRUE(aim.is_within_opt());
  aim.note({.blocks = {2}}, nullptr, random);
  EXPECT_FALSE(aim.is_within_opt());
}

}  // namespace
}  // namespace convfuzz
