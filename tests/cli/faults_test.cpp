// Inputs on which a careless tool passes what it has not tested, or blames LLVM for what is right.
#include <boost/algorithm/string.hpp>

#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

using testing::HasSubstr;

std::vector<std::string> fault_rows() {
  const std::string table = read_file(data("faults/faults.tsv"));
  const std::vector<std::string_view> rows = lines(table);
  return {rows.begin() + 1, rows.end()};
}

Invocation in_folder(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"/usr/bin/env", "-C", folder, CONVFUZZ_BINARY});
  return invoke(std::move(arguments));
}

class Fault : public testing::TestWithParam<std::string> {};

TEST_P(Fault, GetsItsRightAnswer) {
  for (const int major : {13, 14, 15, 16, 19, 22}) CONVFUZZ_NEEDS_LLVM(major);
  std::vector<std::string> columns;
  boost::split(columns, GetParam(), boost::is_any_of("\t"));
  const Scratch scratch;
  std::vector<std::string> arguments = split(columns[0]);
  arguments.insert(arguments.begin() + 1, {"--json", "--timeout=2s"});
  if (arguments[0] == "gate") arguments.insert(arguments.begin() + 1, {"--out", scratch / "out"});
  const Invocation answer = in_folder(data("faults"), arguments);
  if (contains(answer.output, "lacks_instruction") && columns[2] == "wrong") GTEST_SKIP() << "this host cannot run it";
  if (!columns[1].empty()) {
    EXPECT_THAT(split(columns[1], ","), testing::Contains(std::to_string(answer.code))) << answer.log << answer.output;
  }
  if (columns[2].empty()) return;
  const Json results = answer.json()["results"];
  for (const Json& result : results) {
    EXPECT_TRUE(columns[2] == "no-proven-wrong" ? !result.value("proven", false) : result["verdict"] == columns[2])
        << result;
  }
  EXPECT_TRUE(!results.empty() || (columns[2] == "no-proven-wrong" && answer.code == 2)) << answer.log;
}

INSTANTIATE_TEST_SUITE_P(Table, Fault, testing::ValuesIn(fault_rows()));

class EarnedPass : public testing::Test {
 protected:
  void SetUp() override {
    CONVFUZZ_NEEDS_LLVM(19);
    CONVFUZZ_NEEDS_LLVM(22);
  }
  Invocation gate(std::vector<std::string> more, std::vector<std::string> before = {}) const {
    more.insert(more.begin(), {CONVFUZZ_BINARY, "gate", "--from=19", "--to=22", "--run", "--out", scratch / "out",
                               "--junit", scratch / "gate.xml"});
    more.insert(more.begin(), before.begin(), before.end());
    return invoke(more);
  }
  fs::path written(const std::string& name, const std::string& text) const {
    write_file(scratch / name, text);
    return scratch / name;
  }
  std::string junit() const { return read_file(scratch / "gate.xml"); }

  Scratch scratch;
  std::string passing = data("faults/returns_0.ll");
};

TEST_F(EarnedPass, AMissingToolIsNamed) {
  const Invocation answer = gate({data("tiny-cases")}, {"/usr/bin/env", "PATH=/nowhere"});
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.log, HasSubstr("qemu"));
  EXPECT_THAT(junit(), HasSubstr("<error"));
  EXPECT_THAT(gate({passing}, {"/usr/bin/env", "PATH=/nowhere"}).log, HasSubstr("C compiler"));
}

TEST_F(EarnedPass, WhatTheHostCannotRunIsAnError) {
  const Invocation answer = gate({passing, "--", "-mtriple=x86_64-apple-macosx"});
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.output, testing::AllOf(HasSubstr("Remedy"), HasSubstr("1 other_system")));
  EXPECT_THAT(junit(), HasSubstr("<error message=\"not run"));
}

TEST_F(EarnedPass, AnUnreadableFileDoesNotStopTheRest) {
  const Invocation answer = gate({"--json", written("bad\uFFFF.ll", "oops"), scratch / "missing.ll",
                                  data("known-bugs/x86_requant_pmulhw_i64.ll")});
  EXPECT_EQ(answer.code, 2);
  EXPECT_EQ(answer.json()["errors"].size(), 2);
  EXPECT_EQ(answer.json()["regressed"].size(), 1);
  EXPECT_THAT(junit(), testing::Not(HasSubstr("\uFFFF")));
}

TEST_F(EarnedPass, AnUnprovenRegressionFailsTheGateAndSaysSo) {
  const fs::path file =
      written("unproven.ll", read_file(data("known-bugs/x86_requant_pmulhw_i64.ll")) + "\nmodule asm \"\\0A\"\n");
  const Invocation answer = gate({"--json", file});
  EXPECT_EQ(answer.code, 1);
  EXPECT_EQ(answer.json()["regressed"][0]["proven"], false);
  EXPECT_THAT(answer.json()["regressed"][0]["detail"], HasSubstr("module asm"));
}

