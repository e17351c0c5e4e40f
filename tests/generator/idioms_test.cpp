#include "generator/cases/emit/idioms.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "generator/cases/generator.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/compile/stock.hpp"

namespace convfuzz {
namespace {

struct Selection {
  std::string reduction;
  std::string cpu;
  std::string types;  ///< Input, weight and accumulator.
  std::string schedule;
  std::string instruction;
};

const Selection kSelections[] = {
    // Patterns.
    {"multiply_add", "core-avx2", "i16 i16 i32", R"("vector": "rc", "lanes": 8, "dot": 2)", "vpmaddwd"},
    {"shuffle", "core-avx2", "i16 i16 i32", R"("vector": "rc", "lanes": 8, "dot": 2)", "vpmaddwd"},
    {"saturating_pairs", "core-avx2", "u8 i8 i16", R"("vector": "rc", "lanes": 16, "dot": 2)", "vpmaddubsw"},
    {"reduce", "cascadelake", "u8 i8 i32", R"("vector": "rc", "lanes": 1, "dot": 16)", "vpdpbusd"},
    {"pairwise", "cortex-a72", "i8 i8 i32", R"("vector": "rc", "lanes": 4, "dot": 2, "product_width": "doubled")",
     "smull"},
    {"reduce", "neoverse-n1", "i8 i8 i32", R"("vector": "rc", "lanes": 1, "dot": 16)", "sdot"},
    {"partial_reduce", "neoverse-n1", "i8 i8 i32", R"("vector": "rc", "lanes": 4, "dot": 4)", "sdot"},
    {"partial_reduce", "neoverse-v1", "u8 i8 i32", R"("vector": "rc", "lanes": 4, "dot": 4)", "usdot"},
    // Intrinsics.
    {"pmaddwd", "x86-64", "u8 i8 i32", R"("vector": "f", "lanes": 4, "dot": 2)", "pmaddwd"},
    {"pmaddubsw", "skylake-avx512", "u8 i8 i32", R"("vector": "f", "lanes": 16, "dot": 4)", "vpmaddubsw"},
    {"vpdpbusd", "alderlake", "u8 i8 i32", R"("vector": "f", "lanes": 8, "dot": 4)", "vpdpbusd"},
    {"vpdpwssd", "cascadelake", "i16 i16 i32", R"("vector": "f", "lanes": 16, "dot": 2, "size": "optsize")",
     "vpdpwssd"},
    {"dpbf16ps", "cooperlake", "bf16 bf16 f32", R"("vector": "f", "lanes": 16, "dot": 2)", "vdpbf16ps"},
    {"smull", "generic", "i8 i8 i32", R"("vector": "f", "lanes": 4, "dot": 2)", "smull"},
    {"umull", "generic", "u8 u8 i32", R"("vector": "f", "lanes": 4, "dot": 2)", "umull"},
    {"sdot", "neoverse-n1", "i8 i8 i32", R"("vector": "f", "lanes": 4, "dot": 4)", "sdot"},
    {"sdot", "neoverse-v1", "i8 i8 i32", R"("vector": "f", "lanes": 4, "dot": 4, "scalable": true)", "sdot\tz"},
    {"udot", "neoverse-n1", "u8 u8 i32", R"("vector": "f", "lanes": 4, "dot": 4)", "udot"},
    {"usdot", "neoverse-v1", "u8 i8 i32", R"("vector": "f", "lanes": 4, "dot": 4)", "usdot"},
    {"smmla", "neoverse-v1", "i8 i8 i32", R"("vector": "f", "lanes": 2, "dot": 8)", "smmla"},
    {"ummla", "neoverse-v1", "u8 u8 i32", R"("vector": "f", "lanes": 2, "dot": 8)", "ummla"},
    {"usmmla", "neoverse-v1", "u8 i8 i32", R"("vector": "f", "lanes": 2, "dot": 8)", "usmmla"},
    {"bfdot", "neoverse-v1", "bf16 bf16 f32", R"("vector": "f", "lanes": 4, "dot": 2)", "bfdot"},
    {"fmlal", "neoverse-v1", "f16 f16 f32", R"("vector": "f", "lanes": 4, "dot": 2)", "fmlal"},
};

Case case_for(const Selection& selection) {
  const std::vector<std::string> types = split(selection.types);
  const bool arm =
      selection.cpu == "generic" || selection.cpu.starts_with("cortex") || selection.cpu.starts_with("neoverse");
  const std::string weights = contains(selection.schedule, "\"rc\"") ? "OHWI" : "HWIO4i";
  return decode(fmt::format(R"({{"format": 1,
      "workload": {{"channels": 64, "filters": 16, "input": "{}", "weight": "{}", "accumulator": "{}",
                    "weight_values": "seven_bit", "weight_layout": "{}"}},
      "schedule": {{"reduction": "{}", {}}}, "configuration": {{"triple": "{}", "cpu": "{}"}}}})",
                            types[0], types[1], types[2], weights, selection.reduction, selection.schedule,
                            default_triple(arm ? Arch::aarch64 : Arch::x86), selection.cpu),
                selection.reduction);
}

TEST(Idioms, EachSelectsItsInstructionOnLlvm22) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Toolchain llvm = test::llvm(22);
  for (const Selection& selection : kSelections) {
    const Case subject = case_for(selection);
    const Outcome outcome = compile_stock(llvm, {kernel_of(subject, false)}, {});
    EXPECT_THAT(outcome.output, testing::HasSubstr("\t" + selection.instruction)) << outcome.log << encode(subject);
  }
}

TEST(Idioms, EachHasASelectionTest) {
  for (const gen::Idiom& idiom : gen::idioms()) {
    EXPECT_NE(std::ranges::find(kSelections, idiom.name, &Selection::reduction), std::end(kSelections)) << idiom.name;
  }
}

TEST(Idioms, PmaddubswIsRefusedWhereItCouldSaturate) {
  Case subject = case_for(*std::ranges::find(kSelections, "pmaddubsw", &Selection::reduction));
  subject.workload.weight_values = Workload::Values::any;
  EXPECT_THAT(refusal(subject).value_or(""), testing::HasSubstr("saturate"));
}

}  // namespace
}  // namespace convfuzz
