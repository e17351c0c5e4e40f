// Kernels that come with no main, through the built program.
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "ir/edit/edit.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

class Calls : public testing::Test {
 protected:
  void SetUp() override {
    for (const int major : {16, 19, 22}) CONVFUZZ_NEEDS_LLVM(major);
  }
  Invocation gate(std::vector<std::string> more) const {
    more.insert(more.begin(), {"gate", "--json", "--timeout=2s", "--out", scratch / "out"});
    return convfuzz(more);
  }
  Json minimize(std::vector<std::string> more) const {
    more.insert(more.begin(), {"minimize", "--json", "--run", "--out", scratch / "small"});
    const Invocation answer = convfuzz(more);
    EXPECT_EQ(answer.code, 0) << answer.log;
    return answer.json();
  }
  std::string reproducer() const { return read_file(scratch / "small/repro.ll"); }

  Scratch scratch;
};

TEST_F(Calls, TheGateCatchesAndShrinksRealDumps) {
  const std::vector<std::string> rows[] = {
      {"--from=19", "--to=22", data("dumps/mlir_requant.ll"), "--", "-mcpu=haswell"},
      {"--from=16", "--to=22", data("dumps/halide_rgb_arm.ll")},
      {"--from=19", "--to=22", data("dumps/halide_int4_skx.ll")}};
  for (const auto& row : rows) {
    const Invocation answer = gate(row);
    ASSERT_EQ(answer.code, 1) << row[2] << answer.log << answer.output;
    EXPECT_LE(answer.json()["findings"].at(0)["instructions"], 8) << row[2];
  }
}

TEST_F(Calls, HealthyDumpsAreRunNearlyWhole) {
  for (const char* name :
       {"clang14_avx2", "clang22_n1", "halide_dw_arm", "halide_qconv_avx2", "mlir22_conv", "rust_conv"}) {
    const Json result = convfuzz({"check", "--json", "--run", "--llvm=22", data("dumps") / (name + std::string(".ll"))})
                            .json()["results"]
                            .at(0);
    EXPECT_TRUE(result["verdict"] == "ok" && result["executed"] == true && result["share_run"] >= 0.9) << result;
  }
}

TEST_F(Calls, WholeProgramsShrink) {
  EXPECT_LE(minimize({"--llvm=19,22", data("dumps/mlir_requant_main.ll"), "--", "-mcpu=haswell"})["instructions"], 8);
  EXPECT_LE(minimize({"--llvm=16,22", data("dumps/halide_rgb_arm_main.ll")})["instructions"], 8);
}

TEST_F(Calls, AFunctionsOwnFeaturesShrinkLikeFlags) {
  minimize({"--llvm=22", data("dumps/clang22_half.ll")});
  const Kernel small = kernel_in(scratch / "small/repro.ll");
  EXPECT_FALSE(small.ir.facts().names_a_target());
  EXPECT_EQ(small.configuration.features.size() + small.configuration.cpu.size(), 1) << reproducer();
}

TEST_F(Calls, WhatTheInterpreterCannotFollowShrinksUnproven) {
  const std::string text = read_file(data("dumps/mlir_requant_main.ll"));
  ir::Module module = ir::parse_module(text);
  for (ir::Function& function : module.functions) {
    if (function.is_defined()) function.attributes.emplace_back("\"an-attribute-of-tomorrow\"");
  }
  write_file(scratch / "opaque.ll", module.text());
  const Json found = minimize({"--llvm=19,22", scratch / "opaque.ll", "--", "-mcpu=haswell"});
  EXPECT_LT(found["instructions"], ir::facts_of(text).kernel_instructions);
  EXPECT_EQ(found["versions"].begin().value(), "ok");
}

TEST_F(Calls, WhatIsNotRunIsNamed) {
  write_file(scratch / "part.ll", R"(; RUN: llc -mtriple=x86_64-linux-gnu < %s
define i32 @f(i32 %a) {
  %square = mul i32 %a, %a
  %never = icmp eq i32 %square, 2
  br i1 %never, label %elsewhere, label %end
elsewhere:
  %b = mul i32 %a, 7
  %c = xor i32 %b, %a
  ret i32 %c
end:
  ret i32 %square
}
)");
  const Json result = convfuzz({"check", "--json", "--run", "--llvm=22", scratch / "part.ll"}).json()["results"].at(0);
  EXPECT_LT(result["share_run"], 0.7);
  EXPECT_THAT(result.value("left_out", ""), testing::HasSubstr("no call reaches %elsewhere of @f"));
}

std::string without_main(const fs::path& file) {
  const Kernel kernel = kernel_in(file);
  ir::Module module = ir::parse_module(kernel.ir.text());
  std::erase_if(module.functions, [](const ir::Function& function) { return function.is_main(); });
  return as_lit_test(kernel.with(ir::Code(module)));
}

