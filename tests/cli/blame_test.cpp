// What a finding says of its cause, through the built program.
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Diagnosis : public testing::Test {
 protected:
  void SetUp() override {
    for (const int major : {14, 19, 21, 22}) CONVFUZZ_NEEDS_LLVM(major);
  }
  Json minimize(const fs::path& file, const std::string& versions, const std::string& flag = "-O2") const {
    const Invocation answer = convfuzz({"minimize", "--json", "--run", "--timeout=1s", "--llvm=" + versions, file,
                                        "--out", scratch / "small", "--", flag});
    EXPECT_EQ(answer.code, 0) << answer.log;
    return answer.json();
  }
  static fs::path known(const std::string& name) { return data("known-bugs") / (name + ".ll"); }

  Scratch scratch;
};

TEST_F(Diagnosis, NamesTheGuiltyPassAndItsSwitch) {
  EXPECT_EQ(
      minimize(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/aarch64-wrong-vector-combine-int4.ll", "22")["pass"],
      "vector-combine");
  EXPECT_EQ(minimize(known("opt_bucket_rank"), "14", "-mcpu=haswell")["pass"], "loop-vectorize");
  const Json finding = minimize(known("a64_two_channel_double_tap"), "22");
  EXPECT_EQ(finding["pass"], "complex-deinterleaving");
  EXPECT_EQ(finding["workaround"], "-enable-complex-deinterleaving=false");
}

TEST_F(Diagnosis, NamesThePassThatBreaksTheCodeAndNotTheOneThatTripsOverIt) {
  for (const int major : {15, 18}) CONVFUZZ_NEEDS_LLVM(major);
  const Json finding = minimize(known("a64_store_unset_interleave"), "15");
  EXPECT_EQ(finding["pass"], "interleaved-access");
  EXPECT_THAT(finding["suspects"].dump(), Not(HasSubstr("Verifier")));
  EXPECT_EQ(minimize(known("a64_margin_sign"), "18")["pass"], "Machine InstCombiner");
}

TEST_F(Diagnosis, OptIsNotBlamedBecauseAnOlderVersionCannotReadItsOutput) {
  const Json finding = minimize(data("faults/count_down_loop.ll"), "19,22");
  EXPECT_THAT(read_file(scratch / "small/repro.ll"), HasSubstr("RUN: opt"));
  EXPECT_EQ(finding["pass"], "aarch64-isel");
  // Without a twin with symbols, only an exported neighbour has a name.
  EXPECT_THAT(finding["suspects"].dump(), testing::ContainsRegex("foldPartialReduceAdd|SelectionDAG::Combine"));
  EXPECT_THAT(finding["title"].get<std::string>(), Not(HasSubstr("in opt")));
}

TEST_F(Diagnosis, EachCpuIsTriedAtItsOwnWidthAndTheReportIsInItsOwnDialect) {
  const Json finding =
      minimize(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/aarch64-wrong-sve-masked-load-sext.ll", "22");
  EXPECT_THAT(finding["cpus"], testing::IsSupersetOf({"a64fx", "neoverse-v1", "neoverse-v2", "cortex-a720"}));
  EXPECT_THAT(finding["cpus"], Not(Contains("cortex-a53")));
  EXPECT_LE(finding["title"].get<std::string>().size(), 100);
  const std::string report = read_file(scratch / "small/report.md");
  EXPECT_THAT(report, AllOf(HasSubstr("ptr %"), Not(HasSubstr(">* %"))));
  EXPECT_THAT(read_file(scratch / "small/test.ll"), AllOf(HasSubstr("| not FileCheck %s --check-prefix=WRONG"),
                                                          HasSubstr("; WRONG-NEXT: ld1"), Not(HasSubstr("@main"))));
}

TEST_F(Diagnosis, NamesTheFunctionTheCpusAndTheShippedBug) {
  const Json finding = minimize(known("a64_narrow_rgb"), "14,21");
  EXPECT_THAT(finding["suspects"].dump(), testing::ContainsRegex("combineI8TruncStore|performSTORECombine"));
  EXPECT_THAT(finding["cpus"], Contains("neoverse-n1"));
  EXPECT_EQ(finding["known"]["file"], "aarch64-wrong-trunc-3-lanes.ll");
  EXPECT_THAT(finding["regressed_in"].get<std::string>(), testing::StartsWith("21."));
  EXPECT_THAT(
      read_file(scratch / "small/report.md"),
      AllOf(HasSubstr("<3 x "), HasSubstr("actual:"), HasSubstr("The first wrong lane"), HasSubstr("## Wrong assembly"),
            HasSubstr("## Right assembly, from LLVM 14"), HasSubstr("<details>")));
}

// No table here has MMX, and without it the intrinsic fails alone with the same message.
TEST_F(Diagnosis, AReproducerKeepsTheFeatureThatItsIntrinsicNeeds) {
  const Json finding = minimize(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/x86-fatal-mmx-to-mask.ll", "22");
  EXPECT_THAT(read_file(scratch / "small/repro.ll"), testing::ContainsRegex("-mcpu=|\\+mmx"));
  EXPECT_THAT(finding["cpus"], testing::IsSupersetOf({"skylake-avx512", "znver4", "x86-64-v4"}));
  EXPECT_THAT(finding["cpus"], Not(Contains("haswell")));
}

TEST_F(Diagnosis, TheCodeThatPrintsTheErrorIsNoSuspect) {
  const Json finding =
      minimize(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions/aarch64-fatal-streaming-bf16-load.ll", "22");
  EXPECT_THAT(finding["suspects"], Not(testing::IsEmpty()));
  EXPECT_THAT(finding["suspects"].dump(), Not(testing::ContainsRegex("CannotYetSelect|print")));
}

TEST_F(Diagnosis, TheDagCombineIsTheFirstThatMakesItFail) {
  const int combine = minimize(known("x86_requant_pmulhw_i64"), "22")["dag_combine"];
  EXPECT_THAT(read_file(scratch / "small/report.md"), Not(HasSubstr("First bad version")));
  for (const int last : {combine - 1, combine}) {
    const std::string flag = fmt::format("-debug-counter=dagcombine=0-{}", last);
    EXPECT_EQ(convfuzz({"check", "--run", "--llvm=22", scratch / "small/repro.ll", "--", flag}).code,
              last == combine ? 1 : 0);
  }
}

TEST_F(Diagnosis, AStrippedLibraryNamesWhatItCanAndSaysHowToGetTheRest) {
  const Json finding = invoke({"env", "XDG_DATA_HOME=" + (scratch / "none").string(), CONVFUZZ_BINARY, "minimize",
                               "--json", "--run", "--llvm=22", known("a64_narrow_rgb"), "--out", scratch / "small"})
                           .json();
  EXPECT_THAT(finding["suspects"].get<std::vector<std::string>>(),
              testing::Contains(testing::MatchesRegex("0x[0-9a-f]+ after llvm::.*")));
  EXPECT_THAT(finding["suspects_note"].get<std::string>(), HasSubstr("toolchains install 22"));
  EXPECT_TRUE(Json::parse(read_file(scratch / "small/finding.json")).contains("blame"));
}

TEST_F(Diagnosis, VariantsOfOneBugComeTogether) {
  const char* bodies[] = {
      "%x = sext <8 x i16> %a to <8 x i64>\n%y = sext <8 x i16> %b to <8 x i64>\n%p = mul <8 x i64> %x, %y\n"
      "%s = ashr <8 x i64> %p, splat (i64 19)\n%r = trunc <8 x i64> %s to <8 x i16>",
      "%n = ashr <8 x i16> %a, splat (i16 1)\n%x = sext <8 x i16> %n to <8 x i64>\n%p = mul <8 x i64> %x, splat (i64 "
      "-1234)\n"
      "%s = lshr <8 x i64> %p, splat (i64 21)\n%t = trunc <8 x i64> %s to <8 x i16>\n%r = xor <8 x i16> %t, %b"};
  std::vector<std::string> merging{"merge", "--json", "--out", scratch / "all"};
  for (const char* body : bodies) {
    write_file(scratch / "in.ll", fmt::format("; RUN: llc -mtriple=x86_64-linux-gnu < %s\ndefine <8 x i16> @f(<8 x "
                                              "i16> %a, <8 x i16> %b) {{\n{}\nret <8 x i16> %r\n}}\n",
                                              body));
    const Json finding = minimize(scratch / "in.ll", "22");
    EXPECT_EQ(finding["known"]["file"], "x86-wrong-multiply-shift.ll");
    const fs::path store = scratch / std::to_string(merging.size());
    fs::create_directories(store / "findings");
    fs::rename(scratch / "small", store / "findings" / finding["id"].get<std::string>());
    merging.push_back(store);
  }
  EXPECT_EQ(convfuzz(merging).json()["findings"].size(), 1U);
}

TEST_F(Diagnosis, BisectionSkipsWhatDoesNotBuildOrFailsInAnotherWay) {
  minimize(known("x86_requant_pmulhw_i64"), "22");
  const fs::path history = scratch / "a history";
  fs::create_directories(history);
  const auto git = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "-C", history, "-c", "user.name=test", "-c", "user.email=test@localhost"});
    return invoke(words);
  };
  const std::string good = "exec " + llvm(19).llc.string() + " \"$@\"",
                    bad = "exec " + llvm(22).llc.string() + " \"$@\"";
  git({"init"});
  int number = 0;
  for (const std::string& llc : {good, good, good, std::string("kill -SEGV $$"), std::string(), good, bad, bad, bad}) {
    fs::remove(history / "llc");
    if (!llc.empty()) write_file(history / "llc", "#!/bin/sh\n" + llc + "\n", true);
    git({"add", "--all"});
    git({"commit", "--allow-empty", "-m", fmt::format("commit number {}", number++)});
  }
  git({"bisect", "start", "HEAD", "HEAD~8"});
  const Invocation bisected = git({"bisect", "run", scratch / "small/bisect.sh", scratch / "build", "install", "-D",
                                   "llc", scratch / "build/bin/llc"});
  EXPECT_THAT(git({"log", "-1", "--format=%s", "refs/bisect/bad"}).output, HasSubstr("number 6")) << bisected.log;
  EXPECT_THAT(git({"bisect", "log"}).output, testing::ContainsRegex("# skip: [^\n]* commit number 4"));
  git({"checkout", "refs/bisect/bad~3"});
  EXPECT_EQ(invoke({scratch / "small/bisect.sh", scratch / "build", "install", "-D", history / "llc",
                    scratch / "build/bin/llc"})
                .code,
            125);
}

TEST_F(Diagnosis, ANarrowGateHasTheShippedBugsThatHitItsCpus) {
  const Json gate = convfuzz({"gate", "--json", "--from=21", "--to=22", "--target=x86-avx2", "--timeout=1s", "--out",
                              scratch / "out"})
                        .json();
  EXPECT_THAT(gate["regressed"].dump(), HasSubstr("x86-wrong-multiply-shift.ll"));
  EXPECT_THAT(gate["findings"].dump(), HasSubstr("as for the shipped bug"));
}

TEST_F(Diagnosis, CoverageListsWhatACorpusHasNotReached) {
  convfuzz({"fuzz", "--llvm=21", "--no-seeds", "--target=x86-avx2", "--cases=3", "--seed=1", "-j1", "--timeout=1s",
            "--out", scratch / "store"});
  const Json functions = convfuzz({"coverage", "--json", "--llvm=21", scratch / "store"}).json()["functions"];
  ASSERT_GT(functions.size(), 1000U);
  EXPECT_GE(functions.front()["unreached"], functions.back()["unreached"]);
  const auto lowering = std::ranges::find(functions, Json("llvm::X86TargetLowering::PerformDAGCombine"),
                                          [](const Json& entry) { return entry["name"]; });
  ASSERT_NE(lowering, functions.end());
  EXPECT_TRUE((*lowering)["reached"] > 0 && (*lowering)["unreached"] > 0);
}

}  // namespace
}  // namespace convfuzz::test
