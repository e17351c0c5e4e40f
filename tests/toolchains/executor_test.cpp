#include "toolchains/batch/executor.hpp"

#include "generator/tiles/builder.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::ElementsAre;

/// The part that stores `%r`, which `body` makes of the load `%a`.
Part part_with(const Configuration& configuration, std::string_view type, std::string_view body,
               std::string_view others = "") {
  ir::Module module = ir::parse_module(fmt::format(R"({2}
define void @f(i8* %memory) {{
entry:
  %p = bitcast i8* %memory to {0}*
  %a = load {0}, {0}* %p
  {1}
  store {0} %r, {0}* %p
  ret void
}}
)",
                                                   type, body, others));
  const auto memories = [](const ir::Module&) { return std::vector{std::string(64, '\1'), std::string(64, '\3')}; };
  Part part(module, memories, configuration);
  part.may_share_function = others.find("define") == std::string_view::npos;
  return part;
}

class Executing : public testing::Test {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }

  std::vector<Executor::Result> run(const std::vector<Part>& parts, size_t in_function, const Toolchain& toolchain) {
    std::vector<const Part*> pointers;
    pointers.reserve(parts.size());
    for (const Part& part : parts) pointers.push_back(&part);
    Executor executor(tools, toolchain, {}, 20);
    executor.most_in_function = in_function;
    failures.clear();
    executor.on_failure = [&](Executor::Failure failure) { failures.push_back(std::move(failure)); };
    return executor.run(pointers, configuration);
  }
  /// For each part: its verdict, or why it was not run.
  std::vector<std::string> fates(const std::vector<Part>& parts, size_t in_function, const Toolchain& toolchain) {
    std::vector<std::string> all;
    for (const Executor::Result& result : run(parts, in_function, toolchain)) {
      const Outcome& outcome = result.outcome;
      all.emplace_back(outcome.verdict == Verdict::ok && !outcome.executed() ? name(outcome.execution.not_run.reason)
                                                                             : name(outcome.verdict));
    }
    return all;
  }
  Part square() const { return part_with(configuration, "<4 x i32>", "%r = mul <4 x i32> %a, %a"); }
  /// LLVM 22 behind a script that has its say first, and then edits the assembly.
  Toolchain faulty(const std::string& before, const std::string& edit) const {
    write_file(scratch / "llvm/bin/llc",
               fmt::format(R"(#!/bin/bash
case "$*" in *--version* | *=help* | *aarch64*) exec '{0}' "$@" ;; esac
ir=$(cat)
{2}
'{0}' "${{@/-filetype=obj/-filetype=asm}}" <<<"$ir" | sed -E '{3}' | '{1}' -triple=x86_64-linux-gnu -filetype=obj
)",
                           llvm(22).llc.string(), llvm(22).tool("llvm-mc").string(), before, edit),
               true);
    return choose_toolchains((scratch / "llvm").string()).front();
  }

  Scratch scratch;
  WarmTools tools;
  Configuration configuration{.cpu = "haswell"};
  std::vector<Executor::Failure> failures;
};

TEST_F(Executing, OneBadPartCostsTheOthersNothing) {
  configuration = {.triple = "aarch64-linux-gnu"};
  Part wrong = square();
  ASSERT_EQ(wrong.trials().size(), 2);
  wrong.module = part_with(configuration, "<4 x i32>", "%r = add <4 x i32> %a, %a").module;
  const std::string reduce =
      "<1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v1i32(<1 x i32> %a, <1 x i32> %a)";
  const Part fatal =
      part_with(configuration, "<1 x i32>", "%r = call " + reduce,
                "declare <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v1i32(<1 x i32>, <1 x i32>)");
  const Part unlinked = part_with(configuration, "i128", "%b = lshr i128 %a, 9\n  %r = udiv i128 %a, %b");
  for (const size_t in_function : {1, 4}) {
    EXPECT_THAT(fates({square(), fatal, wrong, square(), unlinked, square()}, in_function, llvm(22)),
                ElementsAre("ok", "fatal", "wrong", "ok", "missing_symbol", "ok"));
    ASSERT_EQ(failures.size(), 2);
    EXPECT_EQ(failures[0].part, 1);
    EXPECT_EQ(tools.screen(llvm(22), failures[0].kernel, {}).verdict, Verdict::fatal);
    EXPECT_TRUE(failures[1].part == 2 && failures[1].kernel.runs_own_main());
  }
}

