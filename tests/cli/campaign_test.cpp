// Campaigns, and the gate's, through the built program.
#include "corpus/store/store.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class Campaigns : public testing::Test {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }

  Invocation fuzz(std::vector<std::string> more) const {
    more.insert(more.begin(),
                {"fuzz", "--llvm=22", "--no-seeds", "--timeout=1s", "--seed=1", "-j1", "--json", "--out", store});
    return convfuzz(more);
  }
  /// LLVM 22, but it dies in the first function that has a line with one of the patterns, with that as its message.
  fs::path dying_on(const std::string& name, const std::string& patterns) const {
    write_file(scratch / name / "bin/llc",
               fmt::format(R"sh(#!/bin/sh
case "$*" in *--version* | *=help*) exec '{0}' "$@" ;; esac
ir=$(cat)
for pattern in {1}; do
  f=$(echo "$ir" | awk -v p="$pattern" '/^define/ {{ match($0, /@[^(]*/); f = substr($0, RSTART, RLENGTH) }} /^ / && index($0, p) {{ print f; exit }}')
  [ -z "$f" ] && continue
  printf "LLVM ERROR: planted in %s\nStack dump:\n0.\tRunning pass 'Planted' on function '%s'\n" "$pattern" "$f" >&2
  kill -ABRT $$
done
echo "$ir" | '{0}' "$@"
)sh",
                           llvm(22).llc.string(), patterns),
               true);
    return scratch / name;
  }

  Scratch scratch;
  std::string store = scratch / "store";
};

TEST_F(Campaigns, SourcesAreChosenAndCounted) {
  const Json summary = fuzz({"--source=tiles", "--cases=100", "--target=x86-avx2"}).json();
  EXPECT_EQ(summary["cases"], 0);
  EXPECT_EQ(summary["tiles"], 100);
  ASSERT_EQ(summary["sources"].size(), 1);
  EXPECT_EQ(summary["sources"]["tiles"]["kernels"], 100);
  EXPECT_EQ(summary["sources"]["tiles"]["findings"], summary["findings"].size());
  convfuzz({"report", store, "--html", scratch / "page.html"});
  EXPECT_THAT(read_file(scratch / "page.html"), testing::HasSubstr("<tr><td>tiles<td>100<td>"));
  EXPECT_EQ(fuzz({"--source=tile"}).code, 2);
  EXPECT_EQ(fuzz({"--source=files"}).code, 2);
}

