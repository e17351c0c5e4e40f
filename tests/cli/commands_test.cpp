#include <thread>

#include "support/text.hpp"
#include "tests/common.hpp"

// The built program, as scripts use it.
namespace convfuzz::test {
namespace {

using testing::HasSubstr;

std::string bin(int major) { return llvm(major).llc.parent_path(); }

class Commands : public testing::Test {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }
  Scratch scratch;
  std::string out = scratch / "out put";
};

class KnownBugs : public testing::TestWithParam<int> {};

TEST_P(KnownBugs, CheckGivesTheRecordedVerdicts) {
  CONVFUZZ_NEEDS_LLVM(GetParam());
  const std::string table = read_file(data("known-bugs/verdicts.tsv"));
  const auto rows = lines(table);
  const auto versions = split(rows[0]);
  const size_t column = std::ranges::find(versions, std::to_string(GetParam())) - versions.begin();
  std::vector<std::string> arguments{"check", "--run", "--json", "--timeout=1s", "--llvm", versions.at(column)};
  for (size_t row = 1; row < rows.size(); ++row) arguments.push_back(data("known-bugs") / split(rows[row])[0]);
  const Json results = convfuzz(arguments).json()["results"];
  ASSERT_EQ(results.size(), rows.size() - 1);
  for (size_t row = 1; row < rows.size(); ++row) {
    if (is_beyond_this_host(results[row - 1])) continue;
    const std::string expected = split(rows[row])[column];
    // It also stands for a version that was not tried.
    if (expected == "-") continue;
    EXPECT_EQ(results[row - 1]["verdict"], expected) << results[row - 1];
    EXPECT_TRUE(results[row - 1].value("proven", true)) << results[row - 1];
  }
}

INSTANTIATE_TEST_SUITE_P(Llvm, KnownBugs, testing::Values(6, 10, 14, 16, 19, 22));

TEST_F(Commands, ExitCodesTellInputFromMachine) {
  write_file(scratch / "bad.ll", "define void @f() {\n  oops\n}\n");
  const Invocation bad = convfuzz({"check", "--llvm=22", scratch / "bad.ll"});
  EXPECT_EQ(bad.code, 2);
  EXPECT_THAT(bad.log, HasSubstr("bad.ll:2:"));
  EXPECT_EQ(convfuzz({"fuzz", "--time=soon"}).code, 2);
  EXPECT_EQ(convfuzz({"check", "--llvm=99", scratch / "bad.ll"}).code, 3);
  const std::string killed = faulty_toolchain(scratch, "kill -KILL $$");
  EXPECT_EQ(convfuzz({"check", "--llvm", killed, scratch / "marked.ll"}).code, 3);
  EXPECT_EQ(convfuzz({"gate", "--from=22", "--to", killed, scratch / "marked.ll"}).code, 3);
  EXPECT_EQ(convfuzz({"gate", "--from=22", "--to=22", "--no-seeds"}).code, 3);
  EXPECT_EQ(convfuzz({"minimize", "--llvm=22", scratch / "marked.ll", "--out", out}).code, 1);
}

TEST_F(Commands, CheckTellsSlowAndOutOfMemory) {
  const auto verdict_with = [&](const std::string& fault) {
    return convfuzz(
               {"check", "--json", "--memory=100M", "--llvm", faulty_toolchain(scratch, fault), scratch / "marked.ll"})
        .json()["results"][0]["verdict"];
  };
  EXPECT_EQ(verdict_with("exec tail /dev/zero"), "oom");
  EXPECT_EQ(verdict_with("while read -ra s </proc/$$/stat && ((s[13] + s[14] < 230)); do :; done"), "slow");
}

TEST_F(Commands, GenerateRepeatsItself) {
  const auto ir = [&](const char* seed) {
    return read_file(convfuzz({"generate", "--json", "--count=3", "--seed", seed, "--out", out})
                         .json()["files"][2]
                         .get<std::string>());
  };
  EXPECT_EQ(ir("5"), ir("5"));
  EXPECT_NE(ir("5"), ir("6"));
}

TEST_F(Commands, MinimizesTheFoundingBug) {
  CONVFUZZ_NEEDS_LLVM(6);
  CONVFUZZ_NEEDS_LLVM(10);
  const Json finding = convfuzz({"minimize", data("unreduced/tvm_7799_conv2d.ll"), "--llvm=6,10,22", "--timeout=1s",
                                 "--json", "--out", out})
                           .json();
  EXPECT_LE(finding["instructions"], 3);
  EXPECT_EQ(finding["workaround"], "-mattr=+neon");
  for (const auto& [major, verdict] : {std::pair(6, "crash"), {10, "hang"}, {22, "ok"}}) {
    EXPECT_EQ(finding["versions"][llvm(major).version], verdict);
    EXPECT_EQ(invoke({out + "/repro.sh", bin(major)}).code, major == 22 ? 0 : 1);
  }
}

TEST_F(Commands, MinimizeDoesNotDependOnJobs) {
  for (const char* jobs : {"1", "3"}) {
    ASSERT_EQ(
        convfuzz({"minimize", data("unreduced/a64_sve_subvector.ll"), "--llvm=22", "-j", jobs, "--out", scratch / jobs})
            .code,
        0);
  }
  EXPECT_EQ(read_file(scratch / "1/repro.ll"), read_file(scratch / "3/repro.ll"));
  EXPECT_EQ(convfuzz({"minimize", scratch / "1/repro.ll", "--llvm=22", "--out", scratch / "1"}).code, 2)
      << "the input is never changed";
}

TEST_F(Commands, MinimizedWrongCodeIsRightElsewhere) {
  CONVFUZZ_NEEDS_LLVM(14);
  ASSERT_EQ(convfuzz({"minimize", data("known-bugs/a64_narrow_rgb.ll"), "--run", "--llvm=22", "--out", out}).code, 0);
  EXPECT_EQ(invoke({out + "/repro.sh", bin(22)}).code, 1);
  EXPECT_EQ(invoke({out + "/repro.sh", bin(14)}).code, 0);
}

TEST_F(Commands, MinimizeTakesAnLlvmReduceScript) {
  write_file(scratch / "test.sh", "#!/bin/sh\ngrep -q 'sext <8 x i8>' \"$1\"\n", true);
  const Json result = convfuzz({"minimize", data("known-bugs/a64_conv_x86_cpu_name.ll"), "--llvm=22", "--test",
                                scratch / "test.sh", "--json", "--out", out})
                          .json();
  EXPECT_LE(result["instructions"], 3);
  EXPECT_THAT(read_file(out + "/repro.ll"), HasSubstr("sext <8 x i8>"));
}

TEST_F(Commands, GateIsRedUntilTheFailureIsKnown) {
  CONVFUZZ_NEEDS_LLVM(19);
  fs::copy(data("known-bugs/x86_requant_pmulhw_i64.ll"), scratch / "a<b>&.ll");
  const auto gate = [&](const char* to, std::vector<std::string> more) {
    more.insert(more.begin(), {"gate", "--from=19", to, "--run", "--json", "--out", out, scratch / "a<b>&.ll",
                               data("known-bugs/a64_sve_bf16_bias.ll")});
    return convfuzz(more);
  };
  const Invocation red = gate("--to=22", {"--junit", scratch / "gate.xml", "--markdown", scratch / "gate.md"});
  EXPECT_EQ(red.code, 1);
  EXPECT_EQ(red.json()["regressed"][0]["to"], "wrong");
  EXPECT_EQ(red.json()["fixed"][0]["from"], "fatal");
  EXPECT_TRUE(fs::exists(red.json()["regressed"][0]["reproducer"].get<std::string>()));
  for (const char* file : {"gate.xml", "gate.md"})
    EXPECT_THAT(read_file(scratch / file), HasSubstr("a&lt;b&gt;&amp;.ll"));
  gate("--to=22", {"--known", scratch / "known", "--write-known"});
  EXPECT_EQ(gate("--to=22", {"--known", scratch / "known"}).code, 0);
  EXPECT_EQ(gate("--to=19", {"--known", scratch / "known"}).json()["stale"].size(), 1);
}

TEST_F(Commands, CampaignFindsBugsThatStockToolsShowAndThenKnowsThem) {
  const std::vector<std::string> fuzz{"fuzz",   "--llvm=22", "--no-seeds", "--timeout=2s", "--seed=1",
                                      "--json", "--out",     out,          "--cases=300"};
  const Invocation first = convfuzz(fuzz);
  const Json summary = first.json();
  EXPECT_EQ(first.code, 1);
  EXPECT_EQ(summary["cases"], 300);
  EXPECT_EQ(summary["invalid"], 0);
  EXPECT_GT(summary["executed"], 300);
  EXPECT_GT(summary["blocks"], 100'000);
  for (const Json& finding : summary["findings"]) {
    const fs::path script = fs::path(finding["reproducer"].get<std::string>()).replace_filename("repro.sh");
    EXPECT_EQ(invoke({script, bin(22)}).code, 1) << finding;
  }
  EXPECT_EQ(convfuzz({"report", out, "--json"}).json()["findings"].size(), summary["findings"].size());

  const Json second =
      convfuzz({"fuzz", "--llvm=22", "--no-seeds", "--timeout=2s", "--seed=1", "--json", "--out", out, "--cases=50"})
          .json();
  const auto is_old = [](const Json& finding) { return finding["new"] == false; };
  EXPECT_EQ(std::ranges::count_if(second["findings"], is_old), summary["findings"].size());
  EXPECT_GT(second["blocks"], summary["blocks"].get<int>() * 9 / 10) << "it takes up the corpus";
  EXPECT_EQ(convfuzz({"report", out, "--json"}).json()["cases"], 350);
}

TEST_F(Commands, CampaignMarksAFindingFixedByANewToolchain) {
  fs::copy(data("store-format-1"), out, fs::copy_options::recursive);
  const Json summary =
      convfuzz({"fuzz", "--llvm=22", "--no-seeds", "--no-breakpoints", "--cases=1", "--seed=1", "--json", "--out", out})
          .json();
  EXPECT_EQ(summary["guidance"], "opcodes");
  const auto& findings = summary["findings"];
  const auto stored = std::ranges::find_if(findings, [](const Json& finding) { return finding["new"] == false; });
  ASSERT_NE(stored, findings.end());
  EXPECT_EQ((*stored)["fixed"], true);
}

TEST_F(Commands, StoresOfEarlierReleasesMergeAndResumeWhole) {
  const fs::path tiles = data("store-format-1-tiles");
  const Json merged = convfuzz({"merge", data("store-format-1"), tiles, "--json", "--out", out}).json();
  EXPECT_THAT(merged["damaged"], testing::IsEmpty());
  EXPECT_EQ(list_folder(out + "/findings").size() + list_folder(out + "/joined").size(), 3);
  EXPECT_EQ(merged["corpus"], 1 + list_folder(tiles / "corpus").size());
  EXPECT_EQ(merged["pending"], 1);
  EXPECT_EQ(list_folder(out + "/runs").size(), 2);
  const Json resumed =
      convfuzz({"fuzz", "--llvm=22", "--no-seeds", "--timeout=1s", "--cases=1", "--seed=1", "--json", "--out", out})
          .json();
  EXPECT_THAT(resumed["damaged"], testing::IsEmpty());
  for (const Json& before : merged["findings"])
    EXPECT_EQ(std::ranges::count(resumed["findings"], before["id"], [](const Json& finding) { return finding["id"]; }),
              1)
        << before;
}

TEST_F(Commands, KilledCampaignLeavesNoProcessAndAWholeStore) {
  const std::string mark = "CONVFUZZ_TEST_MARK=" + scratch.path().string();
  const auto marked = [&] {
    return lines(invoke({"/bin/sh", "-c", "grep -lsF \"$0\" /proc/[0-9]*/environ", mark}).output).size();
  };
  const auto await = [&](const std::function<bool()>& condition) {
    for (int turn = 0; turn < 600 && !condition(); ++turn) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return condition();
  };
  const MemoryFile log;
  Child campaign({{"/usr/bin/env", mark, CONVFUZZ_BINARY, "fuzz", "--llvm=22", "--no-seeds", "--out", out}},
                 {log.number(), log.number(), log.number()});
  ASSERT_TRUE(await([&] { return list_folder(out + "/corpus").size() > 20; }));
  EXPECT_GT(marked(), 3);
  campaign.finish();
  EXPECT_TRUE(await([&] { return marked() == 0; }));
  EXPECT_EQ(convfuzz({"report", out}).log, "");
}

}  // namespace
}  // namespace convfuzz::test
