// The sources of whole functions, and what they share.
#include <gmock/gmock.h>

#include <numeric>

#include "generator/functions/lineage.hpp"
#include "generator/functions/writer.hpp"
#include "generator/source.hpp"
#include "kernel/ordinary.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::HasSubstr;

/// A batch as the one module that a campaign would compile.
std::string packed(const Batch& batch) {
  std::vector<const Part*> parts;
  std::vector<size_t> all;
  for (const Draft& draft : batch.drafts) {
    all.push_back(parts.size());
    parts.push_back(draft.part.get());
  }
  return Pack(parts, all, 1).code().text();
}

/// What that version's parser or verifier says against a module, or nothing. Its `llc` may crash on a valid draw.
std::string invalidity(int major, std::string_view module) {
  const Exit exit = run({{llvm(major).tool("llvm-as"), "-disable-output"}}, module);
  return exit.succeeded() ? "" : "failed: " + exit.log + std::string(module);
}

TEST(Writer, VariablesBecomeOnlyThePhisThatAreNeeded) {
  using namespace functions;
  ir::Module module;
  Random random(1);
  const Dialect dialect;
  Writer writer(module, dialect, random, "sum_of_odd");
  const Value end = writer.parameter(kWord);
  const Writer::Variable sum = writer.variable(number(kWord, 0)), index = writer.variable(number(kWord, 0)),
                         unchanged = writer.variable(end);
  writer.repeat([&] {
    const Value now = writer.get(index);
    writer.leave_if(writer.with(Predicate::eq, now, 8));
    writer.branch(writer.convert(now, kBit, false), [&] {
      writer.set(sum, writer.apply(Op::add, {writer.get(sum), now}));
    });
    writer.set(index, writer.with(Op::add, now, 1));
    return writer.apply(Predicate::ult, {writer.get(index), writer.get(unchanged)});
  });
  int phis = 0;
  ir::for_each_instruction(writer.finish(writer.get(sum)),
                           [&](const ir::Instruction& step) { phis += step.op == phi ? 1 : 0; });
  // Two in the header, one after the branch and one after the loop.
  EXPECT_EQ(phis, 4);
  for (const auto& [argument, expected] : {std::pair(4, 4), std::pair(100, 16)}) {
    const std::string main =
        fmt::format("define i32 @main() {{\n  %r = call i32 @sum_of_odd(i32 {})\n  ret i32 %r\n}}\n", argument);
    EXPECT_EQ(ir::interpret_main(module.text() + main, {}).exit_code, expected);
  }
}

TEST(Lineage, AChangeReplacesAFewChoicesAndSurvivesAsText) {
  using functions::Lineage;
  const auto choices_of = [](Lineage lineage, size_t extra) {
    Random random(lineage);
    std::vector<size_t> all;
    for (size_t count = 0; count < 1000; ++count) {
      for (size_t other = 0; other < extra; ++other) random.below(7);
      all.push_back(random.below(1000));
    }
    return all;
  };
  const Lineage parent({5, true}, 1), child = parent.changed(2);
  const std::vector<size_t> before = choices_of(parent, 0), after = choices_of(child, 0);
  EXPECT_EQ(choices_of(parent, 3), before) << "choices of another kind move none";
  EXPECT_THAT(std::inner_product(before.begin(), before.end(), after.begin(), 0, std::plus(), std::not_equal_to()),
              testing::AllOf(testing::Gt(0), testing::Lt(100)));
  const Lineage read = Lineage::in("ret void\n" + child.as_comment() + "; 7\n").value();
  EXPECT_EQ(choices_of(read, 0), after);
  EXPECT_TRUE(read.policy().variation == 5 && read.policy().is_ordinary);
  EXPECT_FALSE(Lineage::in("ret void\n"));
}

class FunctionSources : public testing::TestWithParam<const char*> {};

