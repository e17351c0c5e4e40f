// Whole layers and TVM's targets, through the built program.
#include "generator/cases/generator.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class Layers : public testing::Test {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }

  /// 3x3, of `size` channels, filters, rows and columns.
  static Case layer(int size) {
    return {
        .workload =
            {.channels = size, .height = size, .width = size, .filters = size, .kernel = {3, 3}, .pad = {1, 1, 1, 1}},
        .schedule = {.vector = Axis::x, .lanes = 8}};
  }
  std::string saved(const Case& subject) {
    write_file(scratch / "layer.json", encode(subject));
    return scratch / "layer.json";
  }

  Scratch scratch;
};

TEST_F(Layers, OneOverTheLimitIsRunOnAStrip) {
  const std::string file = saved(layer(72));
  const Json result = convfuzz({"check", "--json", "--llvm=22", file}).json()["results"][0];
  EXPECT_EQ(result["executed"], true) << result;
  EXPECT_EQ(result["strip"], "5 of 72 rows");
  const Json gate = convfuzz({"gate", "--json", "--from=22", "--to=22", file}).json();
  EXPECT_EQ(gate["compared"], 1);
  EXPECT_EQ(gate["executed"], 1);
  EXPECT_EQ(gate["strips"][0]["strip"], "5 of 72 rows");
  EXPECT_THAT(convfuzz({"gate", "--from=22", "--to=22", file}).output, testing::HasSubstr("1 of them on a strip"));
}

TEST_F(Layers, AStripKeepsTheScheduleAndTheTails) {
  Case whole = layer(515);
  whole.schedule.tile[Axis::f] = 4;
  const Case strip = strip_of(whole, 20e6).value_or(Strip{whole}).subject;
  EXPECT_LE(multiply_adds(strip.workload), 20e6);
  EXPECT_EQ(strip.schedule, whole.schedule);
  EXPECT_EQ(strip.workload.filters % 4, 3);
  EXPECT_EQ(strip.workload.width % 8, 3);
}

TEST_F(Layers, TheWholeIsStillCompiled) {
  Case whole = layer(72);
  whole.workload.height = 77;
  write_file(scratch / "picky/bin/llc",
             fmt::format(R"(#!/bin/bash
ir=$(cat)
if [[ $ir == *", 77"* ]]; then kill -SEGV $$; fi
exec '{}' "$@" <<<"$ir"
)",
                         llvm(22).llc.string()),
             true);
  const Json result = convfuzz({"check", "--json", "--llvm", scratch / "picky", saved(whole)}).json()["results"][0];
  EXPECT_EQ(result["verdict"], "crash") << result;
}

TEST_F(Layers, NoProductThatTvmMayFuseIsExpectedToRound) {
  Case subject = layer(8);
  subject.workload.after = {{.name = "convert", .type = Element::f32},
                            {.name = "multiply", .operand = Fused::Operand::channel, .value = 30001, .shift = 9},
                            {.name = "add", .operand = Fused::Operand::channel, .value = 30001, .shift = 3}};
  const Invocation checked =
      convfuzz({"check", "--json", "--llvm=22", "--target", "llvm -mtriple=aarch64-linux-gnu", saved(subject)});
  EXPECT_EQ(checked.code, 0) << checked.log;
  EXPECT_EQ(checked.json()["results"][0]["verdict"], "ok");
}

}  // namespace
}  // namespace convfuzz::test