TEST_F(Campaigns, OneOnFilesInventsNoBugsReplaysItsCorpusAndKeepsWhatIsNotItsOwn) {
  const std::vector<std::string> files{data("faults/mixed_neon.ll"), data("faults/mixed_dot.ll"),
                                       data("faults/control_loop.ll")};
  const auto campaign = [&](const std::string& cases) {
    std::vector<std::string> arguments = files;
    arguments.push_back("--cases=" + cases);
    return fuzz(arguments).json();
  };
  const Json first = campaign("1200");
  EXPECT_GT(first["sources"]["files"]["kernels"], 300);
  EXPECT_EQ(first["invalid"], 0);
  EXPECT_EQ(first["pending"], 0);
  for (const Json& finding : first["findings"]) EXPECT_EQ(finding["verdict"], "wrong") << finding;

  // Both add nothing to the corpus, but only one has the name that the store would give it.
  const fs::path original = list_folder(store + "/corpus").front();
  const std::string copy = read_file(original) + "; " + std::string(20'000, '-') + "\n";
  const fs::path own = original.parent_path() / (digest(copy) + ".ll"),
                 users = original.parent_path() / "0123456789abcdef.ll";
  write_file(own, copy);
  write_file(users, copy);
  EXPECT_GT(campaign("1")["blocks"], first["blocks"].get<int>() * 9 / 10);
  EXPECT_FALSE(fs::exists(own));
  EXPECT_TRUE(fs::exists(users));
}

TEST_F(Campaigns, WhatWaitsShowsInEverySummary) {
  Store::put(Store::create(store).pending(), kernel_in(data("faults/crash_on_22.ll")));
  EXPECT_THAT(convfuzz({"report", store, "--html", scratch / "page.html"}).output,
              testing::HasSubstr("1 suspected failure in"));
  EXPECT_THAT(read_file(scratch / "page.html"), testing::HasSubstr("wait for the next campaign</a>: 1"));
  const Json summary = fuzz({"--source=tiles", "--cases=1"}).json();
  EXPECT_EQ(summary["pending"], 0);
  EXPECT_EQ(summary["findings"].size(), 1);
}

TEST_F(Campaigns, TheSweepGoesOnWhereTheStoreLeftOff) {
  for (const int done : {128, 256}) {
    fuzz({"--source=sweep", "--target=x86-avx2", "--cases=128"});
    const Json families = convfuzz({"report", store, "--json"}).json()["sweep"];
    for (const Json& family : families)
      EXPECT_EQ(family["singles_done"], family["family"] == "x86-avx2" ? done : 0) << family;
    EXPECT_FALSE(families.empty());
  }
}

TEST_F(Campaigns, IntrinsicsThatNoTableHasAreRunAndNoneIsMisused) {
  const Json summary = fuzz({"--source=intrinsics", "--target=aarch64-neon", "--cases=120"}).json();
  EXPECT_GT(summary["executed"], 80);
  EXPECT_EQ(summary["invalid"], 0);
  for (const Json& finding : summary["findings"])
    EXPECT_THAT(finding["title"].get<std::string>(), testing::Not(testing::HasSubstr("Cannot select: intrinsic")));
}

TEST_F(Campaigns, AnIntrinsicThatTheCpuLacksIsBadInputAndNoFinding) {
  write_file(scratch / "max.ll", R"(target triple = "x86_64-linux-gnu"
define <8 x float> @f(<8 x float> %a, <8 x float> %b) {
  %r = call <8 x float> @llvm.x86.avx.max.ps.256(<8 x float> %a, <8 x float> %b)
  ret <8 x float> %r
})");
  const Invocation refused = fuzz({scratch / "max.ll", "--cases=20"});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.log, testing::HasSubstr("names no CPU"));
  const Invocation too_old = fuzz({scratch / "max.ll", "--cases=20", "--", "-mcpu=nehalem"});
  EXPECT_EQ(too_old.code, 2);
  EXPECT_THAT(too_old.log, testing::HasSubstr("llvm.x86.avx.max.ps.256"));
  EXPECT_EQ(fuzz({scratch / "max.ll", "--cases=20", "--", "-mcpu=haswell"}).code, 0);
}

TEST_F(Campaigns, ScalableVectorsWithoutSveAreBadInputAndNoFinding) {
  write_file(scratch / "add.ll", R"(target triple = "aarch64-linux-gnu"
define <vscale x 4 x i32> @f(<vscale x 4 x i32> %a, <vscale x 4 x i32> %b) {
  %r = add <vscale x 4 x i32> %a, %b
  ret <vscale x 4 x i32> %r
})");
  const Invocation refused = fuzz({scratch / "add.ll", "--cases=20", "--", "-mcpu=neoverse-n1"});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.log, testing::HasSubstr("scalable vectors"));
}

TEST_F(Campaigns, LoopsShowABrokenVectorizer) {
  const Json summary =
      convfuzz({"fuzz", "--llvm", data("stand-ins/bad-vectorizer"), "--source=loops", "--target=x86-avx2", "--no-seeds",
                "--time=4s", "--seed=1", "-j1", "--json", "--out", store})
          .json();
  EXPECT_GT(summary["failures"], 0);
  EXPECT_EQ(summary["invalid"], 0);
}

TEST_F(Campaigns, TheGateCountsOldFailuresAndLosesNoNewOneAmongThem) {
  const Invocation answer = convfuzz({"gate", "--json", "--from", dying_on("old", "'= mul <'"), "--to",
                                      dying_on("new", "'= mul <' '= sext <'"), "--no-seeds", "--source=tiles",
                                      "--target=x86-avx2", "--fuzz=3s", "--seed=1", "-j1", "--out", store});
  const Json result = answer.json();
  EXPECT_EQ(answer.code, 1) << answer.log;
  ASSERT_FALSE(result["regressed"].empty());
  for (const Json& regression : result["regressed"]) EXPECT_THAT(regression.dump(), testing::HasSubstr("sext"));
  EXPECT_GT(result["fuzzed"]["failing_in_both"], 0);
  EXPECT_GT(result["fuzzed"]["failures"], result["fuzzed"]["failing_in_both"]);
  EXPECT_GT(result["sources"]["tiles"]["kernels"], 0);
}

}  // namespace
}  // namespace convfuzz::test