TEST_P(FunctionSources, KernelsAndTheirMutantsAreValidForTheirVersion) {
  for (const int major : {6, 14, 22}) {
    CONVFUZZ_NEEDS_LLVM(major);
    const SourceSetup setup{.targets = parse_targets(""), .versions = {major}};
    const std::unique_ptr<Source> source = choose_sources(GetParam(), setup)[0]->make(setup);
    Random random(major);
    for (int turn = 0; turn < 3; ++turn) {
      const Dice dice(random, {turn == 0 ? 0 : random.next()});
      const Batch fresh = source->draw(dice);
      ASSERT_GE(fresh.drafts.size(), 10);
      EXPECT_EQ(invalidity(major, packed(fresh)), "");
      EXPECT_EQ(invalidity(major, packed(source->mutate(fresh.drafts[0].as_parent(), "", dice))), "");
    }
  }
}

TEST_P(FunctionSources, KnowTheirOwnKernelsInACorpusAndKeepToOrdinaryOnes) {
  const SourceSetup setup{.targets = parse_targets(""), .versions = {22}};
  Random random(1);
  const Batch batch = choose_sources(GetParam(), setup)[0]->make(setup)->draw(Dice(random, {.is_ordinary = true}));
  EXPECT_TRUE(is_ordinary(batch.configurations.at(0)));
  for (const Draft& draft : batch.drafts) EXPECT_TRUE(is_ordinary(draft.part->module));
  const std::array parts{batch.drafts.at(0).part.get()};
  const Pack pack(parts, std::array<size_t, 1>{}, 1);
  const Kernel stored = pack.kernel_of(pack.functions()[0], batch.configurations[0]);
  const auto first = std::ranges::find_if(source_kinds(), [&](const SourceKind& kind) {
    return kind.is_default(setup) && kind.make(setup)->can_mutate(stored);
  });
  EXPECT_EQ(first->name, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Each, FunctionSources, testing::Values("loops", "lanes", "scalar"));

TEST(UsersFunctions, AScalarLoopIsMutatedWholeAndStillCalled) {
  const Configuration own{.cpu = "haswell"};
  const SourceSetup setup{.targets = {{.fixed = own, .is_exact = true}},
                          .versions = {22},
                          .files = {{0,
                                     R"(define i32 @f(i32* %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, i32* %a, i64 %i
  %x = load i32, i32* %at
  %y = mul i32 %x, 3
  %more = add i32 %sum, %y
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}
)",
                                     {"-O3"}}}};
  const std::unique_ptr<Source> source = choose_sources("files", setup)[0]->make(setup);
  Random random(1);
  std::set<std::string> called;
  for (int turn = 0; turn < 8; ++turn) {
    for (const Draft& draft : source->draw(random).drafts) {
      const Kernel& kernel = draft.whole.value();
      EXPECT_THAT(kernel.configuration.opt, testing::ElementsAre("-O3"));
      EXPECT_THAT(kernel.ir.text(), HasSubstr("label %loop, label %end"));
      if (kernel.runs_own_main() && ir::interpret_main(kernel.ir.text(), {}).exit_code == 0)
        called.insert(kernel.ir.text());
    }
  }
  EXPECT_GT(called.size(), 20);
}

TEST(Ordinary, IsWhatFrontEndsEmit) {
  const auto takes = [](std::string_view line) {
    return is_ordinary(ir::parse_module(fmt::format("define void @f() {{\n  %r = {}\n  ret void\n}}\n", line)));
  };
  for (const char* line : {"add <8 x i16> %a, %b", "zext i1 %a to i128", "fadd <2 x bfloat> %a, %a",
                           "insertelement <4 x i8> undef, i8 1, i32 0"})
    EXPECT_TRUE(takes(line)) << line;
  for (const char* line :
       {"add <3 x i16> %a, %b", "add <1 x i64> %a, %b", "trunc i64 %a to i33", "add i8 %a, undef",
        "or <2 x i8> %a, <i8 1, i8 undef>", "insertelement <4 x i8> <i8 undef, i8 undef, i8 2, i8 undef>, i8 1, i32 0"})
    EXPECT_FALSE(takes(line)) << line;
  EXPECT_TRUE(is_ordinary(Configuration{.cpu = "haswell", .opt = {"-O3"}}));
  EXPECT_FALSE(is_ordinary(Configuration{.cpu = "haswell", .features = {"-avx2"}}));
  EXPECT_FALSE(is_ordinary(Configuration{.opt = {"-passes=slp-vectorizer"}}));
}

}  // namespace
}  // namespace convfuzz::test
