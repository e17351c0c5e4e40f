// Reviewing a patch, and static tools, through the built program.
#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/binary/referents.hpp"
#include "toolchains/coverage/functions.hpp"

namespace convfuzz::test {
namespace {

using testing::HasSubstr;

class Patches : public testing::Test {
 protected:
  void SetUp() override {
    CONVFUZZ_NEEDS_LLVM(21);
    if (host_arch() != Arch::x86 || !FunctionTable::has_names(llvm(21)))
      GTEST_SKIP() << "it needs x86 code with symbols";
  }

  /// A copy of LLVM 21 in which that function, if any, returns its first argument.
  fs::path patched(const std::string& name) const {
    const Toolchain base = llvm(21);
    const fs::path prefix = base.llc.parent_path().parent_path(), copy = scratch / "a build";
    fs::copy(prefix, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    if (name.empty()) return copy;
    std::string bytes = read_file(base.library);
    const Elf elf(bytes);
    const Referents referents(elf);
    const auto function = std::ranges::find(referents.functions(), Referents::key_of(name), &Referents::Function::key);
    EXPECT_NE(function, referents.functions().end());
    bytes.replace(function->symbol.st_value, 3, "\x89\xf8\xc3");  // mov eax, edi; ret
    write_file(copy / fs::relative(base.library, prefix), bytes);
    return copy;
  }
  Invocation gate(const fs::path& to) const {
    return convfuzz({"gate", "--json", "--from=21", "--to", to, "--no-seeds", "--fuzz=7s", "--source=tiles,scalar",
                     "--seed=1", "--timeout=1s", "-j1", "--out", scratch / "out"});
  }

  Scratch scratch;
};

TEST_F(Patches, ABadOneIsNamedAndRejected) {
  const Invocation answer = gate(patched("_ZN4llvm3ISD23getSetCCSwappedOperandsENS0_8CondCodeE"));
  EXPECT_EQ(answer.code, 1) << answer.log;
  const Json json = answer.json();
  ASSERT_EQ(json["focus"].size(), 1);
  EXPECT_EQ(json["focus"][0]["name"], "llvm::ISD::getSetCCSwappedOperands");
  EXPECT_GT(json["fuzzed"]["differing"], 0);
  EXPECT_EQ(json["findings"].at(0)["suspects"].at(0), json["focus"][0]["name"]);
}

TEST_F(Patches, OneThatNoKernelReachesIsNoPass) {
  const Invocation answer = gate(patched("LLVMGetNumArgOperands"));
  EXPECT_EQ(answer.code, 3);
  EXPECT_EQ(answer.json()["focus"].at(0)["blocks_reached"], 0);
  EXPECT_THAT(answer.log, HasSubstr("no kernel reached the changed code"));
}

TEST_F(Patches, ACopyWithNoChangePasses) { EXPECT_EQ(gate(patched("")).code, 0); }

TEST_F(Patches, AFocusStartsFromAnotherStoreAndLeavesThatAlone) {
  const Kernel kernel{
      "declare ptr @llvm.returnaddress(i32)\ndefine ptr @f() {\n  %a = call ptr @llvm.returnaddress(i32 0)\n  ret ptr "
      "%a\n}\n",
      {.cpu = "haswell"}};
  convfuzz({"fuzz", "--llvm=21", "--no-seeds", "--cases=1", "--source=scalar", "-j1", "--out", scratch / "nightly"});
  write_file(scratch / "nightly/corpus/mine.ll", as_lit_test(kernel));
  const size_t before = list_folder(scratch / "nightly/corpus").size();
  std::vector<std::string> words{
      "fuzz",           "--json",        "--llvm=21", "--no-seeds",   "--cases=1",
      "--source=tiles", "--seed=1",      "-j1",       "--target=x86", "--focus=X86TargetLowering::LowerRETURNADDR",
      "--out",          scratch / "cold"};
  EXPECT_EQ(convfuzz(words).code, 3);
  words.back() = scratch / "warm";
  words.insert(words.end(), {"--corpus", scratch / "nightly"});
  EXPECT_GT(convfuzz(words).json()["focus"].at(0)["blocks_reached"], 0);
  EXPECT_EQ(list_folder(scratch / "nightly/corpus").size(), before);
}

TEST_F(Patches, AFocusThatNamesNothingIsAnError) {
  const Invocation answer =
      convfuzz({"fuzz", "--llvm=21", "--cases=1", "--focus=noSuchCombine", "--out", scratch / "store"});
  EXPECT_EQ(answer.code, 2);
  EXPECT_THAT(answer.log, HasSubstr("noSuchCombine: no function"));
}

TEST(StaticTools, HaveCoverageAndSuspects) {
  CONVFUZZ_NEEDS_LLVM(6);
  ASSERT_TRUE(llvm(6).library.empty());
  const Scratch scratch;
  const Json run = convfuzz({"fuzz", "--json", "--llvm=6", "--no-seeds", "--source=scalar", "--cases=20", "--seed=1",
                             "--timeout=1s", "-j1", "--out", scratch / "store"})
                       .json();
  EXPECT_EQ(run["guidance"], "blocks");
  EXPECT_GT(convfuzz({"coverage", "--json", "--llvm=6", scratch / "store"}).json()["blocks"], 10000);
  const Json finding = convfuzz({"minimize", "--json", "--llvm=6", data("known-bugs/a64_conv_x86_cpu_name.ll"), "--out",
                                 scratch / "small"})
                           .json();
  EXPECT_THAT(finding["suspects"].dump(), testing::ContainsRegex("performExtendCombine|PerformDAGCombine"));
}

TEST(LlvmTests, RunAsTheyAre) {
  CONVFUZZ_NEEDS_LLVM(22);
  const std::string sum = "define i128 @sum(i128 %a, i128 %b) {\n  %c = add i128 %a, %b\n  ret i128 %c\n}\n";
  const auto doubling = [](int width) {
    return fmt::format(
        "define void @twice{0}(ptr %p) vscale_range({0},{0}) {{\n  %a = load <vscale x 4 x i32>, ptr %p\n"
        "  %b = add <vscale x 4 x i32> %a, %a\n  store <vscale x 4 x i32> %b, ptr %p\n  ret void\n}}\n",
        width);
  };
  const std::tuple<std::string, std::string, int> rows[] = {
      {"opt -passes=instcombine -mtriple=x86_64-linux-gnu -S", sum, 1},
      {"llc -mtriple=x86_64-linux-gnu -x86-cmov-converter=false -debug-only=isel", sum, 1},
      {"llc -mtriple=aarch64-linux-gnu -mattr=+sve", doubling(1) + doubling(2), 2},
      {"llc -mtriple=i686-unknown-unknown", sum, 0},
      {"llc -mtriple=arm64-apple-macosx", sum, 0},
      {"llc -mtriple=x86_64-pc-windows-msvc", sum, 0}};
  const Scratch scratch;
  for (const auto& [command, module, runs] : rows) {
    write_file(scratch / "test.ll", fmt::format("; RUN: {} < %s | FileCheck %s\n{}", command, module));
    const Invocation answer = convfuzz({"check", "--json", "--run", "--llvm=22", scratch / "test.ll"});
    EXPECT_EQ(answer.code, 0) << command << answer.log;
    const Json results = answer.json()["results"];
    EXPECT_EQ(std::ranges::count_if(results, [](const Json& result) { return result["executed"] == true; }), runs)
        << command;
  }
}

TEST(LlvmTests, OneThatIsUnusableIsNamedAndDoesNotStopACampaign) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Scratch scratch;
  write_file(scratch / "tests/bad.ll", "define nonsense\n");
  fs::copy(data("faults/mul.ll"), scratch / "tests");
  const Invocation answer =
      convfuzz({"fuzz", "--json", "--llvm=22", "--cases=10", "-j1", scratch / "tests", "--out", scratch / "store"});
  EXPECT_EQ(answer.code, 2);
  EXPECT_THAT(answer.log, HasSubstr("bad.ll"));
  EXPECT_GT(answer.json()["compiles"], 0);
}

}  // namespace
}  // namespace convfuzz::test
