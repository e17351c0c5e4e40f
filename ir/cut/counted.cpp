#include "ir/cut/counted.hpp"

namespace convfuzz::ir {
namespace {

bool is_computation(const Instruction& instruction) {
  return !is_terminator(instruction.op) && !is_debug_info(instruction.op) && instruction.op != Op::phi;
}

bool works_on_vectors(const Instruction& instruction) {
  return is_computation(instruction) &&
         (instruction.type.is_vector() || std::ranges::any_of(instruction.operands, &Type::is_vector, &Value::type));
}

bool is_arithmetic(const Instruction& instruction) {
  const Op op = instruction.op;
  const bool only_moves = op == Op::alloca || op == Op::getelementptr || op == Op::call || op == Op::load ||
                          op == Op::store || op == Op::bitcast || op == Op::extractvalue || op == Op::insertvalue ||
                          is_pad(op) || (op >= Op::lifetime_start && op <= Op::trap);
  return is_computation(instruction) && !only_moves;
}

}  // namespace

std::function<bool(const Instruction&)> counted_in(const Function& function) {
  for (const auto rule : {works_on_vectors, is_arithmetic}) {
    if (std::ranges::any_of(function.blocks,
                            [&](const Block& block) { return std::ranges::any_of(block.instructions, rule); }))
      return rule;
  }
  return [](const Instruction& instruction) { return instruction.op == Op::store; };
}

}  // namespace convfuzz::ir
