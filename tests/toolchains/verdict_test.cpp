#include "toolchains/verdict/verdict.hpp"

#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each file is a real log, under a line with the signal, the verdict and the summary expected of it.
TEST(Verdict, ReadsTheLogOfEachVersion) {
  const auto files = list_folder(test::data("logs"));
  ASSERT_FALSE(files.empty());
  for (const fs::path& file : files) {
    const std::string text = read_file(file);
    const std::string expected = text.substr(0, text.find('\n'));
    const int signal = std::stoi(expected);
    const Outcome outcome = judge({.status = signal, .log = text.substr(expected.size())});
    EXPECT_EQ(fmt::format("{} {} {}", signal, name(outcome.verdict), outcome.summary()), expected) << file;
  }
}

TEST(Verdict, NamesAFailedAssertion) {
  const Outcome outcome =
      judge({.status = SIGABRT, .log = "llc: A.cpp:7: void f(): Assertion `N && \"null\"' failed.\n"});
  EXPECT_EQ(outcome.summary(), "failed assertion: N && \"null\"");
}

TEST(Verdict, NeverBlamesLlvmForTheMachine) {
  EXPECT_THROW(judge({.status = SIGKILL}), MachineError);
  EXPECT_THROW(judge({.status = SIGABRT, .log = "LLVM ERROR: out of memory\n"}), MachineError);
  EXPECT_THROW(judge({.status = SIGABRT, .log = "LLVM ERROR: IO failure on output stream: No space left"}),
               MachineError);
  EXPECT_THROW(judge({.status = W_EXITCODE(127, 0)}), MachineError);
}

TEST(Verdict, SamplesShareTheirOuterFrames) {
  EXPECT_THAT(common_stack({{"hash", "Combine", "main"}, {"visit", "fold", "Combine", "main"}}),
              ElementsAre("Combine", "main"));
}

TEST(Watchdog, StopsAtEachLimit) {
  EXPECT_EQ(run({{"/bin/sh", "-c", "while :; do :; done"}}, {}, {.seconds = 0.1}).overrun, Overrun::time);
  EXPECT_EQ(run({{"/usr/bin/tail", "/dev/zero"}}, {}, {.memory = 64 << 20}).overrun, Overrun::memory);
  EXPECT_TRUE(run({{"/bin/sleep", "0.3"}}, {}, {.seconds = 0.1}).succeeded()) << "waiting is not CPU time";
  EXPECT_THROW(run({{"/no/such/llc"}}), MachineError);
}

TEST(Confirm, GivesAFlakyFailureItsRate) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Scratch scratch;
  const std::string every_other =
      fmt::format("rm '{0}' 2>/dev/null || {{ touch '{0}'; kill -SEGV $$; }}", (scratch / "turn").string());
  const Toolchain faulty = choose_toolchains(test::faulty_toolchain(scratch, every_other)).front();
  const Outcome outcome = confirm(faulty, {read_file(scratch / "marked.ll")}, {}, {}, false);
  EXPECT_EQ(outcome.verdict, Verdict::crash);
  EXPECT_DOUBLE_EQ(outcome.rate, 0.5);
}

TEST(Confirm, WhatAVersionLacksIsUnsupported) {
  CONVFUZZ_NEEDS_LLVM(14);
  const Toolchain llvm = test::llvm(14);
  const std::string unknown =
      "declare i32 @llvm.scmp.i32.i32(i32, i32)\ndefine i32 @f(i32 %a) {\n"
      "  %b = call i32 @llvm.scmp.i32.i32(i32 %a, i32 1)\n  ret i32 %b\n}\n";
  EXPECT_EQ(try_stock(llvm, {unknown}, {}).summary(), "it lacks the intrinsic llvm.scmp");
  EXPECT_EQ(try_stock(llvm, {"define void @f() {\n ret void\n}\n", {.cpu = "znver4"}}, {}).summary(),
            "it lacks the CPU znver4");
  EXPECT_TRUE(try_stock(llvm, {"not IR"}, {}).rejected());
  EXPECT_FALSE(llvm.unknown_intrinsic(ir::facts_of("declare i32 @llvm.scmp.i32.i32(i32, i32)\n")))
      << "nothing calls it";
}

TEST(Confirm, AModuleThatOptBreaksIsNoBadInput) {
  CONVFUZZ_NEEDS_LLVM(14);
  const Configuration optimized{.triple = "aarch64-linux-gnu", .features = {"+sve", "+bf16"}, .opt = {"-O2"}};
  // LLVM 14 folds this rounding to a constant of another type.
  const Outcome broken = try_stock(test::llvm(14),
                                   {"define void @f(<8 x bfloat> %a, <8 x bfloat>* %p) {\n"
                                    "  %b = fptrunc float -0.0 to bfloat\n"
                                    "  %c = insertelement <8 x bfloat> %a, bfloat %b, i32 3\n"
                                    "  store <8 x bfloat> %c, <8 x bfloat>* %p\n  ret void\n}\n",
                                    optimized},
                                   {});
  EXPECT_TRUE(broken.verdict == Verdict::fatal && broken.in_opt) << broken.summary();
  const char* unsound = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n";
  EXPECT_TRUE(try_stock(test::llvm(14), {unsound, optimized}, {}).rejected());
}

TEST(Confirm, WrongNeedsAWitness) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Outcome outcome =
      confirm(test::llvm(22), {"define i32 @main() {\n  ret i32 1\n}\n", {}, call_of_main()}, {}, {}, false);
  EXPECT_FALSE(outcome.failed());
  EXPECT_EQ(outcome.obstacle, Obstacle::unblamed);
}

TEST(Verdict, ALargeConstantIsGivenTime) { EXPECT_GT(slow_threshold(std::string(50 << 20, 'a')), 50); }

TEST(Watchdog, CountsAndEndsAllThatAScriptStarts) {
  const Scratch scratch;
  const std::string pid = scratch / "pid";
  const Exit spinning =
      run({{"/bin/sh", "-c", "setsid sh -c 'echo $$ >\"$0\"; while :; do :; done' \"$0\"; true", pid}}, {},
          {.seconds = 0.2});
  EXPECT_EQ(spinning.overrun, Overrun::time);
  EXPECT_LT(spinning.seconds, 2);
  EXPECT_FALSE(fs::exists("/proc/" + std::string(trim(read_file(pid)))));
  EXPECT_EQ(run({{"/bin/sh", "-c", "tail /dev/zero; true"}}, {}, {.memory = 64 << 20}).overrun, Overrun::memory);
  EXPECT_EQ(judge(run({{"/bin/sh", "-c", "sh -c 'kill -SEGV $$'; exit $?"}})).verdict, Verdict::crash);
}

TEST(Toolchain, IsAnotherBuildWhenWhatItsScriptRunsChanges) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Scratch scratch;
  const Toolchain real = test::llvm(22);
  const fs::path library = scratch / "lib" / real.library.filename();
  fs::create_directories(library.parent_path());
  fs::copy_file(real.library, library);
  write_file(scratch / "bin/llc",
             fmt::format("#!/bin/sh\nLD_PRELOAD='{}' '{}' \"$@\"\n", library.string(), real.llc.string()), true);
  const std::string before = choose_toolchains(scratch.path()).front().build;
  EXPECT_EQ(choose_toolchains(scratch.path()).front().build, before);
  fs::resize_file(library, fs::file_size(library) + 1);
  EXPECT_NE(choose_toolchains(scratch.path()).front().build, before);
}

}  // namespace
}  // namespace convfuzz
