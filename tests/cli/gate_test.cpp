// The gate's policy, through the built program.
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class Gating : public testing::Test {
 protected:
  void SetUp() override {
    for (const int major : {16, 19, 22}) CONVFUZZ_NEEDS_LLVM(major);
  }
  Invocation gate(std::vector<std::string> more) const {
    more.insert(more.begin(), {"gate", "--json", "--timeout=2s", "--out", scratch / "out", "--junit",
                               scratch / "gate.xml", "--markdown", scratch / "gate.md"});
    return convfuzz(more);
  }
  /// LLVM 22, with its assembly put through a `sed` script.
  std::string editing(const std::string& script, const std::string& assembler_flags) const {
    write_file(scratch / "editing/bin/llc",
               fmt::format(R"(#!/bin/bash
case "$*" in *--version* | *=help*) exec '{0}' "$@" ;; esac
finish=(cat)
[[ $* != *-filetype=obj* ]] || finish=('{1}' -filetype=obj {3})
set -o pipefail
'{0}' "${{@/-filetype=obj/-filetype=asm}}" | sed -E '{2}' | "${{finish[@]}}"
)",
                           llvm(22).llc.string(), llvm(22).tool("llvm-mc").string(), script, assembler_flags),
               true);
    return scratch / "editing";
  }
  void expect_in_reports(const std::string& text) const {
    for (const char* file : {"gate.xml", "gate.md"}) EXPECT_THAT(read_file(scratch / file), testing::HasSubstr(text));
  }

  Scratch scratch;
  std::string healthy = data("faults/mul.ll");
};

TEST_F(Gating, CodeThatItsCpuOrTheLinkerRefusesIsBroken) {
  const std::string x86 = "-triple=x86_64-linux-gnu";
  const std::vector<std::string> rows[] = {
      {R"(s/\tvpmulld.*/\tcall __mulv8si3/)", x86, "__mulv8si3", "-mcpu=haswell"},
      // These leave the result right, on a CPU that has them.
      {R"(s/\tvpmulld/\tvpmullq %ymm30, %ymm30, %ymm30\n&/)", x86, "avx512", "-mcpu=haswell"},
      {R"(s/\tretq/\tvpaddd %ymm9, %ymm9, %ymm9\n&/)", x86, "avx2", "-mcpu=ivybridge"},
      {R"(0,/\tret$/s//\tsdot v31.4s, v0.16b, v0.16b\n&/)", "-triple=aarch64-linux-gnu -mattr=+dotprod", "dotprod",
       "-mtriple=aarch64-linux-gnu", "-mcpu=cortex-a53"}};
  for (const auto& row : rows) {
    std::vector<std::string> arguments{"--from=22", "--to", editing(row[0], row[1]), healthy, "--"};
    arguments.insert(arguments.end(), row.begin() + 3, row.end());
    const Invocation answer = gate(arguments);
    ASSERT_EQ(answer.code, 1) << row[0] << answer.output << answer.log;
    EXPECT_EQ(answer.json()["regressed"][0]["change"], "broken");
    EXPECT_THAT(answer.json()["regressed"][0]["detail"], testing::HasSubstr(row[2]));
  }
}

TEST_F(Gating, AnInstructionThatTheTargetHasIsNoRegression) {
  const std::string wider = editing(R"(s/\tvzeroupper/\tvpmullq %zmm30, %zmm30, %zmm30\n&/)", "-triple=x86_64");
  const Invocation answer = gate({"--from=22", "--to", wider, healthy, "--", "-mcpu=skx"});
  EXPECT_THAT(answer.json()["regressed"], testing::IsEmpty());
  if (answer.code != 0) {
    EXPECT_THAT(answer.json()["not_checked"].at(0)["remedy"], testing::HasSubstr("runner"));
  }
}

TEST_F(Gating, WrongCodeFailsWhereTheOldSideCannotReadIt) {
  const Invocation answer = gate({"--from=19", "--to=22", data("faults/requant_22_syntax.ll"), healthy});
  EXPECT_EQ(answer.code, 1) << answer.output;
  EXPECT_EQ(answer.json()["regressed"].at(0)["from"], "unsupported");
}

TEST_F(Gating, WhatWasNotComparedIsNamedUntilItIsAccepted) {
  const fs::path known = scratch / "known.txt";
  const std::vector<std::string> both{"--from=16", "--to=22", data("faults/constexpr.ll"), healthy, "--known", known};
  write_file(known, "constexpr.ll\ncrash, wrong: constexpr.ll\n");
  const Invocation answer = gate(both);
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.json()["not_checked"].at(0)["remedy"], testing::HasSubstr("--from-inputs"));
  EXPECT_EQ(answer.json()["called"].back()["share_run"], 1);
  expect_in_reports("--from-inputs");
  EXPECT_THAT(read_file(scratch / "gate.xml"), testing::HasSubstr("errors=\"1\""));
  std::vector<std::string> accepting = both;
  accepting.emplace_back("--write-known");
  EXPECT_EQ(gate(accepting).code, 0);
  EXPECT_THAT(read_file(known), testing::HasSubstr("\nnot_run: "));
  EXPECT_EQ(gate(both).code, 0);
}

TEST_F(Gating, FailingAlikePassesOnlyWhereSomethingRan) {
  const std::string failing = data("faults/needs_avx2.ll");
  EXPECT_EQ(gate({"--from=19", "--to=22", failing, "--target=x86"}).code, 3);
  expect_in_reports("-mcpu=");
  EXPECT_EQ(gate({"--from=19", "--to=22", failing, healthy, "--target=x86"}).code, 0);
}

TEST_F(Gating, AnInterruptedGateWritesItsReports) {
  const std::string stopping = faulty_toolchain(
      scratch, fmt::format("kill -TERM $(cat {}/pid); sleep 60", shell_quote(scratch.path().string())));
  const Invocation answer =
      invoke({"/bin/sh", "-c", R"(echo $$ >"$0"; exec "$@")", scratch / "pid", CONVFUZZ_BINARY, "gate", "-j1",
              "--from=22", "--to", stopping, healthy, scratch / "marked.ll", "--out", scratch / "out", "--junit",
              scratch / "gate.xml", "--markdown", scratch / "gate.md"});
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.output, testing::HasSubstr("interrupted (1 compared"));
  expect_in_reports("interrupted (1 compared");
}

TEST_F(Gating, AToolchainThatIsKilledCostsNoOtherFileItsVerdict) {
  const std::string killed = faulty_toolchain(scratch, "kill -KILL $$");
  const Invocation answer = gate({"-j1", "--from=22", "--to", killed, scratch / "marked.ll", healthy});
  EXPECT_EQ(answer.code, 3);
  EXPECT_EQ(answer.json()["mishaps"].size(), 1);
  EXPECT_EQ(answer.json()["executed"], 1);
}

}  // namespace
}  // namespace convfuzz::test
