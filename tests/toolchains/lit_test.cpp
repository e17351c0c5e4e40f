#include "kernel/lit.hpp"

#include "tests/common.hpp"

namespace convfuzz {
namespace {

using testing::HasSubstr;

std::vector<Configuration> runs_of(const std::string& text) {
  std::vector<Configuration> all;
  for (const RunLine& run : read_run_lines(text + "\ntarget triple = \"x86_64-linux-gnu\"\n", "f.ll").runs)
    all.push_back(run.configuration);
  return all;
}

TEST(RunLine, RoundTrips) {
  const Configuration configuration{"aarch64-linux-gnu",          "a64fx",          {"+sve", "-neon"}, 3,
                                    {"-passes=sroa<modify-cfg>"}, {"-global-isel"}, "max,sve256=on"};
  EXPECT_EQ(runs_of(as_lit_test({"; RUN: llc < %s\n", configuration})), std::vector{configuration});
}

TEST(RunLine, MeansWhatItMeansToLitAndAShell) {
  const Configuration haswell{.cpu = "haswell"};
  for (const char* text : {
           "\r\n;run:  llc-19 < %s --mcpu haswell -o - | FileCheck %s\r",
           "; RUN: llc < %s \\\n; RUN:   -mcpu=haswell",
           "; RUN: llc %s '-mcpu=has'\"well\" -o /dev/null 2>&1 | FileCheck %s --check-prefixes=A,B",
           "; RUN: llc -mcpu=haswell <%s >%t.s 2>/dev/null && FileCheck %s <%t.s",
           "; RUN: not --crash llc -mcpu=haswell < %s",
           "; RUN: cat %s | llc -mcpu=haswell",
           "; RUN: llc -mcpu=haswell < %s\n; RUN: llc < %s -mcpu=haswell | FileCheck %s",
       }) {
    EXPECT_EQ(runs_of(text), std::vector{haswell}) << text;
  }
}

TEST(RunLine, FollowsTheFileThroughOptToEachLlc) {
  const auto runs =
      runs_of("; RUN: opt -O3 %s -o %t.bc\n; RUN: llc -O0 %t.bc\n; RUN: llc -mattr=+avx2 -mattr=-fma < %s");
  ASSERT_EQ(runs.size(), 2);
  EXPECT_THAT(runs[0].opt, testing::ElementsAre("-O3"));
  EXPECT_EQ(runs[0].level, 0);
  EXPECT_EQ(runs[1], (Configuration{.features = {"+avx2", "-fma"}}));
}

TEST(RunLine, SaysWhichLinesItCannotRepeat) {
  const RunLines read = read_run_lines("; RUN: llc < %s\n; RUN: sed s/a/b/ %s | llc\n", "f.ll");
  EXPECT_EQ(read.runs.size(), 1);
  EXPECT_THAT(read.skipped, testing::ElementsAre(HasSubstr("f.ll:2: ")));
}

TEST(RunLine, NeverReachesAShell) {
  for (const char* text :
       {"\n; RUN: rm -rf x", "\n; RUN: llc $(touch x) < %s", "\n; RUN: llc -load=x.so < %s", "\n; RUN: llc '-O2 < %s"})
    EXPECT_THAT([&] { runs_of(text); }, testing::ThrowsMessage<InputError>(HasSubstr("f.ll:2: "))) << text;
}

}  // namespace
}  // namespace convfuzz
