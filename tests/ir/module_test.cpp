#include "ir/model/module.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "ir/calls/harness.hpp"
#include "ir/edit/edit.hpp"
#include "ir/edit/portable.hpp"
#include "ir/text/facts.hpp"
#include "tests/common.hpp"

namespace convfuzz::ir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kAwkward = R"(
%struct.pair = type { i32, [2 x float] }
@0 = private constant [3 x i8] c"a;\00" ; a comment
declare i32 @printf(i8*, ...)
declare i32 @personality(...)
define float @"odd name"(%struct.pair*, i32) personality i32 (...)* @personality {
  %3 = getelementptr inbounds %struct.pair, %struct.pair* %0, i64 0, i32 1, i64 1
  switch i32 %1, label %4 [
    i32 0, label %"the end"
    i32 1, label %"the end"
  ]

; <label>:4:
  %5 = invoke i32 (i8*, ...) @printf(i8* getelementptr ([3 x i8], [3 x i8]* @0, i64 0, i64 0))
          to label %"the end" unwind label %6

; <label>:6:
  %7 = landingpad { i8*, i32 }
          cleanup, !note !0
  %8 = extractvalue { i8*, i32 } %7, 1
  resume { i8*, i32 } %7

"the end":
  %9 = load float, float* %3, align 4, !nontemporal !0
  ret float %9
}
!0 = !{i32 1}
)";

constexpr std::string_view kNewest = R"(
@table = constant <4 x i32> splat (i32 3)
define void @k(ptr noalias captures(none) %in, ptr noundef %out, <4 x i1> %mask, i64 range(i64 0, 9) %n) #0 {
entry:
  br label %loop
loop:
  %at = phi ptr [ %in, %entry ], [ %next, %loop ]
  %x = tail call <4 x i8> @llvm.masked.load.v4i8.p0(ptr align 2 %at, <4 x i1> %mask, <4 x i8> poison)
  %wide = zext nneg <4 x i8> %x to <4 x i32>
  %weights = load <4 x i32>, ptr @table
  %odd = or disjoint <4 x i32> %wide, splat (i32 1)
  %sum = mul nuw <4 x i32> %odd, %weights
  store <4 x i32> %sum, ptr %out
  %next = getelementptr inbounds nuw i16, ptr %at, i64 %n
  %done = icmp samesign eq ptr %next, %out
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
declare <4 x i8> @llvm.masked.load.v4i8.p0(ptr captures(none), <4 x i1>, <4 x i8>) #1
attributes #0 = { nofree nounwind memory(argmem: readwrite) "target-cpu"="haswell" }
attributes #1 = { mustprogress nocallback }
)";

std::string in_old_dialect(std::string_view text) {
  Module module = parse_module(text);
  for (const auto step : {use_old_constants, drop_new_flags, use_old_intrinsics, use_typed_pointers}) step(module);
  return module.text();
}

TEST(Module, InfersTheTypeOfEveryResult) {
  std::vector<std::string> types;
  const Module module = parse_module(kAwkward);
  for_each_instruction(module, [&](const Instruction& instruction) {
    EXPECT_EQ(instruction.verbatim != nullptr, instruction.op == Op::landingpad) << instruction.text();
    types.push_back(instruction.type.text());
  });
  EXPECT_THAT(types, ElementsAre("float*", "void", "i32", "{ i8*, i32 }", "i32", "void", "float", "void"));
}

TEST(Module, KeepsWhatItDoesNotUnderstandAndSeesItsUses) {
  Module module = parse_module(R"(define void @f(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  call void @llvm.assume(i1 true) [ "align"(ptr %q, i64 8) ]
  ret void
})");
  sweep(module);
  tidy_names(module);
  EXPECT_THAT(module.text(), HasSubstr("%v0 = getelementptr i8, ptr %p0, i64 1"));
  EXPECT_THAT(module.text(), HasSubstr(R"(call void @llvm.assume(i1 true) [ "align"(ptr %v0, i64 8) ])"));
}

