#include <gmock/gmock.h>

#include "generator/cases/generator.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Case fixture() { return decode(read_file(CONVFUZZ_SOURCE "/tests/generator/format1.json"), "format1.json"); }

std::string error_of(const std::string& text) {
  try {
    decode(text, "case.json");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

/// The workload is on line 2 and the schedule on line 3.
std::string error_of(const std::string& workload, const std::string& schedule) {
  return error_of("{\"format\": 1,\n\"workload\": {" + workload + "},\n\"schedule\": {" + schedule + "}}");
}

TEST(Format, ReadsFormatOne) {
  const Case subject = fixture();
  EXPECT_EQ(subject.workload.kernel, (std::array{3, 3}));
  EXPECT_EQ(subject.workload.pad, (std::array{1, 1, 1, 1}));
  EXPECT_EQ(subject.workload.after.at(1), (Fused{"requantize", Element::u8, 2, Fused::Operand::constant, 77, 16}));
  EXPECT_EQ(subject.schedule.tile[Axis::x], 4);
  EXPECT_EQ(subject.schedule.order.back(), Axis::rc);
  EXPECT_EQ(subject.configuration.cpu, "core-avx2");
  EXPECT_EQ(subject.seed, 7U);
}

TEST(Format, AFormulaKeepsItsMeaning) {
  std::string all;
  for (int form = 0; form < 300; ++form) {
    Case subject;
    subject.workload.after = {{.name = "formula", .form = form, .operand = Fused::Operand::tensor, .value = 9}};
    all += emit(subject).text();
  }
  EXPECT_EQ(digest(all), "86ca79a0ec461ed9");
}

TEST(Format, AFullSizedLayerIsCompactAndRuns) {
  const Kernel kernel = kernel_of(fixture(), false);
  EXPECT_THAT(kernel.ir.text(), HasSubstr("sext <8 x i8>"));
  EXPECT_LT(kernel.ir.facts().instructions, 300);
  EXPECT_EQ(kernel.since, 6);
  EXPECT_TRUE(make_harness(fixture()));
}

TEST(Format, ALayerPastTheBudgetIsOnlyCompiled) {
  Case subject = fixture();
  subject.workload.channels = subject.workload.filters = 1024;
  EXPECT_EQ(refusal(subject), std::nullopt);
  EXPECT_FALSE(make_harness(subject));
}

TEST(Format, AFullSizedLayerMutatesIntoASmallOneLikeIt) {
  const Scope scope{parse_targets("aarch64"), 10};
  Random random(1);
  int alike = 0;
  for (int i = 0; i < 20; ++i) {
    const Workload child = mutate(fixture(), scope, random).workload;
    EXPECT_LE(child.channels * child.height * child.width, 4096);
    alike += child.input_layout == "NCHW8c" ? 1 : 0;
  }
  EXPECT_GE(alike, 5);
}

TEST(Format, FloatsAreNotRunWithoutFloatRegisters) {
  Case subject = fixture();
  subject.workload.after = {{"convert", Element::f32}};
  EXPECT_FALSE(make_harness(subject));
  subject.configuration.cpu = "generic";
  EXPECT_TRUE(make_harness(subject));
}

TEST(Format, LeavesOutDefaults) {
  EXPECT_EQ(encode({}),
            "{\n  \"format\": 1,\n  \"workload\": {},\n  \"schedule\": {},\n"
            "  \"configuration\": {\"triple\": \"x86_64-linux-gnu\"}\n}\n");
}

TEST(Format, AcceptsCommentsCrlfAndAnyLetterCase) {
  const Case subject =
      decode("{\r\n/* a */ \"format\": 1, // b\r\n\"workload\": {\"input\": \"I16\"}}\r\n", "case.json");
  EXPECT_EQ(subject.workload.input, Element::i16);
}

TEST(Format, ErrorsNameTheLineAndTheCause) {
  const auto at = [](int line, const char* cause) {
    return AllOf(StartsWith("case.json:" + std::to_string(line) + ": "), HasSubstr(cause));
  };
  EXPECT_THAT(error_of(""), at(1, "not JSON"));
  EXPECT_THAT(error_of("{\n\n,"), at(3, "not JSON"));
  EXPECT_THAT(error_of("[]"), at(1, "\"format\""));
  EXPECT_THAT(error_of("{\"extra\": 0,\n\"format\": 2}"), at(2, "newer"));
  EXPECT_THAT(error_of(std::string(5000, '[')), at(1, "nested"));
  EXPECT_THAT(error_of("{\"format\": 1e999}"), at(1, "too large"));
  EXPECT_THAT(error_of("\"chanels\": 3", ""), at(2, "\"chanels\" is not a field"));
  EXPECT_THAT(error_of("\"width\": 2, \"width\": 3", ""), at(2, "twice"));
  EXPECT_THAT(error_of("\"width\": 18446744073709551615", ""), at(2, "from 1 to"));
  EXPECT_THAT(error_of("\"pad\": [1, 2]", ""), at(2, "one number or 4"));
  EXPECT_THAT(error_of("\"kernel\": 3", ""), at(2, "no output"));
  EXPECT_THAT(error_of("\"channels\": 32768, \"height\": 32768, \"width\": 32768", ""), at(2, "elements"));
  EXPECT_THAT(error_of("\"input_layout\": \"NCHW8\"", ""), at(2, "input_layout"));
  EXPECT_THAT(error_of("\"after\": [{\"op\": \"round\"}]", ""), at(2, "takes floats"));
  EXPECT_THAT(error_of("", "\"tail\": \"long\""), at(3, "one of: peel"));
  EXPECT_THAT(error_of("", "\"vector\": \"x\", \"scalable\": true"), at(3, "SVE"));
  EXPECT_THAT(error_of("", "\"vector\": \"x\", \"dot\": 2"), at(3, "must divide"));
  EXPECT_THAT(error_of("", "\"vector\": \"rc\", \"dot\": 4, \"reduction\": \"vpdpbusd\""), at(3, "needs a CPU"));
  EXPECT_THAT(error_of("\"width\": 4096, \"height\": 4096", "\"tile_x\": 4096, \"tile_y\": 4096"),
              HasSubstr("too many"));
}

}  // namespace
}  // namespace convfuzz
