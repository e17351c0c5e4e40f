#include "kernel/ordinary.hpp"

#include <bit>

#include "targets/features.hpp"

namespace convfuzz {
namespace {

bool is_odd(ir::Type type) {
  const auto bits = static_cast<unsigned>(type.bits), lanes = static_cast<unsigned>(type.lanes);
  if (type.is_vector() && (lanes < 2 || !std::has_single_bit(lanes))) return true;
  if (type.is_integer()) return bits != 1 && (bits < 8 || bits > 128 || !std::has_single_bit(bits));
  return type.kind == ir::Type::Kind::verbatim || std::ranges::any_of(type.members(), is_odd);
}

/// Whether every front end writes that operand so when it has no use for it, or for some lanes of a shuffle.
bool is_placeholder(const ir::Instruction& step, size_t operand) {
  using enum ir::Op;
  const ir::Op op = step.op;
  if (!step.operands[operand].is_undefined()) return op == shufflevector && operand == 2;
  return op == shufflevector ? operand > 0
         : operand == 0      ? op == insertelement || op == insertvalue
                             : op == masked_load || op == masked_gather;
}

bool has_undef(const ir::Value& value) {
  bool found = value.kind == ir::Value::Kind::undef;
  if (value.kind == ir::Value::Kind::list)
    value.for_each_part([&](const ir::Value& part) { found = found || part.kind == ir::Value::Kind::undef; });
  return found;
}

}  // namespace

bool is_ordinary(const ir::Instruction& step) {
  for (size_t index = 0; index < step.operands.size(); ++index) {
    const ir::Value& operand = step.operands[index];
    if (is_odd(operand.type) || (has_undef(operand) && !is_placeholder(step, index))) return false;
  }
  return step.op != ir::Op::vector_compress && !is_odd(step.type);
}

bool is_ordinary(const ir::Module& module) {
  return std::ranges::all_of(module.functions, [](const ir::Function& function) {
    return function.is_harness() || std::ranges::all_of(function.blocks, [](const ir::Block& block) {
             return std::ranges::all_of(block.instructions,
                                        [](const ir::Instruction& step) { return is_ordinary(step); });
           });
  });
}

bool is_ordinary(const Configuration& configuration) {
  const auto is_level = [](const std::string& flag) { return flag.size() == 3 && flag.starts_with("-O"); };
  return configuration.features.empty() && configuration.flags.empty() && !has_foreign_cpu(configuration) &&
         std::ranges::all_of(configuration.opt, is_level);
}

bool is_ordinary(const Kernel& kernel) {
  return is_ordinary(kernel.configuration) && is_ordinary(ir::parse_module(kernel.ir.text()));
}

}  // namespace convfuzz