TEST(Module, PrintsEveryFixtureToAFixedPoint) {
  for (const char* folder : {"known-bugs", "unreduced"}) {
    for (const fs::path& file : list_folder(fs::path(CONVFUZZ_SOURCE) / "tests/data" / folder)) {
      if (extension(file) != ".ll") continue;
      const Module module = parse_module(read_file(file));
      for_each_instruction(module, [&](const Instruction& instruction) {
        EXPECT_FALSE(instruction.verbatim || instruction.type == Type::unknown()) << instruction.text();
      });
      EXPECT_EQ(parse_module(module.text()).text(), module.text()) << file;
    }
  }
}

TEST(Module, StillCompilesAfterNumberedValuesAreDeleted) {
  Module module = parse_module(kAwkward);
  sweep(module);
  EXPECT_THAT(module.text(), Not(HasSubstr("extractvalue")));
  CONVFUZZ_NEEDS_LLVM(14);
  EXPECT_EQ(test::complaint(14, module.text()), "");
}

TEST(Module, EditsSurviveDamagedText) {
  EXPECT_TRUE(rc::check([](bool newest, const std::vector<std::pair<uint16_t, uint8_t>>& cuts) {
    std::string text(newest ? kNewest : kAwkward);
    for (size_t cut = 0; cut < std::min<size_t>(cuts.size(), 6); ++cut)
      text.erase(cuts[cut].first % text.size(), cuts[cut].second % 12U);
    Module module = parse_module(in_old_dialect(text));
    const int before = facts_of(module).instructions;
    for (Function& function : module.functions) simplify_control_flow(function);
    sweep(module);
    size_t after = 0;
    for (const Function& function : module.functions) after += function.size();
    RC_ASSERT(static_cast<int>(after) <= std::max(before, facts_of(text).instructions));
  }));
}

TEST(Module, DeepNestingNeedsNoDeepStack) {
  EXPECT_EQ(facts_of("define void @f() {\n  store " + std::string(200'000, '[') + "\n}").instructions, 1);
}

TEST(Facts, LeavesOutTheHarness) {
  const std::string kernel = std::string(kNewest);
  const std::string whole = kernel + emit_main({"k", {{"abcd", 0, 1, "abcd"}}}, true);
  EXPECT_EQ(facts_of(whole).kernel_instructions, 12);
  EXPECT_GT(facts_of(whole).instructions, 12);
  EXPECT_TRUE(facts_of(whole).has_main);
  EXPECT_FALSE(facts_of(kernel + "declare i32 @main()\n").has_main);
  EXPECT_THAT(test::operations(whole), ElementsAre("br", "getelementptr", "icmp", "llvm.masked.load", "load", "mul",
                                                   "or", "phi", "ret", "store", "zext"));
}

TEST(Facts, AreNotFooledByNamesCommentsOrStrings) {
  const Facts facts = facts_of(R"(; half <vscale x 4 x float> "aarch64_pstate_sm_enabled"
@text = constant [11 x i8] c"float main "
define i32 @half(i32 %float, i32 %vscale) {
  %bfloat = add i32 %float, %vscale
  ret i32 %bfloat
})");
  EXPECT_FALSE(facts.has_floats || facts.scalable || facts.streaming || facts.has_main);
  EXPECT_TRUE(
      facts_of("define void @f(<vscale x 2 x half> %a) \"aarch64_pstate_sm_enabled\" {\n ret void\n}").streaming);
}

class EveryLlvm : public testing::TestWithParam<int> {};

TEST_P(EveryLlvm, ReadsTheOldDialectAndTheHarness) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  EXPECT_EQ(test::complaint(GetParam(), in_old_dialect(kNewest)), "");
  const Harness harness{"conv2d", {{"a\"\\\n", 2, 2, "abcd", 2}}};
  EXPECT_EQ(test::complaint(GetParam(), "declare void @conv2d(i8*)\n" + emit_main(harness, true)), "");
}

INSTANTIATE_TEST_SUITE_P(Versions, EveryLlvm, testing::Values(6, 10, 14, 16, 22));

}  // namespace
}  // namespace convfuzz::ir