TEST_F(Executing, TheInterpreterIsNotAskedAboutWhatIsOnlyCompared) {
  configuration.opt = {"-passes=slp-vectorizer"};
  int asked = 0;
  const auto counted = [&](const Part& part) {
    return Part(
        part.module,
        [&](const ir::Module&) {
          ++asked;
          return std::vector{std::string(64, '\1')};
        },
        configuration);
  };
  const Part first = counted(square()), second = counted(square());
  const std::array parts{&first, &second};
  const Toolchain toolchain = llvm(22);
  Executor executor(tools, toolchain, {}, 10);
  executor.wants_opcodes = executor.ends_after_opt = true;
  const std::vector<Executor::Result> optimized = executor.run(parts, configuration);
  EXPECT_TRUE(optimized[0].is_passed_over && optimized[0].size > 0 && optimized[0].digest != 0);
  EXPECT_EQ(asked, 0);
  executor.ends_after_opt = false;
  executor.is_worth_running = [](size_t part, const Executor::Result&) { return part == 1; };
  const std::vector<Executor::Result> compiled = executor.run(parts, configuration);
  EXPECT_TRUE(compiled[0].is_passed_over && compiled[1].outcome.executed());
  EXPECT_EQ(asked, 1);
}

TEST_F(Executing, AnInstructionThatTheCpuLacksIsAFailureOfItsPartAlone) {
  const Toolchain toolchain = faulty("", "s/^t1:.*/t1: vpmullq %ymm15, %ymm15, %ymm15/; s/^t2:.*/t2: ud2/");
  EXPECT_THAT(fates({square(), square(), square(), square()}, 1, toolchain), ElementsAre("ok", "wrong", "wrong", "ok"));
  ASSERT_EQ(failures.size(), 2);
  EXPECT_EQ(failures[0].outcome.execution.result, Execution::Result::foreign_instruction);
  // Where the CPU has it, it is no fault, whether or not this host can run it.
  configuration.cpu = "cascadelake";
  EXPECT_THAT(fates({square(), square()}, 1, toolchain),
              ElementsAre(testing::AnyOf("ok", "lacks_instruction"), testing::AnyOf("ok", "lacks_instruction")));
}

TEST_F(Executing, PartsThatFailOnlyTogetherAreAFailureToo) {
  const Toolchain crashing = faulty("[[ $ir != *@t0*@t1* ]] || kill -SEGV $$", "");
  EXPECT_THAT(fates({square(), square()}, 1, crashing), ElementsAre("ok", "ok"));
  ASSERT_EQ(failures.size(), 1);
  EXPECT_FALSE(failures[0].part);
  // Two parts share the function t2.
  const Toolchain miscompiling = faulty("", "s/^t2:.*/t2: ret/");
  EXPECT_THAT(fates({square(), square()}, 2, miscompiling), ElementsAre("ok", "ok"));
  ASSERT_EQ(failures.size(), 2);
  EXPECT_EQ(tools.screen(miscompiling, failures[1].kernel, {}).verdict, Verdict::wrong);
  EXPECT_TRUE(tools.screen(llvm(22), failures[1].kernel, {}).executed());
  EXPECT_FALSE(tools.screen(llvm(22), failures[1].kernel, {}).failed());
}

TEST_F(Executing, PartsKeepTheirOwnHelpers) {
  const auto calling = [&](int addend) {
    return part_with(configuration, "i32", "%r = call i32 @helper(i32 %a)",
                     fmt::format("define i32 @helper(i32 %x) {{\n  %y = add i32 %x, {}\n  ret i32 %y\n}}", addend));
  };
  EXPECT_THAT(fates({calling(1), calling(2)}, 8, llvm(22)), ElementsAre("ok", "ok"));
}

