#include "gate/known.hpp"

#include "tests/common.hpp"

namespace convfuzz {
namespace {

constexpr std::array kTroubles{Trouble::crash,     Trouble::hang,         Trouble::wrong,   Trouble::slow_compile,
                               Trouble::slow_code, Trouble::lost_support, Trouble::not_run, Trouble::undecided};
constexpr const char* kEveryRegression = "crash hang wrong slow_compile slow_code lost_support";

std::string accepted(const KnownFailures& known, std::string_view path, const std::string& id = "") {
  std::vector<const char*> names;
  for (const Trouble trouble : kTroubles) {
    if (known.accepts(trouble, path, std::array{id})) names.push_back(name(trouble));
  }
  return fmt::format("{}", fmt::join(names, " "));
}

KnownFailures fixture(const std::string& name) { return {read_text(test::data("known/" + name)), name}; }

TEST(Known, FormatOneAcceptsEveryRegressionAndNothingElse) {
  KnownFailures known = fixture("format-1.txt");
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(accepted(known, "/ci/layers/first layer.ll"), kEveryRegression);
    EXPECT_EQ(accepted(known, "other.ll", "36b59f44ca44"), kEveryRegression);
    EXPECT_EQ(accepted(known, "players/first layer.ll"), "");
    known.add(Trouble::not_run, "new.ll", "why");
    known = KnownFailures(known.text(), "known.txt");
    EXPECT_EQ(accepted(known, "new.ll"), "not_run");
  }
  EXPECT_THAT(known.text(), testing::StartsWith("# convfuzz known failures, format 2\n"));
}

TEST(Known, FormatTwoAcceptsOnlyWhatItSays) {
  const KnownFailures known = fixture("format-2.txt");
  EXPECT_EQ(accepted(known, "/ci/layers/first layer.ll"), "crash");
  EXPECT_EQ(accepted(known, "other.ll", "36b59f44ca44"), "wrong");
  EXPECT_EQ(accepted(known, "layers/wide.ll"), "slow_compile not_run");
  EXPECT_EQ(accepted(known, "layers/old.ll"), kEveryRegression);
  EXPECT_EQ(accepted({"\r\n  Not Run ,CRASH :\t\"./a b.ll\" # why\r\n", "known.txt"}, "a b.ll"), "crash not_run");
}

TEST(Known, APathWithAColonStaysAPathWhenTheFormatChanges) {
  KnownFailures known("# convfuzz known failures, format 1\ncrash: a.ll # odd\nv2:b.ll\n", "known.txt");
  known.add(Trouble::hang, "wrong: c.ll", "why");
  const KnownFailures again(known.text(), "known.txt");
  EXPECT_EQ(accepted(again, "crash: a.ll"), kEveryRegression);
  EXPECT_EQ(accepted(again, "v2:b.ll"), kEveryRegression);
  EXPECT_EQ(accepted(again, "wrong: c.ll"), "hang");
  EXPECT_EQ(accepted(again, "a.ll"), "");
}

TEST(Known, NamesTheLineOfABadEntry) {
  for (const char* text :
       {"a.ll\n\"\"\n", "a.ll\n\" \" # why\n", "a.ll\ncrash: # why\n",
        "# convfuzz known failures, format 2\ncrahs: a.ll\n", "\n# convfuzz known failures, format 3"})
    EXPECT_THAT([&] { KnownFailures(text, "known.txt"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("known.txt:2: ")));
}

TEST(Known, KeepsCommentsAndOddNames) {
  KnownFailures known("# ours\r\n\r\n  ./a.ll\t# why", "known.txt");
  known.add(Trouble::crash, "b #2.ll", "two\nlines");
  const KnownFailures again(known.text(), "known.txt");
  EXPECT_THAT(again.text(), testing::HasSubstr("# ours"));
  EXPECT_EQ(again.entries().size(), 2);
  EXPECT_TRUE(again.accepts(Trouble::wrong, "a.ll") && again.accepts(Trouble::crash, "b #2.ll"));
}

}  // namespace
}  // namespace convfuzz
