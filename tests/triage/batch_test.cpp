#include "triage/batch.hpp"

#include "generator/tiles/builder.hpp"
#include "kernel/lit.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

/// The tile that stores `result`, which `body` makes of the load `%a`.
Specimen specimen_of(const tile::Dialect& dialect, std::string_view loaded, std::string_view body,
                     std::string_view result) {
  const std::string text = fmt::format(R"(define void @f({0}* %p, {2}* %q) {{
  %a = load {0}, {0}* %p
{1}
  store {2} %r, {2}* %q
  ret void
}}
)",
                                       loaded, body, result);
  Random random(1);
  const std::vector<tile::Tile> cut = tile::cut(ir::parse_module(text), 8, random);
  return make_specimen(std::ranges::max(cut, {}, [](const tile::Tile& tile) { return tile.steps.size(); }), dialect, 1)
      .value();
}

TEST(Batch, TellsWhichTileIsWrongAndWhichDoesNotCompile) {
  CONVFUZZ_NEEDS_LLVM(22);
  const tile::Dialect dialect{{.triple = "aarch64-linux-gnu"}};
  const Specimen right = specimen_of(dialect, "<4 x i32>", "  %r = mul <4 x i32> %a, %a", "<4 x i32>");
  Specimen wrong = right;
  wrong.trials[3].after[0] ^= 1;
  const Specimen fatal = specimen_of(
      dialect, "<1 x i32>",
      "  %r = call <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v1i32(<1 x i32> %a, <1 x i32> %a)",
      "<1 x i32>");
  WarmTools tools;
  const Toolchain toolchain = llvm(22);
  const std::vector<TileResult> results =
      Batch(tools, toolchain, dialect, {}, 20).run(std::array<const Specimen*, 4>{&right, &fatal, &wrong, &right});
  EXPECT_TRUE(results[0].outcome.executed() && !results[0].outcome.failed());
  EXPECT_EQ(results[1].outcome.verdict, Verdict::fatal);
  EXPECT_EQ(results[2].outcome.verdict, Verdict::wrong);
  EXPECT_EQ(results[2].trial, 3U);
  EXPECT_TRUE(results[3].outcome.executed() && !results[3].outcome.failed());
}

/// The tiles that do not run with the right result on LLVM 22, as IR.
std::vector<std::string> not_right(const tile::Dialect& dialect, int count, const std::function<tile::Tile()>& draw) {
  std::vector<Specimen> specimens;
  for (int i = 0; i < count; ++i) {
    if (auto specimen = make_specimen(draw(), dialect, i)) specimens.push_back(*specimen);
  }
  EXPECT_GE(std::ssize(specimens), count * 9 / 10);
  std::vector<const Specimen*> pointers(specimens.size());
  std::ranges::transform(specimens, pointers.begin(), [](const Specimen& specimen) { return &specimen; });
  WarmTools tools;
  const std::vector<TileResult> results = Batch(tools, llvm(22), dialect, {}, 20).run(pointers);
  std::vector<std::string> others;
  for (size_t i = 0; i < results.size(); ++i) {
    const Outcome& outcome = results[i].outcome;
    if (outcome.failed() || !(outcome.executed() || outcome.execution.lacked(NotRun::Reason::lacks_instruction)))
      others.push_back(outcome.execution.not_run.text() + as_lit_test(kernel_of(specimens[i], dialect)));
  }
  return others;
}

TEST(Batch, RunsTilesInEverySetting) {
  CONVFUZZ_NEEDS_LLVM(22);
  Random random(1);
  using Setting = tile::Dialect::Setting;
  for (const Setting& setting : {Setting{.before_loop = 40}, Setting{.in_registers = true},
                                 Setting{.is_for_size = true}, Setting{.is_streamed = true}}) {
    const tile::Dialect dialect{.configuration = {.triple = default_triple(host_arch())}, .setting = setting};
    EXPECT_LE(not_right(dialect, 100, [&] { return tile::draw(dialect, random); }).size(), 5);
  }
}

TEST(Batch, TheInterpreterAgreesWithEachTargetIntrinsic) {
  CONVFUZZ_NEEDS_LLVM(22);
  Random random(1);
  for (const Configuration& configuration : {Configuration{.cpu = "haswell"}, Configuration{.cpu = "cascadelake"},
                                             Configuration{.triple = "aarch64-linux-gnu", .cpu = "neoverse-n1"}}) {
    const tile::Dialect dialect{.configuration = configuration, .operations = {ir::Op::target_intrinsic}};
    const auto one_call = [&] {
      tile::TileBuilder builder(dialect, random);
      builder.output(tile::call_target_intrinsic(builder, builder.input(ir::Type::integer(16).with_lanes(12))));
      return builder.finish();
    };
    EXPECT_THAT(not_right(dialect, configuration.cpu == "neoverse-n1" ? 1200 : 500, one_call), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace convfuzz::test
