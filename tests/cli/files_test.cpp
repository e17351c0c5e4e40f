// No command costs the user a file, and no file costs another its verdict.
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class UsersFiles : public testing::Test {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(22); }
  /// Runs it in the folder `here`.
  Invocation command(std::vector<std::string> arguments) const {
    fs::create_directories(here);
    arguments.insert(arguments.begin(), {"/usr/bin/env", "-C", here, CONVFUZZ_BINARY});
    return invoke(std::move(arguments));
  }
  fs::path mine(const std::string& name, const std::string& text = "mine") const {
    write_file(here / name, text);
    return here / name;
  }

  Scratch scratch;
  fs::path here = scratch / "here";
};

TEST_F(UsersFiles, AFolderOfInputsIsNotTakenForAStore) {
  const fs::path input = mine("corpus/mine.ll", read_file(data("faults/mul.ll")));
  EXPECT_EQ(command({"fuzz", "corpus", "--out=.", "--llvm=22", "--time=1s"}).code, 2);
  EXPECT_EQ(command({"gate", "corpus", "--out=.", "--from=22", "--to=22"}).code, 2);
  EXPECT_EQ(command({"merge", data("store-format-1"), "--out=."}).code, 2);
  EXPECT_THAT(list_folder(here), testing::ElementsAre(here / "corpus"));
  EXPECT_THAT(list_folder(here / "corpus"), testing::ElementsAre(input));
}

TEST_F(UsersFiles, MinimizeReplacesOnlyItsOwnResult) {
  const std::vector<std::string> minimize{"minimize", "--llvm", faulty_toolchain(scratch, "kill -SEGV $$"),
                                          scratch / "marked.ll", "--out=."};
  const std::array others{mine("case.json"), mine("llvm-build.log")};
  const fs::path report = mine("report.md");
  const Invocation refused = command(minimize);
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.log, testing::HasSubstr("report.md"));
  EXPECT_EQ(read_file(report), "mine");
  fs::remove(report);
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(command(minimize).code, 0);
  for (const fs::path& file : others) EXPECT_EQ(read_file(file), "mine");
  mine("repro.ll", read_file(here / "repro.ll") + "; my note\n");
  EXPECT_EQ(command(minimize).code, 2);
  EXPECT_THAT(read_file(here / "repro.ll"), testing::EndsWith("; my note\n"));
}

TEST_F(UsersFiles, GenerateReplacesOnlyItsOwnResult) {
  for (const auto& [kind, ending] : {std::pair("ir", ".ll"), std::pair("asm", ".s"), std::pair("case", ".json")}) {
    const auto generate = [&, &emit = kind](const char* out, const char* target) {
      return command({"generate", "--llvm=22", "--emit", emit, "--out", out, "--target", target}).code;
    };
    const std::string name = std::string("conv-0-00000") + ending;
    EXPECT_EQ(generate("a", "x86-avx2"), 0);
    const std::string first = read_file(here / "a" / name);
    EXPECT_EQ(generate("a", "aarch64-neon"), 0);
    EXPECT_NE(read_file(here / "a" / name), first);
    // Of a result that was moved there is no record.
    mine("moved/" + name, first);
    EXPECT_EQ(generate("moved", "aarch64-neon"), 0) << kind;
    for (const fs::path& file : {mine("a/" + name, first + "\n"), mine("b/" + name)}) {
      const std::string before = read_file(file);
      EXPECT_EQ(generate(file.parent_path().c_str(), "aarch64-neon"), 2);
      EXPECT_EQ(read_file(file), before);
    }
  }
}

TEST_F(UsersFiles, ImportKeepsACaseThatWasChanged) {
  const std::vector<std::string> import{"import", data("tuning/arm_templates.log"), "--out=."};
  ASSERT_EQ(command(import).code, 0);
  const std::vector<fs::path> cases = list_folder(here);
  mine(cases.at(0).filename());
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(command(import).code, 0);
  EXPECT_EQ(read_file(cases[0]), "mine");
  EXPECT_EQ(list_folder(here).size(), cases.size() + 1);
}

TEST_F(UsersFiles, AMainWritesElsewhereAndDiesAlone) {
  const auto with_main = [&](const std::string& name, const std::string& body) {
    mine(name, fmt::format(R"(; RUN: llc -mtriple=x86_64-linux-gnu < %s
@name = constant [6 x i8] c"notes\00"
declare i32 @kill(i32, i32)
declare i32 @creat(ptr, i32)
define i32 @main() {{
  %r = call i32 {}
  ret i32 0
}}
)",
                           body));
  };
  const fs::path notes = mine("notes");
  with_main("a.ll", "@kill(i32 0, i32 9)");
  with_main("b.ll", "@kill(i32 0, i32 10)");
  with_main("c.ll", "@kill(i32 0, i32 15)");
  with_main("writes.ll", "@creat(ptr @name, i32 420)");
  const Invocation answer = command({"check", "--json", "--run", "--llvm=22", "."});
  EXPECT_EQ(answer.code, 2) << answer.log;
  EXPECT_EQ(answer.json()["errors"].size(), 3);
  EXPECT_EQ(answer.json()["results"].back()["verdict"], "ok");
  EXPECT_EQ(read_file(notes), "mine");
}

}  // namespace
}  // namespace convfuzz::test
