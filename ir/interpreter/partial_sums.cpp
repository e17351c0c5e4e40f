#include "ir/interpreter/partial_sums.hpp"

namespace convfuzz::ir::machine {
namespace {

enum class Use : uint8_t { hands_on, keeps_total, moves_lanes, computes };

Use use_in(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::reduce_add:
    case Op::store:
    case Op::ret:
    case Op::call: return Use::hands_on;
    case Op::add:
    case Op::sub:
    case Op::phi:
    case Op::freeze:
    case Op::partial_reduce_add: return Use::keeps_total;
    case Op::shufflevector:
    case Op::extractelement:
    case Op::insertelement:
    case Op::vector_extract:
    case Op::vector_insert: return Use::moves_lanes;
    default:
      if (instruction.is(Op::select) && !instruction.operands[0].type.is_vector()) return Use::keeps_total;
      return is_debug_info(instruction.op) ? Use::hands_on : Use::computes;
  }
}

}  // namespace

Names used_lane_by_lane(const Function& function) {
  Names used, moved;
  for_each_instruction(function, [&](const Instruction& instruction) {
    if (use_in(instruction) == Use::moves_lanes) moved.insert(instruction.name);
    if (use_in(instruction) == Use::computes) for_each_use(instruction, [&](Name name) { used.insert(name); });
  });
  const auto sums_across_lanes = [&](const Instruction& sum) {
    return sum.is(Op::add) &&
           std::ranges::any_of(sum.operands, [&](const Value& term) { return moved.contains(term.name); });
  };
  // Backwards through moves, and then through sums.
  for (const Use through : {Use::moves_lanes, Use::keeps_total}) {
    std::unordered_map<Name, const Instruction*> makers;
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (use_in(instruction) == through && !sums_across_lanes(instruction)) makers[instruction.name] = &instruction;
    });
    for (std::vector pending(used.begin(), used.end()); !pending.empty();) {
      const auto maker = makers.find(pending.back());
      pending.pop_back();
      if (maker == makers.end()) continue;
      for_each_use(*maker->second, [&](Name name) {
        if (used.insert(name).second) pending.push_back(name);
      });
    }
  }
  return used;
}

}  // namespace convfuzz::ir::machine
