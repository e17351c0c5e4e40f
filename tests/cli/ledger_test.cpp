// The bugs that convfuzz ships, through the built program.
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

const fs::path kLedger = fs::path(CONVFUZZ_SOURCE) / "corpus/regressions";

TEST(Ledger, EveryWrongResultIsWrongAndProven) {
  CONVFUZZ_NEEDS_LLVM(22);
  std::vector<std::string> arguments{"check", "--json", "--run", "--llvm=22"};
  for (const fs::path& file : list_folder(kLedger)) {
    if (contains(file.filename().string(), "-wrong-")) arguments.push_back(file);
  }
  const Json results = convfuzz(arguments).json()["results"];
  ASSERT_EQ(results.size(), arguments.size() - 4);
  for (const Json& result : results) {
    if (is_beyond_this_host(result)) continue;
    EXPECT_TRUE(result["verdict"] == "wrong" && result["proven"] == true) << result;
  }
}

TEST(Ledger, MinimizedAndMergedItLosesNothing) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Scratch scratch;
  std::vector<std::string> merging{"merge", "--json", "--out", scratch / "all"};
  std::set<std::string> reproducers;
  // Neighbours by name are the most alike, so the sample is of runs of them.
  const std::vector<fs::path> all = list_folder(kLedger);
  for (size_t index = 0; index < all.size(); ++index) {
    if (index / 5 % (1 + all.size() / 14) != 0) continue;
    const fs::path& file = all[index];
    const Invocation minimized =
        convfuzz({"minimize", "--json", "--run", "--llvm=22", "--timeout=1s", file, "--out", scratch / "small"});
    if (minimized.code == 3 && contains(minimized.log, "has an instruction")) continue;
    ASSERT_EQ(minimized.code, 0) << file << minimized.log;
    const fs::path store = scratch / file.stem().string();
    reproducers.insert(read_file(scratch / "small/repro.ll"));
    fs::create_directories(store / "findings");
    fs::rename(scratch / "small", store / "findings" / minimized.json()["id"].get<std::string>());
    merging.push_back(store);
  }
  const size_t files = merging.size() - 4;
  EXPECT_GE(convfuzz(merging).json()["findings"].size() * 10, files * 9);
  for (const char* part : {"findings", "joined"}) {
    for (const fs::path& folder : list_folder(scratch / "all" / part))
      reproducers.erase(read_file(folder / "repro.ll"));
  }
  EXPECT_THAT(reproducers, testing::IsEmpty());
}

}  // namespace
}  // namespace convfuzz::test
