// Gives every vector fewer lanes, or replaces an unusual element type, so that one bug ends in one form.
#include <bit>
#include <numeric>
#include <set>

#include "minimizer/passes/retype.hpp"
#include "support/text.hpp"

namespace convfuzz::passes {
namespace {

/// In the order in which they first stand.
std::vector<ir::Type> types_in(const ir::Module& module) {
  std::vector<ir::Type> types;
  std::unordered_set<ir::Type> seen;
  const auto add = [&](ir::Type type) {
    if (seen.insert(type).second) types.push_back(type);
  };
  ir::for_each_instruction(module, [&](const ir::Instruction& instruction) {
    add(instruction.type);
    for (const ir::Value& operand : instruction.operands) add(operand.type);
  });
  return types;
}

/// One lane, and odd counts, meet bugs of their own. A failure that had neither must not drift to those, and an odd
/// count may be rounded up.
std::set<int> simpler_counts(int count) {
  std::set<int> counts;
  for (int power = 2; power < count; power *= 2) counts.insert(power);
  if (!std::has_single_bit(static_cast<unsigned>(count))) counts.insert({3, 5, 6, 12, count / 2, count / 3, count - 1});
  std::erase_if(counts, [&](int smaller) { return smaller < 2 || smaller >= count; });
  if (!std::has_single_bit(static_cast<unsigned>(count)))
    counts.insert(static_cast<int>(std::bit_ceil<unsigned>(count)));
  return counts;
}

}  // namespace

Proposals reduce_lanes(const ir::Module& module) {
  const std::vector<ir::Type> types = types_in(module);
  std::set<int> bases;
  int common = 0;
  for (const ir::Type type : types) {
    if (type.lanes < 2) continue;
    bases.insert(type.lanes);
    common = std::gcd(common, type.lanes);
  }
  if (common > 2) bases = {common};
  Proposals proposals;
  for (const int base : bases) {
    for (const int count : simpler_counts(base)) {
      Retyping change{base, count};
      // An integer with a bit for each lane goes with its mask.
      const ir::Type mask = ir::Type::integer(base);
      if (has(types, mask) && has(types, ir::Type::integer(1).with_lanes(base)) && simpler_element(mask))
        change = {base, count, mask, ir::Type::integer(count)};
      proposals.push_back([&module, change] { return retype(module, change); });
    }
  }
  return proposals;
}

Proposals simplify_elements(const ir::Module& module) {
  std::unordered_set<ir::Type> elements;
  Proposals proposals;
  for (const ir::Type type : types_in(module)) {
    const auto simpler = simpler_element(type);
    if (!simpler || !elements.insert(type.element()).second) continue;
    std::vector<ir::Type> choices{*simpler};
    // An odd width mostly stands between two others, and must stay there.
    const int next = static_cast<int>(std::bit_ceil<unsigned>(type.bits));
    for (const int bits : {next, next / 2}) {
      if (type.is_integer() && next != type.bits && bits >= 8 && bits != simpler->bits)
        choices.push_back(ir::Type::integer(bits));
    }
    for (const ir::Type choice : choices)
      proposals.push_back(
          [&module, change = Retyping{1, 1, type.element(), choice}] { return retype(module, change); });
  }
  return proposals;
}

}  // namespace convfuzz::passes
