#include "support/text.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/markup.hpp"

namespace convfuzz {
namespace {

TEST(Text, LinesDropEveryKindOfEnding) { EXPECT_THAT(lines("a\r\n\nb\rc"), testing::ElementsAre("a", "", "b", "c")); }

TEST(Text, ShellQuoteLeavesNothingToExpand) {
  EXPECT_EQ(shell_quote("-mattr=+avx2,-fma"), "-mattr=+avx2,-fma");
  EXPECT_EQ(shell_quote("$(id) it's"), R"('$(id) it'\''s')");
}

TEST(Markup, TextStaysText) {
  EXPECT_EQ(markdown_text("<b>|*\n"), R"(&lt;b&gt;\|\* )");
  EXPECT_EQ(markdown_block("a ``` b"), "````\na ``` b\n````\n");
}

TEST(Files, RefusesWhatIsTooLargeOrTooNew) {
  const Scratch scratch;
  write_file(scratch / "a b/record.json", "\xEF\xBB\xBF{\"format\": 2}");
  EXPECT_EQ(read_versioned(scratch / "a b/record.json", 2)["format"], 2);
  EXPECT_THROW(read_versioned(scratch / "a b/record.json", 1), InputError);
  EXPECT_THROW(read_file(scratch / "a b/record.json", 4), InputError);
}

TEST(Files, WhatIsNoRegularFileIsRefusedAsSuch) {
  EXPECT_THAT([] { read_file("/dev/null"); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("a device")));
}

TEST(Files, WritesThroughALink) {
  const Scratch scratch;
  write_file(scratch / "target", "old");
  fs::create_symlink("target", scratch / "link");
  write_file(scratch / "link", "new");
  EXPECT_EQ(read_file(scratch / "target"), "new");
}

TEST(Files, FailedWriteIsTheMachinesFault) { EXPECT_THROW(write_file("/proc/convfuzz/file", "x"), MachineError); }

}  // namespace
}  // namespace convfuzz