TEST_F(Calls, ASignedZeroAndALookupNeedNoMain) {
  for (const std::string name : {"a64_maxnm_signed_zero.ll", "opt_lut_by_nibble.ll"}) {
    write_file(scratch / name, without_main(data("known-bugs") / name));
    const Invocation answer = convfuzz({"check", "--json", "--run", "--llvm=16", scratch / name});
    EXPECT_EQ(answer.json()["results"].at(0)["verdict"], "wrong") << name;
  }
}

TEST_F(Calls, KnownBugsShowWithoutTheirMain) {
  std::vector<std::string> arguments{"check", "--json", "--run", "--llvm=22"};
  for (const fs::path& file : list_folder(fs::path(CONVFUZZ_SOURCE) / "corpus/regressions")) {
    if (!contains(file.filename().string(), "-wrong-")) continue;
    write_file(arguments.emplace_back(scratch / file.filename().string()), without_main(file));
  }
  size_t tried = 0, shown = 0;
  for (const Json results = convfuzz(arguments).json()["results"]; const Json& result : results) {
    tried += result.value("not_run_kind", "") != "lacks_instruction" ? 1 : 0;
    shown += result.value("proven", false) ? 1 : 0;
  }
  EXPECT_GE(shown * 10, tried * 9);
  EXPECT_GT(tried, 10);
}

TEST_F(Calls, ASpillingToolchainLosesSpeed) {
  write_file(scratch / "spilling/bin/llc",
             fmt::format("#!/bin/sh\nexec '{}' \"$@\" -regalloc=fast -optimize-regalloc=0\n", llvm(22).llc.string()),
             true);
  // For another system, so that no clock decides it.
  const std::string dump = data("dumps/clang22_n1.ll"), triple = "-mtriple=aarch64-unknown-freebsd";
  const Invocation slower = gate({"--strict", "--from=22", "--to", scratch / "spilling", dump, "--", triple});
  EXPECT_EQ(slower.code, 1) << slower.output;
  EXPECT_EQ(slower.json()["regressed"].at(0)["change"], "lost_speed");
  EXPECT_EQ(gate({"--from=22", "--to", scratch / "spilling", dump, "--", triple}).json()["warnings"].size(), 1);
  EXPECT_EQ(gate({"--strict", "--from=22", "--to=22", dump}).code, 0);
}

/// A function that passes its operands to an intrinsic. The row is one of intrinsics.txt.
std::string caller_of(const std::vector<std::string>& row, size_t number) {
  std::vector<std::string> parameters, arguments;
  for (const std::string& operand : split(row[3], ",")) {
    const bool is_constant = operand.back() == ')' || (operand.starts_with("i32 "));
    arguments.push_back(is_constant ? operand : fmt::format("{} %a{}", operand, arguments.size()));
    if (!is_constant) parameters.push_back(arguments.back());
  }
  const std::string call = fmt::format("call {} @llvm.{}({})", row[1], row[2], fmt::join(arguments, ", "));
  // A reduction across NEON lanes defines only as many bits as a lane has.
  if (contains(row[2], "v.i32.v8i16") && !contains(row[2], "addlv"))
    return fmt::format("define i16 @f{}({}) {{\n  %r = {}\n  %t = trunc i32 %r to i16\n  ret i16 %t\n}}\n", number,
                       parameters[0], call);
  return fmt::format("define {} @f{}({}) {{\n  {}\n}}\n", row[1], number, fmt::join(parameters, ", "),
                     row[1] == "void" ? call + "\n  ret void" : fmt::format("%r = {}\n  ret {} %r", call, row[1]));
}

TEST_F(Calls, EachIntrinsicDoesWhatItsInstructionDoes) {
  constexpr size_t in_one_file = 8;
  const std::string table = read_file(data("intrinsics.txt"));
  std::map<std::string, std::vector<std::string>> by_cpu;
  for (const std::string_view line : lines(table)) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> row = split(line, "|");
    by_cpu[row[0]].push_back(caller_of(row, by_cpu[row[0]].size()));
  }
  for (const auto& [cpu, functions] : by_cpu) {
    for (size_t first = 0; first < functions.size(); first += in_one_file) {
      const auto some = std::span(functions).subspan(first, std::min(in_one_file, functions.size() - first));
      ir::Module module = ir::parse_module(fmt::format("{}", fmt::join(some, "")));
      ir::redeclare_intrinsics(module);
      Configuration configuration{default_triple(cpu.starts_with("neoverse") ? Arch::aarch64 : Arch::x86), cpu};
      if (cpu == "neoverse-n2") configuration.set_vscale(2);
      write_file(scratch / "all" / fmt::format("{}-{}.ll", cpu, first), as_lit_test({ir::Code(module), configuration}));
    }
  }
  const Invocation answer = convfuzz({"check", "--json", "--run", "--llvm=19", scratch / "all"});
  EXPECT_EQ(answer.code, 0) << answer.log;
  for (const Json results = answer.json()["results"]; const Json& result : results) {
    if (is_beyond_this_host(result)) continue;
    EXPECT_TRUE(result["verdict"] == "ok" && result["share_run"] == 1)
        << result << read_file(result["file"].get<std::string>());
  }
}

}  // namespace
}  // namespace convfuzz::test