TEST_F(EarnedPass, AStoredWrongResultIsRunUnasked) {
  ASSERT_EQ(gate({data("known-bugs/x86_requant_pmulhw_i64.ll")}).code, 1);
  EXPECT_EQ(convfuzz({"check", "--llvm=22", scratch / "out"}).code, 1);
  const fs::path folder = list_folder(scratch / "out/findings").at(0);
  write_file(folder / "finding.json", "{");
  EXPECT_EQ(convfuzz({"check", "--llvm=19", scratch / "out"}).code, 2);
  EXPECT_EQ(convfuzz({"report", scratch / "out"}).code, 2);
}

TEST_F(EarnedPass, InvalidIrFromOptIsAFailureOfLlvm) {
  const fs::path file = data("faults/opt_spoils_ir.ll");
  EXPECT_EQ(convfuzz({"check", "--llvm=22", file}).code, 1);
  EXPECT_EQ(convfuzz({"minimize", "--llvm=22", file, "--out", scratch / "small"}).code, 0);
  EXPECT_EQ(invoke({scratch / "small/repro.sh", llvm(22).llc.parent_path(), "--exact"}).code, 1);
  const fs::path refused = written("refused.ll", read_file(file) + "oops\n");
  EXPECT_EQ(convfuzz({"check", "--llvm=22", refused}).code, 2);
}

TEST_F(EarnedPass, AShortProgramThatNeverReturnsIsNotGivenTheWholeTimeout) {
  const Json result =
      convfuzz({"check", "--json", "--run", "--llvm=22", "--timeout=1h", data("faults/never_returns.ll")})
          .json()["results"][0];
  EXPECT_TRUE(result["verdict"] == "wrong" && result["proven"] == true) << result;
}

TEST_F(EarnedPass, EachRunLineIsChecked) {
  const fs::path file = written("two.ll",
                                "; RUN: llc -mtriple=x86_64 -mcpu=znver3 < %s\n; RUN: llc -mtriple=aarch64 < "
                                "%s\ndefine void @f() {\n  ret void\n}\n");
  const Json results = convfuzz({"check", "--json", "--llvm=22", file}).json()["results"];
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0]["cpu"], "znver3");
  EXPECT_EQ(results[1]["run_line"], 2);
}

TEST_F(EarnedPass, NothingDoneIsNoPass) {
  EXPECT_EQ(invoke({"/bin/sh", "-c", "\"$0\" check --llvm=22 \"$1\" >/dev/full", CONVFUZZ_BINARY, passing}).code, 3);
  EXPECT_EQ(convfuzz({"fuzz", "--llvm=22", "--time=1ms", "--out", scratch / "store"}).code, 3);
  fs::create_directory(scratch / "empty");
  EXPECT_EQ(gate({passing, scratch / "empty"}).code, 2);
}

TEST_F(EarnedPass, AnEmptyCacheVariableWritesNothingHere) {
  fs::create_directory(scratch / "here");
  EXPECT_EQ(invoke({"/usr/bin/env", "-C", scratch / "here", "XDG_CACHE_HOME=", CONVFUZZ_BINARY, "check", "--llvm=22",
                    passing})
                .code,
            0);
  EXPECT_TRUE(fs::is_empty(scratch / "here"));
}

TEST_F(EarnedPass, ShrinkingKeepsEveryRightVersionRight) {
  CONVFUZZ_NEEDS_LLVM(21);
  const Json finding =
      convfuzz({"minimize", "--json", "--llvm=19,21,22", data("faults/drifts_on_21.json"), "--out", scratch / "small"})
          .json();
  EXPECT_EQ(finding["proven"], true);
  for (const int major : {19, 21, 22})
    EXPECT_EQ(finding["versions"][llvm(major).version], major == 21 ? "wrong" : "ok");
}

TEST_F(EarnedPass, FuzzingFindsWhatOnlyTheNewToolchainFailsOn) {
  write_file(
      scratch / "new/bin/llc",
      fmt::format("#!/bin/bash\nir=$(cat)\n[[ $ir != *' sext <'* ]] || kill -SEGV $$\nexec '{}' \"$@\" <<<\"$ir\"\n",
                  llvm(22).llc.string()),
      true);
  const Invocation answer = convfuzz({"gate", "--json", "--from=22", "--to", scratch / "new", "--no-seeds", "--fuzz=6s",
                                      "--seed=1", "--target=x86-avx2", "--out", scratch / "out"});
  EXPECT_EQ(answer.code, 1) << answer.log;
  EXPECT_THAT(read_file(answer.json()["regressed"][0]["reproducer"].get<std::string>()), HasSubstr("sext <"));
}

}  // namespace
}  // namespace convfuzz::test
