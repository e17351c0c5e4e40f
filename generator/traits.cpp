#include "generator/traits.hpp"

#include <bit>

#include "generator/cases/generator.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

enum LaneClass { kScalar, kOneLane, kPowerOfTwo, kOddLanes };

LaneClass lane_class(ir::Type type) {
  if (type.lanes < 2) return type.lanes == 0 ? kScalar : kOneLane;
  return std::has_single_bit(static_cast<unsigned>(type.lanes)) ? kPowerOfTwo : kOddLanes;
}

uint64_t type_class(ir::Type type) {
  return ((static_cast<uint64_t>(type.kind) * 256 + type.bits) * 4 + lane_class(type)) * 2 + (type.scalable ? 1 : 0);
}

void add_word(Traits& traits, std::string_view word) {
  traits.exact.push_back(std::hash<std::string_view>()(word));
  traits.operations.push_back(traits.exact.back());
}

void sort_uniquely(std::vector<uint32_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

bool Traits::includes(const Traits& other) const {
  return other.exact.empty() ? exact.empty() : std::ranges::includes(exact, other.exact);
}

Traits traits_of(const ir::Module& module) {
  using enum ir::Op;
  Traits traits;
  for (const ir::Function& function : module.functions) {
    if (function.is_harness()) continue;
    if (const ir::Attribute* convention = find(function.result_attributes, ir::Attr::convention))
      add_word(traits, convention->key.text());
    ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
      if (std::ranges::count(instruction.metadata, ir::Annotation::nontemporal, &ir::Attachment::kind) > 0)
        add_word(traits, "nontemporal");
      const ir::Type from = instruction.operands.empty() ? ir::Type::none() : instruction.operands[0].type;
      const bool is_on_address = from.element().kind == ir::Type::Kind::pointer && !is_intrinsic(instruction.op);
      if (is_on_address || has(std::array{store, br, switch_, ret, phi}, instruction.op)) return;
      const uint64_t operation =
          static_cast<uint64_t>(instruction.op) +
          (instruction.op == target_intrinsic ? std::hash<std::string_view>()(ir::operation_name(instruction)) : 0);
      traits.exact.push_back(Random(operation + (type_class(from) << 32 | type_class(instruction.type) << 12)).next());
      traits.operations.push_back(Random(~operation * 2 + (lane_class(instruction.type) == kOddLanes ? 1 : 0)).next());
    });
  }
  sort_uniquely(traits.exact);
  sort_uniquely(traits.operations);
  return traits;
}

Traits traits_of(const std::vector<std::string>& words, const Configuration& configuration) {
  Traits traits;
  const auto add = [&](std::string_view word) { add_word(traits, word); };
  std::ranges::for_each(words, add);
  const auto enabled = enabled_features(configuration), baseline = enabled_features({.triple = configuration.triple});
  for (const Feature& feature : known_features()) {
    if (enabled.contains(feature.name) != baseline.contains(feature.name)) add(feature.name);
  }
  if (configuration.level == 0) add("O0");
  if (!configuration.opt.empty()) add("opt");
  sort_uniquely(traits.exact);
  traits.operations = traits.exact;
  return traits;
}

Traits traits_of(const Kernel& kernel) {
  return kernel.source ? traits_of(traits(*kernel.source), kernel.configuration)
                       : traits_of(ir::parse_module(kernel.ir.text()));
}

}  // namespace convfuzz
