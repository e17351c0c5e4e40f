// The triage queue with its investigator, on real toolchains.
#include "triage/queue/investigator.hpp"

#include "tests/common.hpp"
#include "triage/queue/queue.hpp"

namespace convfuzz::test {
namespace {

class Investigating : public testing::Test {
 protected:
  void SetUp() override {
    CONVFUZZ_NEEDS_LLVM(19);
    CONVFUZZ_NEEDS_LLVM(22);
    toolchains = choose_toolchains("19,22");
  }
  /// Hands the kernel's failure to a new queue, and works that off.
  TriageQueue::Admission triage(const Kernel& kernel, const std::optional<Toolchain>& baseline = std::nullopt) {
    Investigator investigator(store, toolchains, baseline, {}, tally);
    investigator.patience = 10;
    TriageQueue queue(store, investigator, tally, {.clock = [] { return 0.0; }, .is_gate = baseline.has_value()});
    investigator.on_stored = std::bind_front(&TriageQueue::learn, &queue);
    investigator.refresh();
    TriageQueue::Admission admission = queue.add(investigator.screen(kernel).value());
    while (queue.work()) {
    }
    return admission;
  }
  static Kernel program(const char* name) {
    Kernel kernel = kernel_in(data(name));
    kernel.harness = call_of_main();
    return kernel;
  }

  Scratch scratch;
  Store store = Store::create(scratch / "store");
  std::vector<Toolchain> toolchains;
  LiveTally tally;
};

TEST_F(Investigating, StoresAFailureOnceAndThenRecognizesIt) {
  EXPECT_TRUE(triage(kernel_in(data("faults/crash_on_22.ll"))).is_news);
  ASSERT_EQ(store.findings().size(), 1);
  const Finding finding = store.findings().front();
  EXPECT_FALSE(triage(kernel_in(finding.folder / "repro.ll")).is_news);
  EXPECT_EQ(store.reproducers().size(), 1);
  EXPECT_EQ(tally.snapshot().hits.at(finding.id), 2);
  EXPECT_THAT(list_folder(store.pending()), testing::IsEmpty());
}

TEST_F(Investigating, StoresAWrongResultWithItsProofAndTheRightVersionRight) {
  triage(program("known-bugs/x86_requant_pmulhw_i64.ll"));
  ASSERT_EQ(store.findings().size(), 1);
  EXPECT_TRUE(store.findings()[0].proven);
  EXPECT_EQ(store.findings()[0].versions.at(llvm(19).version), Verdict::ok);
}

TEST_F(Investigating, ReportsOnTheNewestVersionThatFailsAlike) {
  const Kernel kernel = kernel_in(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/aarch64-fatal-bf16-without-neon.ll");
  const Toolchain& older = toolchains.front();
  Investigator(store, toolchains, std::nullopt, {}, tally)
      .investigate({kernel, &older, WarmTools().screen(older, kernel, {})}, 0);
  EXPECT_THAT(read_file(store.findings().at(0).folder / "report.md"),
              testing::HasSubstr("LLVM version " + llvm(22).version));
}

TEST_F(Investigating, StoresNoWrongResultWithoutAProof) {
  triage(program("faults/range_attribute.ll"));
  EXPECT_THAT(store.reproducers(), testing::IsEmpty());
  EXPECT_EQ(tally.snapshot().unblamed, 1);
}

TEST_F(Investigating, CountsWhatTheBaselineFailsOnToo) {
  triage(kernel_in(data("faults/crash_on_22.ll")), llvm(22));
  EXPECT_THAT(store.reproducers(), testing::IsEmpty());
  EXPECT_EQ(tally.snapshot().failing_in_both, 1);
}

}  // namespace
}  // namespace convfuzz::test
