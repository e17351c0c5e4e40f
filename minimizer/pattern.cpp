// One missing case in a back end gives a different message for each type and each neighbouring operation. What its
// reproducers share is the unusual operation, type and target that none of them could lose.
#include "minimizer/pattern.hpp"

#include <fmt/format.h>

#include <bit>
#include <boost/algorithm/string/erase.hpp>

#include "ir/module.hpp"
#include "ir/type.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

/// Which of these a reproducer keeps depends on its vector's width, and not on its bug.
constexpr std::array kWidthFeatures{"+sse3", "+ssse3",   "+sse4.1",   "+sse4.2",   "+avx",
                                    "+avx2", "+avx512f", "+avx512vl", "+avx512bw", "+avx512dq"};

bool is_power_of_two(int number) { return std::has_single_bit(static_cast<unsigned>(number)); }

std::vector<ir::Type> types_of(std::string_view module) {
  std::vector<ir::Type> types;
  const auto note = [&](const std::string& text) {
    if (const auto type = ir::parse_type(text)) types.push_back(*type);
  };
  for (const ir::Function& function : ir::parse_module(module).functions) {
    if (function.is_harness()) continue;
    ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
      note(instruction.type);
      for (const ir::Operand& operand : instruction.operands) note(operand.type);
    });
  }
  return types;
}

bool has_odd_width(ir::Type type) { return type.bits != 1 && (type.bits < 8 || !is_power_of_two(type.bits)); }
bool is_bfloat(ir::Type type) { return type.kind == ir::Type::Kind::bfloat; }

/// A kind of type on which next to no operation works, so that the operation says nothing. Empty when there is none.
std::string unsupported_type(const std::vector<ir::Type>& types, const Cause& cause, int major) {
  const auto any_scalable = [&](auto is) {
    return std::ranges::any_of(types, [&](ir::Type type) { return type.scalable && is(type); });
  };
  const auto has_odd_lanes = [](ir::Type type) { return type.is_vector() && !is_power_of_two(type.lanes); };
  if (contains(cause.setting, "-O0") && cause.signature == "endless") {
    if (std::ranges::any_of(types, has_odd_width)) return "an odd width in GlobalISel's legalizer";
    if (std::ranges::any_of(types, has_odd_lanes)) return "odd lanes in GlobalISel's legalizer";
  }
  if (major < (cause.arch == Arch::x86 ? 16 : 19) && std::ranges::any_of(types, is_bfloat)) return "early bfloat";
  if (contains(cause.setting, "+sve") && contains(cause.setting, "-neon") && !cause.is_wrong())
    return "SVE without NEON";
  if (contains(cause.setting, "-fp") && std::ranges::any_of(types, &ir::Type::is_float))
    return "floats without registers";
  // A feature makes vectors of bfloat legal, and the instructions for most operations are then missing.
  if (cause.signature.starts_with("fatal") && std::ranges::any_of(types, is_bfloat) &&
      cause.setting != name(cause.arch))
    return "bfloat with " + boost::erase_first_copy(cause.setting, "+bf16 ");
  if (cause.is_wrong()) return "";
  if (any_scalable(has_odd_width)) return "scalable, of an odd width";
  if (any_scalable(has_odd_lanes)) return "scalable, with odd lanes";
  return any_scalable([](ir::Type type) { return type.lanes == 1; }) ? "scalable, with one lane" : "";
}

/// A kind of mask that goes wrong whatever uses it. Empty when there is none.
std::string_view fragile_mask(const std::vector<ir::Type>& types, const Cause& cause) {
  if (std::ranges::none_of(types, [](ir::Type type) { return type.is_vector() && type.bits == 1; })) return "";
  if (std::ranges::any_of(types, [](ir::Type type) { return !type.is_vector() && has_odd_width(type); }))
    return "a mask as an integer of odd width";
  return cause.is_wrong() && contains(cause.setting, "-neon") ? "a mask without NEON" : "";
}

std::string_view unusual_element(const std::vector<ir::Type>& types) {
  if (std::ranges::any_of(types, is_bfloat)) return "bfloat";
  if (std::ranges::any_of(types, &ir::Type::is_float)) return "float";
  return std::ranges::any_of(types, has_odd_width) ? "odd width" : "integer";
}

}  // namespace

std::string setting_of(const Subject& reproducer) {
  const Configuration& configuration = reproducer.configuration;
  std::set<std::string> words{name(configuration.arch())};
  if (configuration.arch() == Arch::aarch64) {
    // Streaming mode denies a function NEON and most other features, whatever the CPU has.
    if (contains(reproducer.ir, "aarch64_pstate_sm")) return "-neon aarch64";
    if (!has_feature(configuration, "neon")) words.insert("-neon");
    if (!has_feature(configuration, "fp-armv8")) words.insert("-fp");
    if (has_feature(configuration, "sve")) words.insert("+sve");
    if (contains(reproducer.ir, "vscale_range") && !contains(reproducer.ir, "<vscale")) words.insert("fixed-length");
    if (configuration.level == 0) words.insert("-O0");  // Which selects instructions with GlobalISel.
  }
  for (const std::string& feature : configuration.features) {
    if (feature.starts_with('+') && !feature.starts_with("+sve") && !has(kWidthFeatures, feature))
      words.insert(feature);
  }
  if (!configuration.opt.empty()) words.insert("opt");
  words.insert(configuration.flags.begin(), configuration.flags.end());
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<std::string> patterns_of(const Subject& reproducer, const Cause& cause, std::vector<std::string> operations,
                                     int major) {
  std::vector<std::string> patterns;
  const auto add = [&](std::string_view where, std::string_view what) {
    patterns.push_back(fmt::format("LLVM {}, {}: {}", major, where, what));
  };
  const std::vector<ir::Type> types = types_of(reproducer.ir);
  std::string kind(fragile_mask(types, cause));
  if (kind.empty()) kind = unsupported_type(types, cause, major);
  if (!kind.empty()) add(name(cause.arch), kind);

  const bool stands_out = !std::ranges::all_of(operations, Cause::is_everyday);
  if (stands_out) std::erase_if(operations, Cause::is_everyday);
  const std::string what = fmt::format("{}", fmt::join(operations, " "));
  if (kind.empty() && (stands_out || cause.setting != name(cause.arch))) {
    const bool scalable = std::ranges::any_of(types, &ir::Type::scalable);
    add(cause.setting, fmt::format("{} on {}{}", what, scalable ? "scalable " : "", unusual_element(types)));
  }
  if (!stands_out) return patterns;
  if (cause.signature.starts_with("fatal")) {
    // The same operation with the same message on the other architecture is in the code that they share. So is the
    // type legalizer, whose message says only which way the type had to go.
    add(contains(cause.signature, "Do not know how to") ? "type legalizer" : cause.signature, what);
  } else if (cause.signature.starts_with("crash")) {
    add(cause.setting + ", crash", what);  // Where a bad pointer leads changes with the type.
  } else if (what.starts_with("llvm.") && has_feature(reproducer.configuration, "sve") && cause.is_wrong()) {
    add("SVE", what);  // Streaming mode and several features lead to one lowering.
  }
  return patterns;
}

}  // namespace convfuzz
