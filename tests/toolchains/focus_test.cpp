// How two builds differ, on small libraries from the machine's own compiler.
#include "toolchains/coverage/focus.hpp"

#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/coverage/source_lines.hpp"

namespace convfuzz::test {
namespace {

using testing::ElementsAre;

class Builds : public testing::TestWithParam<const char*> {
 protected:
  /// `first` comes before many functions that call it, read a table and assert, so it moves their code and lines.
  Toolchain build(const std::string& first) {
    std::string source =
        "#include <assert.h>\nint outside(int x) { return x; }\nint main(void) { return 0; }\n" + first;
    for (int index = 0; index < 30; ++index)
      source += fmt::format(
          "\nint table{0}[9];\nint other{0}(int x) {{ assert(x != {0}); return fold(x) + table{0}[x]; }}", index);
    const fs::path file = scratch_ / fmt::format("build{}", builds_++);
    write_file(scratch_ / "pass.c", source + "\n");
    const Invocation made = invoke({"cc", "-O0", "-g", "-fPIC", GetParam(), scratch_ / "pass.c", "-o", file});
    EXPECT_EQ(made.code, 0) << made.log;
    return {.llc = file, .build = digest(read_file(file)), .images = {file}};
  }
  static std::vector<std::string> names_in(const Focus& focus) {
    std::vector<std::string> names;
    for (const Focus::Function& function : focus.functions) names.push_back(function.name);
    return names;
  }

  static constexpr const char* kBefore = "int fold(int x) {\n if (x > 5) return outside(x);\n return 1;\n}";

 private:
  Scratch scratch_;
  int builds_ = 0;
};

TEST_P(Builds, CodeThatHasOnlyMovedIsUnchanged) {
  EXPECT_EQ(compare_builds(build(kBefore), build(std::string("\n\n\n") + kBefore)).differing, 0);
}

TEST_P(Builds, AChangedFunctionIsNamedWithTheLinesOfItsNewBlocks) {
  const Toolchain patched = build(
      "int fold(int x) {\n if (x > 5) return outside(x);\n if (x == -7)\n  return outside(x * x) * 3;\n return 1;\n}");
  const Focus changed = compare_builds(build(kBefore), patched).changed;
  ASSERT_THAT(names_in(changed), ElementsAre("fold"));
  EXPECT_LT(changed.functions[0].changed.size(), changed.functions[0].blocks.size());
  EXPECT_THAT(source_lines(patched, changed.functions[0].changed),
              testing::Contains(testing::Pair(testing::_, "pass.c:7")));
}

TEST_P(Builds, AnotherConstantOrCalleeIsAChange) {
  for (const char* after : {"int fold(int x) {\n if (x > 6) return outside(x);\n return 1;\n}",
                            "int other3(int); int fold(int x) {\n if (x > 5) return other3(x);\n return 1;\n}"})
    EXPECT_THAT(names_in(compare_builds(build(kBefore), build(after)).changed), ElementsAre("fold")) << after;
}

TEST_P(Builds, FunctionsAreChosenByAPattern) {
  const Toolchain toolchain = build(kBefore);
  EXPECT_THAT(names_in(focus_by_name(toolchain, "^fold|r29")), ElementsAre("fold", "other29"));
  EXPECT_THROW(focus_by_name(toolchain, "("), InputError);
}

INSTANTIATE_TEST_SUITE_P(Linked, Builds, testing::Values("-shared", "-pie", "-no-pie"));

}  // namespace
}  // namespace convfuzz::test
