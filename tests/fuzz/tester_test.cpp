#include "fuzz/tester.hpp"

#include "corpus/store/merge.hpp"
#include "generator/cases/generator.hpp"
#include "tests/common.hpp"

// The tester with its intake, on real toolchains.
namespace convfuzz {
namespace {

class TesterOfTwoVersions : public testing::Test {
 protected:
  void SetUp() override {
    CONVFUZZ_NEEDS_LLVM(19);
    CONVFUZZ_NEEDS_LLVM(22);
    assignment.plan.toolchains = choose_toolchains("19,22");
  }
  Tester::Result tried(const Kernel& kernel) {
    if (!tester) tester.emplace(assignment, store, ledger);
    return tester->test(kernel, Tester::Effort::replay);
  }
  static Kernel program(const char* name) {
    Kernel kernel = test::kernel_in(test::data(name));
    kernel.harness = call_of_main();
    return kernel;
  }

  Scratch scratch;
  Assignment assignment;
  Store store = Store::create(scratch / "store");
  Ledger ledger;
  std::optional<Tester> tester;
};

TEST_F(TesterOfTwoVersions, RunsACaseOnEach) {
  const Tester::Result result = tried(kernel_of(read_case(test::data("tiny-cases/aarch64.json")), false));
  EXPECT_TRUE(result.tested && !result.failed);
  EXPECT_EQ(ledger.snapshot().executed, 2);
}

TEST_F(TesterOfTwoVersions, CountsWhyAKernelWasNotRun) {
  Case subject = read_case(test::data("tiny-cases/aarch64.json"));
  subject.configuration.qemu_cpu = "no-such-cpu";
  EXPECT_TRUE(tried(kernel_of(subject, false)).tested);
  EXPECT_EQ(ledger.snapshot().executed, 0);
  EXPECT_EQ(ledger.snapshot().not_run, (NotRunCounts{{NotRun::Reason::emulator_failed, 2}}));
}

TEST_F(TesterOfTwoVersions, StoresAFailureOnceAndThenCountsIt) {
  const Kernel kernel = test::kernel_in(test::data("unreduced/a64_sve_subvector.ll"));
  EXPECT_TRUE(tried(kernel).failed);
  const std::vector<Finding> findings = store.findings();
  ASSERT_FALSE(findings.empty());
  const int64_t hits =
      Overview(store).total(std::vector<convfuzz::Run>{{.tally = ledger.snapshot()}}).hits.at(findings[0].id);
  EXPECT_TRUE(tried(kernel).failed);
  EXPECT_EQ(store.findings().size(), findings.size());
  EXPECT_GT(ledger.snapshot().hits.at(findings[0].id), hits);
  EXPECT_THAT(list_folder(store.pending()), testing::IsEmpty());
}

TEST_F(TesterOfTwoVersions, StoresAWrongResultWithItsProofAndTheRightVersionRight) {
  EXPECT_TRUE(tried(program("known-bugs/x86_requant_pmulhw_i64.ll")).failed);
  ASSERT_EQ(store.findings().size(), 1);
  const Finding finding = store.findings().front();
  EXPECT_TRUE(finding.proven);
  EXPECT_EQ(finding.versions.at(test::llvm(19).version), Verdict::ok);
}

TEST_F(TesterOfTwoVersions, BlamesTheNewestVersionThatFailsAlike) {
  const Kernel kernel =
      test::kernel_in(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/aarch64-fatal-bf16-without-neon.ll");
  const Toolchain& older = assignment.plan.toolchains.front();
  Steering steering;
  Intake intake(assignment.plan, store, ledger, steering);
  ASSERT_TRUE(intake.consider({kernel, &older, WarmTools().screen(older, kernel, {})}, Intake::Attempt::first));
  EXPECT_THAT(store.findings().at(0).blame.library, testing::StartsWith("22."));
}

TEST_F(TesterOfTwoVersions, StoresNoWrongResultWithoutAProof) {
  EXPECT_TRUE(tried(program("faults/range_attribute.ll")).failed);
  EXPECT_THAT(store.reproducers(), testing::IsEmpty());
  EXPECT_GT(ledger.snapshot().unblamed, 0);
}

TEST_F(TesterOfTwoVersions, PassesOverWhatTheBaselineFailsOnToo) {
  assignment.plan.baseline = test::llvm(22);
  EXPECT_TRUE(tried(test::kernel_in(test::data("faults/crash_on_22.ll"))).failed);
  EXPECT_THAT(store.reproducers(), testing::IsEmpty());
}

}  // namespace
}  // namespace convfuzz