TEST_F(Executing, NewBlocksGoToThePartThatRanThem) {
  const Toolchain toolchain = llvm(22);
  const Coverage coverage(toolchain);
  tools.cover(toolchain.llc, coverage.files());
  const auto owners = [&](const Part& novel, size_t in_function) {
    for (int warming = 0; warming < 2; ++warming) run({square(), square(), square(), square()}, in_function, toolchain);
    std::vector<size_t> counts;
    for (const auto& result : run({square(), square(), novel, square()}, in_function, toolchain))
      counts.push_back(result.new_blocks.size());
    return counts;
  };
  const auto only_the_third = [](size_t least) {
    using testing::Le;
    return ElementsAre(Le(least / 4), Le(least / 4), testing::Gt(least), Le(least / 4));
  };
  // A pass before instruction selection expands this one.
  EXPECT_THAT(owners(part_with(configuration, "<4 x i32>",
                               "%s = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)\n  %r = insertelement <4 x "
                               "i32> %a, i32 %s, i32 0",
                               "declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)"),
                     1),
              only_the_third(200));
  EXPECT_THAT(owners(part_with(configuration, "<2 x i64>", "%r = sdiv <2 x i64> %a, <i64 7, i64 7>"), 4),
              only_the_third(200));
  configuration.opt = {"-O3"};
  const auto seen_in_opt = [&] { return std::ranges::count(coverage.seen().content(), protocol::kSeenInOpt); };
  run({square(), square(), square(), square()}, 1, toolchain);
  const auto before = seen_in_opt();
  // `opt` folds it to what the others are, so all that is new is in `opt`.
  const auto counts =
      owners(part_with(configuration, "<4 x i32>",
                       "%n = xor <4 x i32> %a, %a\n  %o = or <4 x i32> %n, %a\n  %r = mul <4 x i32> %o, %a"),
             1);
  EXPECT_GT(seen_in_opt(), before + 20);
  // Tables of LLVM that grow or are cleared run a few new blocks in any part.
  EXPECT_GT(counts.at(2), 2 * (counts[0] + counts[1] + counts[3]) + 10);
}

class ExecutingTiles : public Executing {
 protected:
  /// How many of the tiles run with the right result. It fails the test for more than `most` failures.
  int count_right(const tile::Dialect& dialect, int count, size_t most, const std::function<tile::Tile()>& draw) {
    configuration = dialect.configuration;
    std::vector<Part> parts;
    for (int seed = 0; seed < count; ++seed) {
      if (auto part = tile::defined_part_of(draw(), dialect, seed)) parts.push_back(std::move(*part));
    }
    const std::vector<std::string> all = fates(parts, 8, llvm(22));
    EXPECT_LE(failures.size(), most) << as_lit_test(failures.front().kernel);
    unrunnable = static_cast<int>(std::ranges::count(all, "lacks_instruction"));
    return static_cast<int>(std::ranges::count(all, "ok"));
  }

  int unrunnable = 0;
  Random random{1};
};

TEST_F(ExecutingTiles, RunInEverySetting) {
  using Setting = tile::Dialect::Setting;
  for (const Setting& setting : {Setting{.before_loop = 40}, Setting{.in_registers = true},
                                 Setting{.is_for_size = true}, Setting{.is_streamed = true}}) {
    const tile::Dialect dialect{.configuration = {.triple = default_triple(host_arch())}, .setting = setting};
    EXPECT_GE(count_right(dialect, 100, 5, [&] { return tile::draw(dialect, random); }), 85);
  }
}

TEST_F(ExecutingTiles, TheInterpreterAgreesWithEachTargetIntrinsic) {
  for (const Configuration& target : {Configuration{.cpu = "haswell"}, Configuration{.cpu = "cascadelake"},
                                      Configuration{.triple = "aarch64-linux-gnu", .cpu = "neoverse-v1"}}) {
    const tile::Dialect dialect{.configuration = target, .operations = {ir::Op::target_intrinsic}};
    const int count = target.cpu == "neoverse-v1" ? 1200 : 500;
    const int right = count_right(dialect, count, 0, [&] {
      tile::TileBuilder builder(dialect, random);
      builder.output(tile::call_target_intrinsic(builder, builder.input(ir::Type::integer(16).with_lanes(12))));
      return builder.finish();
    });
    // Neither qemu nor every host has AVX-512. Those are still compiled, and the older intrinsics beside them run.
    EXPECT_GE(right + (target.cpu == "cascadelake" ? unrunnable : 0), count * 9 / 10) << target.cpu;
    EXPECT_GT(right, count / 10) << target.cpu;
  }
}

}  // namespace
}  // namespace convfuzz::test
