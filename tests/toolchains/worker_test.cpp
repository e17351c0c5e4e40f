#include "generator/cases/generator.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

/// Some of LLVM's own crashes come in only a part of its runs. Of such a kernel's runs, this is one that ends as the
/// worker's did, if there is any.
Outcome stock_beside(const Outcome& warm, const Toolchain& llvm, const Kernel& kernel, Limits limits) {
  Outcome stock = compile_stock(llvm, {kernel}, limits);
  for (int tries = 0; tries < 30 && (warm.verdict == Verdict::crash) != (stock.verdict == Verdict::crash); ++tries)
    stock = compile_stock(llvm, {kernel}, limits);
  return stock;
}

class WorkerOf : public testing::TestWithParam<int> {};

TEST_P(WorkerOf, WritesLlcsAssemblyWithBreakpointsPlanted) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  const Toolchain llvm = test::llvm(GetParam());
  ASSERT_FALSE(llvm.library.empty());
  const Coverage coverage(llvm);
  WarmTools tools;
  tools.cover(llvm.llc, coverage.files());
  Random random(GetParam());
  Configuration last;
  for (int i = 0; i < 25; ++i) {
    // Every other case meets a target machine that has been used.
    std::vector<Target> targets = parse_targets("");
    if (i % 2 == 1) targets = {{.arch = last.arch(), .fixed = last}};
    Case subject = draw({targets, llvm.major}, random);
    subject.configuration.opt.clear();
    if (i % 2 == 1) subject.configuration.level = last.level;
    last = subject.configuration;
    const Kernel kernel = kernel_of(subject, false);
    const Outcome warm = tools.compile(llvm, {kernel}, {.seconds = 2});
    const Outcome stock = stock_beside(warm, llvm, kernel, {.seconds = 2});
    EXPECT_FALSE(stock.rejected()) << stock.log;
    EXPECT_EQ(warm.verdict, stock.verdict) << encode(subject);
    EXPECT_EQ(warm.output, stock.output) << encode(subject);
  }
  EXPECT_GT(coverage.reached(), 50'000);
}

// Debian's LLVM 19 has zeros between its functions.
INSTANTIATE_TEST_SUITE_P(Llvm, WorkerOf, testing::Values(10, 14, 19, 22));

/// What differs between a worker and the tools for one module: its name, and how they name LLVM.
std::string without_names(std::string_view assembly) {
  std::string text;
  for (const std::string_view line : lines(assembly)) text.append(contains(line, ".file") ? "" : line).push_back('\n');
  return text;
}

class WorkerAndTools : public testing::TestWithParam<int> {};

TEST_P(WorkerAndTools, AgreeOnEveryFlagAndPipelineThatTheWorkerTakes) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  const Toolchain llvm = test::llvm(GetParam());
  std::vector<Configuration> variants;
  for (const std::string_view flag : Worker::accepted_flags()) variants.push_back({.flags = {std::string(flag)}});
  variants.push_back({.flags = tvm_flags()});
  for (const Worker::Pipeline& pipeline : Worker::accepted_pipelines())
    variants.push_back({.opt = {std::string(pipeline.flag)}});
  WarmTools tools;
  Random random(GetParam());
  for (const Configuration& variant : variants) {
    for (int i = 0; i < 8; ++i) {
      Kernel kernel = kernel_of(draw({parse_targets(""), llvm.major}, random), false);
      const Architecture& arch = architecture(kernel.configuration.arch());
      const auto is_foreign = [&](const std::string& flag) {
        return flag.starts_with("-code-model=") && !contains(arch.code_models, flag.substr(flag.find('=') + 1));
      };
      if (std::ranges::any_of(variant.flags, is_foreign)) continue;
      kernel.configuration.triple = arch.triple;
      kernel.configuration.flags = variant.flags;
      kernel.configuration.opt = variant.opt;
      if (!Worker::suits(llvm, {kernel})) continue;
      const Outcome warm = tools.compile(llvm, {kernel}, {.seconds = 1});
      const Outcome stock = stock_beside(warm, llvm, kernel, {.seconds = 1});
      ASSERT_EQ(warm.failed(), stock.failed()) << as_lit_test(kernel);
      ASSERT_EQ(without_names(warm.output), without_names(stock.output)) << as_lit_test(kernel);
    }
  }
}

