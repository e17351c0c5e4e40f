// Atomics and fences, as one thread sees them, and inline assembly that is empty.
#include <array>

#include "ir/interpreter/machine.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr std::pair<std::string_view, Op> kUpdates[] = {
    {"add", Op::add},
    {"sub", Op::sub},
    {"and", Op::and_},
    {"nand", Op::and_},
    {"or", Op::or_},
    {"xor", Op::xor_},
    {"max", Op::smax},
    {"min", Op::smin},
    {"umax", Op::umax},
    {"umin", Op::umin},
    {"fadd", Op::fadd},
    {"fsub", Op::fsub},
    {"fmax", Op::maxnum},
    {"fmin", Op::minnum},
    {"fmaximum", Op::maximum},
    {"fminimum", Op::minimum},
    {"usub_sat", Op::usub_sat},
};

/// Reads what is about to be replaced. Even an exchange that fails needs memory that may be written.
Lanes load_for_update(const Inputs& in) {
  const Shape& shape = in.shape(1);
  const size_t alignment = in.step.alignment > 0 ? in.step.alignment : shape.bytes;
  if (alignment < shape.bytes) unsupported("an atomic access that is not aligned to its size");
  Lanes old = in.machine.memory.load(in[0].at(0), shape, alignment);
  in.machine.memory.store(in[0][0], shape, old, alignment);
  return old;
}

Lanes run_atomic_update(const Inputs& in) {
  const std::string& name = in.step.special->operation;
  const Shape& shape = in.shape(1);
  const Lanes old = load_for_update(in);
  Lanes updated = in[1];
  if (name != "xchg") {
    const auto* row = std::ranges::find(kUpdates, name, &std::pair<std::string_view, Op>::first);
    if (row == std::end(kUpdates) || shape.wide()) unsupported("this atomicrmw " + name);
    for (size_t lane = 0; lane < updated.size(); ++lane) {
      Cell& cell = updated[lane];
      cell = apply_to_lane(*find_arithmetic(row->second), shape.lane, shape.lane, in.step.flags,
                           std::array{old.at(lane), cell}, in.machine.keeps_history());
      if (name == "nand") cell.bits = truncate(~cell.bits, shape.lane.bits);
    }
  }
  in.machine.memory.store(in[0][0], shape, updated, 1);
  return old;
}

Lanes run_exchange(const Inputs& in) {
  Memory& memory = in.machine.memory;
  Lanes result = load_for_update(in);
  bool equal = true;
  for (size_t limb = 0; limb < result.size(); ++limb) {
    const Cell held = result[limb], expected = in[1].at(limb);
    if (!held.known() || !expected.known()) undefined("a cmpxchg of undefined values");
    const bool are_objects = memory.find(held.bits) != nullptr && memory.find(expected.bits) != nullptr;
    if (in.shape(1).pointer && are_objects && !Memory::same_origin(held.bits, expected.bits))
      unsupported("a cmpxchg of unrelated pointers");
    equal = equal && held.bits == expected.bits;
  }
  // A weak one may fail for no reason. In one run it does so every other time.
  if (equal && !in.step.special->operation.empty() &&
      in.machine.choices.choose(Choices::Subject::weak_exchange, 2) == 1)
    equal = in.step.turns++ % 2 == 1;
  if (equal) memory.store(in[0][0], in.shape(1), in[2], 1);
  result.push_back({equal});
  return result;
}

/// For each output of empty assembly, the operand that it is tied to.
std::vector<size_t> tied_operands(const Special& assembly) {
  const std::vector<Value>& operands = assembly.plain.operands;
  std::vector<size_t> tied, written, read;
  size_t next = 0;
  for (const std::string& constraint : split(assembly.constraints, ",")) {
    if (constraint.starts_with('~')) continue;
    if (constraint.starts_with('=') && !contains(constraint, "*")) {
      tied.push_back(SIZE_MAX);
    } else if (contains(constraint, "*")) {
      if (constraint != "*m" && constraint != "=*m") unsupported("the asm constraint " + constraint);
      (constraint.starts_with('=') ? written : read).push_back(next++);
    } else {
      // Outputs to memory are numbered too.
      if (const auto output = parse_integer(constraint); output && written.empty()) tied.at(*output) = next;
      ++next;
    }
  }
  const auto is_kept = [&](size_t output) {
    return std::ranges::any_of(read, [&](size_t input) { return operands.at(input) == operands.at(output); });
  };
  if (has(tied, SIZE_MAX) || !std::ranges::all_of(written, is_kept)) unsupported("an asm output that no input sets");
  return tied;
}

Lanes run_empty_assembly(const Inputs& in) {
  Lanes result;
  for (const size_t operand : in.step.targets) result.insert(result.end(), in[operand].begin(), in[operand].end());
  return result;
}

}  // namespace

Handler prepare_special(Step& step) {
  const Special& special = *step.special;
  if (step.op == Op::atomicrmw) return run_atomic_update;
  if (step.op == Op::cmpxchg) return run_exchange;
  if (step.op == Op::fence) return [](const Inputs&) { return Lanes(); };
  if (step.op != Op::call) {
    if (step.alignment < (step.op == Op::load ? step.result : step.shapes.at(0))->bytes)
      unsupported("an atomic access that is not aligned to its size");
    return find_instruction(step.op);
  }
  if (!trim(special.operation).empty()) unsupported("inline assembly that is not empty");
  step.targets = tied_operands(special);
  for (size_t output = 0; output < step.targets.size(); ++output) {
    const Shape* shape = step.result->aggregate ? step.result->member(output).shape : step.result;
    if (shape != step.shapes.at(step.targets[output])) unsupported("an asm output of another type than its input");
  }
  return run_empty_assembly;
}

}  // namespace convfuzz::ir::machine
