#include "generator/tiles/tile.hpp"

#include "generator/cases/generator.hpp"
#include "generator/traits.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class Tiles : public testing::TestWithParam<int> {};

TEST_P(Tiles, DrawnCutMutatedAndSimplifiedAreValid) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  Random random(GetParam());
  const std::vector<Target> targets = parse_targets("");
  for (int round = 0; round < 6; ++round) {
    tile::Dialect dialect = tile::draw_dialect(targets[round % 2], GetParam(), random);
    if (round < 3) dialect.setting = {.before_loop = 30 * round, .is_for_size = true};
    if (round == 3) dialect.setting = {.in_registers = true, .is_streamed = true};
    std::vector<tile::Tile> all = tile::cut(emit(draw({targets, 22}, random)), 4, random);
    for (tile::Tile& cut : all) cut = tile::mutate(cut, {}, dialect, random);
    while (all.size() < 150) all.push_back(tile::draw(dialect, random));
    while (all.size() < 250) all.push_back(tile::mutate(random.pick(all), random.pick(all), dialect, random));
    std::ranges::move(simplifications(all.back(), dialect), std::back_inserter(all));
    ir::Module module;
    for (size_t i = 0; i < all.size(); ++i) tile::emit(all[i], dialect, ir::Name(fmt::format("@t{}", i)), module);
    const Exit verified = run({{llvm(GetParam()).tool("opt"), "-disable-output"}}, module.text());
    ASSERT_TRUE(verified.succeeded()) << verified.log;
  }
}

INSTANTIATE_TEST_SUITE_P(Llvm, Tiles, testing::Values(6, 14, 19, 22));

TEST(Tile, WhatIsWrittenCanBeReadAndMutatedAgain) {
  Random random(1);
  const tile::Dialect dialect{{.cpu = "haswell"}};
  int same = 0;
  for (int i = 0; i < 100; ++i) {
    const tile::Tile drawn = tile::draw(dialect, random);
    ir::Module module;
    tile::emit(drawn, dialect, ir::Name("@tile"), module);
    ir::Module again;
    tile::emit(tile::read(module.text()), dialect, ir::Name("@tile"), again);
    same += traits_of(again) == traits_of(module) ? 1 : 0;
  }
  EXPECT_GE(same, 90);
}

TEST(NarrowTarget, HasNoStreamingMode) {
  Random random(1);
  for (int i = 0; i < 300; ++i)
    ASSERT_NE(draw({parse_targets("aarch64-sve2")}, random).schedule.registers, Schedule::Registers::streaming);
}

}  // namespace
}  // namespace convfuzz::test