TEST_P(WorkerAndTools, AnyOtherFlagGoesToTheTools) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  const Toolchain llvm = test::llvm(GetParam());
  for (const char* flag : {"-code-model=kernel", "-relocation-model=static", "-fp-contract=fast", "-globalisel"})
    EXPECT_FALSE(Worker::suits(llvm, {{"define float @f() {\n ret float 1.0\n}\n", {.flags = {flag}}}})) << flag;
  EXPECT_FALSE(Worker::suits(llvm, {{"", {.opt = {"-O2", "-force-vector-width=4"}}}}));
  EXPECT_EQ(
      WarmTools().compile(llvm, {{"define void @f() {\n ret void\n}\n", {.flags = {"-globalisel"}}}}, {}).obstacle,
      Obstacle::flag);
}

INSTANTIATE_TEST_SUITE_P(Llvm, WorkerAndTools, testing::Values(6, 10, 13, 14, 15, 16, 19, 22));

TEST(Worker, CarriesOnAfterAnErrorAndAHang) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Toolchain llvm = test::llvm(22);
  const Coverage coverage(llvm);
  WarmTools tools;
  tools.cover(llvm.llc, coverage.files());
  const auto compile = [&](const char* name) {
    return tools.compile(llvm, {test::kernel_in(test::data(name))}, {.seconds = 1});
  };
  EXPECT_EQ(compile("known-bugs/x86_f16_relu6.ll").verdict, Verdict::ok);
  EXPECT_FALSE(tools.take_hits(llvm).empty());
  EXPECT_EQ(compile("unreduced/a64_sve_int4.ll").signature(),
            (Signature{Signature::Kind::fatal, "Cannot scalarize scalable vector loads"}));
  EXPECT_EQ(compile("known-bugs/x86_int4_unpack.ll").summary(), "never finishes in X86 DAG->DAG Instruction Selection");
  tools.take_hits(llvm);
  EXPECT_EQ(compile("known-bugs/x86_f16_relu6.ll").verdict, Verdict::ok);
  EXPECT_LT(tools.take_hits(llvm).size(), 100) << "coverage must survive the deaths";
}

TEST(Worker, NamesACrashAsLlcDoesTheSecondTimeToo) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Toolchain llvm = test::llvm(22);
  const Coverage coverage(llvm);
  WarmTools tools;
  tools.cover(llvm.llc, coverage.files());
  for (const char* name : {"aarch64-crash-sve-compress.ll", "aarch64-crash-sve-without-neon.ll"}) {
    const Kernel kernel = test::kernel_in(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions" / name);
    const Outcome stock = compile_stock(llvm, {kernel}, {});
    ASSERT_EQ(stock.verdict, Verdict::crash);
    for (int i = 0; i < 2; ++i) EXPECT_EQ(tools.compile(llvm, {kernel}, {}).signature(), stock.signature());
  }
}

TEST(Runner, CatchesAReadPastTheBufferOnBothArchitectures) {
  CONVFUZZ_NEEDS_LLVM(22);
  WarmTools tools;
  const std::string ir =
      "define void @conv2d(i8* %p) {\n  %q = getelementptr i8, i8* %p, i64 4\n  %v = load volatile i8, i8* %q\n  ret "
      "void\n}\n";
  for (const Arch arch : {Arch::x86, Arch::aarch64}) {
    const auto with_bytes = [&](const char* bytes) {
      return tools.screen(test::llvm(22), {ir, {.triple = default_triple(arch)}, ir::Harness{.buffers = {{bytes}}}},
                          {});
    };
    EXPECT_EQ(with_bytes("1234").summary(), "touches memory outside its buffers");
    EXPECT_TRUE(with_bytes("12345").executed());
    EXPECT_EQ(with_bytes("12345").verdict, Verdict::ok);
  }
}

// LLVM has bugs of its own, so a difference counts against the generator unless a witness shows otherwise.
TEST(Runner, RandomSchedulesOfOneWorkloadEqualTheReference) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Toolchain llvm = test::llvm(22);
  const Scope scope{parse_targets("")};
  WarmTools tools;
  Random random(1);
  int right = 0;
  for (int workloads = 0; workloads < 25; ++workloads) {
    const Case first = draw(scope, random);
    for (int schedules = 0; schedules < 8; ++schedules) {
      const Case subject = reschedule(first, scope, random);
      ASSERT_EQ(subject.workload, first.workload);
      const Kernel kernel = kernel_of(subject, true);
      const Outcome outcome = tools.screen(llvm, kernel, {.seconds = 1});
      EXPECT_FALSE(outcome.rejected()) << encode(subject);
      EXPECT_FALSE(outcome.verdict == Verdict::wrong &&
                   confirm(llvm, kernel, {}, {}, true).obstacle == Obstacle::unblamed)
          << encode(subject);
      right += outcome.executed() && outcome.verdict == Verdict::ok ? 1 : 0;
    }
  }
  EXPECT_GT(right, 100);
}

}  // namespace
}  // namespace convfuzz
