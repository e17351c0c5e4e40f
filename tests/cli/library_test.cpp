// A shared libLLVM as a toolchain, and what may not be left to a worker.
#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/examine/warm_tools.hpp"

namespace convfuzz::test {
namespace {

Toolchain library_of(int major) { return choose_toolchains(llvm(major).library).front(); }

class LibraryAlone : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { CONVFUZZ_NEEDS_LLVM(GetParam()); }
  static Kernel multiplying(const Configuration& configuration, const char* type = "i32") {
    return {fmt::format("define <8 x {0}> @f(<8 x {0}> %a) {{\n  %b = {1} <8 x {0}> %a, %a\n  ret <8 x {0}> %b\n}}\n",
                        type, *type == 'i' ? "mul" : "fmul"),
            configuration};
  }
};

TEST_P(LibraryAlone, KnowsWhatItsLlcKnowsAndWritesTheSame) {
  const Toolchain stock = llvm(GetParam()), alone = library_of(GetParam());
  EXPECT_EQ(alone.version, stock.version);
  for (const auto& [arch, backend] : stock.backends) EXPECT_EQ(alone.backends.at(arch).cpus, backend.cpus);
  std::vector<Configuration> all{{.cpu = "haswell", .level = 3, .flags = {"-x86-asm-syntax=intel"}},
                                 {.triple = "aarch64-linux-gnu", .level = 0, .flags = tvm_flags()}};
  if (stock.major >= 14) all.push_back({.features = {"+avx"}, .opt = {"-passes=scalarizer"}});
  for (const Configuration& configuration : all) {
    const Outcome outcome = compile_stock(alone, {multiplying(configuration)}, {});
    EXPECT_EQ(outcome.verdict, Verdict::ok) << outcome.log;
    EXPECT_EQ(outcome.output, compile_stock(stock, {multiplying(configuration)}, {}).output);
  }
}

TEST_P(LibraryAlone, RefusesWhatItCannotHonour) {
  const Toolchain alone = library_of(GetParam());
  const std::vector<Configuration> all{{.flags = {"-fp-contract=fast"}},
                                       {.flags = {"-function-sections"}},
                                       {.flags = {"-global-isel=perhaps"}},
                                       {.opt = {"-passes=no-such-pass"}},
                                       {.opt = {"-O2", "-O3"}}};
  for (const Configuration& configuration : all) {
    const Outcome outcome = compile_stock(alone, {multiplying(configuration, "float")}, {});
    EXPECT_EQ(outcome.obstacle, Obstacle::flag) << command_line(configuration, "") << outcome.log;
  }
}

INSTANTIATE_TEST_SUITE_P(Llvm, LibraryAlone, testing::Values(10, 14, 22));

TEST(Libraries, TheGateFindsAMiscompileBetweenTwo) {
  for (const int major : {19, 22}) CONVFUZZ_NEEDS_LLVM(major);
  const Scratch scratch;
  write_file(scratch / "known", "wrong: x86_requant_pmulhw_i64.ll\n");
  const Json known = convfuzz({"gate", "--json", "--run", "--from", llvm(19).library, "--to", llvm(22).library,
                               "--known", scratch / "known", data("known-bugs/x86_requant_pmulhw_i64.ll")})
                         .json()["known"];
  EXPECT_EQ(known.at(0)["change"], "broken");
  EXPECT_EQ(known.at(0)["proven"], true);
}

TEST(Libraries, AFileThatIsNoLlvmIsNamed) {
  const Scratch scratch;
  write_file(scratch / "libLLVM.so", "text");
  const Invocation answer = convfuzz({"toolchains", "--llvm", scratch.path()});
  EXPECT_EQ(answer.code, 3);
  EXPECT_THAT(answer.log, testing::HasSubstr("libLLVM.so cannot be used"));
}

TEST(FinalOk, AWorkerReadsTheCodeModelWhereLlcDoes) {
  const Kernel kernel{
      "@g = external global i32\ndefine i32* @f() {\n  ret i32* @g\n}\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, "
      "!\"Code Model\", i32 4}\n"};
  for (const int major : {14, 15, 22}) {
    CONVFUZZ_NEEDS_LLVM(major);
    const std::string assembly = WarmTools().compile(llvm(major), {kernel}, {}).output;
    EXPECT_EQ(assembly, compile_stock(llvm(major), {kernel}, {}).output);
    EXPECT_EQ(contains(assembly, "movabs"), major >= 15);
  }
}

TEST(FinalOk, IsThatOfLlc) {
  for (const auto& [major, name] :
       {std::pair(22, "code_model_flag.ll"), std::pair(15, "a64_store_unset_interleave.ll")}) {
    CONVFUZZ_NEEDS_LLVM(major);
    EXPECT_EQ(convfuzz({"check", "--llvm", std::to_string(major), data("faults") / name}).code, 1) << name;
  }
}

}  // namespace
}  // namespace convfuzz::test
