#include "toolchains/run/instruction_sets.hpp"

#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

bool is_in_tables(const Configuration& target) {
  const auto is_listed = [](const std::string& entry) {
    return entry.starts_with('+') && std::ranges::count(known_features(), entry.substr(1), &Feature::name) > 0;
  };
  // What turning one feature off takes with it differs between versions. A triple may imply features, as "x86_64h"
  // does.
  return !target.opt_target && target.triple.starts_with(std::string(architecture(target.arch()).gnu_name) + "-") &&
         (target.cpu.empty() || find_cpu(target.arch(), target.cpu) != nullptr) &&
         std::ranges::all_of(target.features, is_listed);
}

}  // namespace

std::optional<std::string_view> missing_feature(DecodedFeatures needed, const Kernel& kernel) {
  if (needed.none()) return std::nullopt;
  std::vector<Configuration> targets = kernel.targets();
  targets.push_back(kernel.configuration);
  for (const Configuration& target : targets) {
    const auto enabled = enabled_features(target);
    for (size_t at = 0; at < needed.size(); ++at) {
      // Streaming mode has SVE's instructions without SVE.
      if (enabled.contains(kDecodedFeatures.at(at)) || enabled.contains("sme")) needed.reset(at);
    }
  }
  if (needed.none() || !std::ranges::all_of(targets, is_in_tables) || kernel.ir.facts().streaming) return std::nullopt;
  const auto is_in_ir = [&](const char* word) { return contains(kernel.ir.text(), word); };
  if (std::ranges::any_of(std::array{" asm ", " prefix ", " prologue ", " section ", "!func_sanitize", "!kcfi"},
                          is_in_ir))
    return std::nullopt;
  size_t first = 0;
  while (!needed[first]) ++first;
  return kDecodedFeatures.at(first);
}

bool has_foreign_instruction(std::string_view object, const Kernel& kernel) {
  // A CPU with the last of x86's features has them all, so its code need not be read.
  return !kernel.has_feature("avx512f") && missing_feature(read_features(object), kernel);
}

}  // namespace convfuzz
