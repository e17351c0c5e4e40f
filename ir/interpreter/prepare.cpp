// Turns instructions into steps.
#include "ir/interpreter/machine.hpp"
#include "ir/interpreter/partial_sums.hpp"
#include "ir/interpreter/reserved.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

Handler choose_handler(Step& step, const Environment& environment) {
  const Op op = step.op;
  if (op == Op::phi || op == Op::br || op == Op::switch_ || op == Op::ret) return nullptr;
  if (step.special) return prepare_special(step);
  if (op == Op::call || op == Op::invoke) return [](const Inputs& in) { return in.machine.call_from(in); };
  if (const Handler handler = find_instruction(op)) return handler;
  if (step.result->wide() || std::ranges::any_of(step.shapes, &Shape::wide)) return apply_wide;
  if (op == Op::target_intrinsic) {
    if (const Handler handler = find_target_intrinsic(operation_name(*step.source))) return handler;
    if (environment.processor) return ask_processor;
  }
  for (const auto find : {find_intrinsic, find_memory_intrinsic, find_math_intrinsic}) {
    if (const Handler handler = find(op)) return handler;
  }
  step.arithmetic = find_arithmetic(step.source->operation());
  if (step.arithmetic == nullptr || static_cast<size_t>(step.arithmetic->operands) != step.slots.size())
    unsupported(step.name());
  return apply_lanewise;
}

bool involves_floats(const Instruction& instruction) {
  const bool moves = instruction.op == Op::select || instruction.op == Op::phi || instruction.op == Op::call;
  return instruction.type.is_float() ||
         (!moves && std::ranges::any_of(instruction.operands, &Type::is_float, &Value::type));
}

/// Whether it is of the kind that a vectorizer makes reductions and inductions of. To it, quotients are products.
bool is_sum_or_product(Op op) {
  return op == Op::fadd || op == Op::fsub || op == Op::fmul || op == Op::fdiv || op == Op::fmuladd || op == Op::fma;
}

/// For the sum of a phi that it feeds and a value from outside its block: which operand is that value.
std::optional<size_t> stride_operand(const Instruction& sum, const Block& block, const Function& function) {
  std::optional<size_t> found;
  for_each_instruction(function, [&](const Instruction& merge) {
    for (size_t index = 0; merge.is(Op::phi) && index < 2; ++index) {
      const Value& other = sum.operands[1 - index];
      if (sum.operands[index].name == merge.name && has(merge.operands, sum.result()) &&
          (!other.is_local() || std::ranges::count(block.instructions, other.name, &Instruction::name) == 0))
        found = 1 - index;
    }
  });
  return found;
}

/// A `speculatable` function may be called where the program does not call it, so no run can check that promise.
bool is_safe_anywhere(const Function& function) {
  bool safe = function.blocks.size() <= 1;
  for_each_instruction(function, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    const bool computes = op <= Op::freeze || (op >= Op::getelementptr && op <= Op::insertvalue) ||
                          (op >= Op::smin && op <= Op::reduce_fmaximum);
    safe = safe && ((computes && !divides_integers(op)) || op == Op::ret || is_debug_info(op));
  });
  return safe;
}

}  // namespace

void Machine::prepare_call(Step& step, const Routine& routine) {
  const Instruction& call = *step.source;
  if (call.callee.is_local()) {
    step.slots.push_back(routine.slots.at(call.callee));
    step.shapes.push_back(&shapes[Type::opaque_pointer()]);
  } else if (!is_intrinsic(call.op) && !step.special) {
    const auto found = functions_.find(call.callee);
    if (found == functions_.end()) unsupported("the function " + step.name());
    step.callee = found->second;
  }
  const bool is_library = step.callee != nullptr && !step.callee->is_defined();
  if (is_library && find_library_function(call.callee) == nullptr) unsupported("the function " + step.name());
  if (is_library) check_allocator(call.callee, call.attributes);
  // LLVM makes intrinsics with `nsz` of these.
  if (is_library && environment_.optimized &&
      (call.callee.text().starts_with("@fmin") || call.callee.text().starts_with("@fmax")))
    step.flags |= kNoSignedZeros;
  step.contract =
      read_contract(call.result_attributes, call.arguments(), call.attributes, shapes, vscale(), is_library);
  if (step.contract.speculatable && !is_intrinsic(call.op) &&
      (step.callee == nullptr || find(step.callee->attributes, Attr::speculatable) == nullptr))
    unsupported("the attribute speculatable on a call");
  if (!is_intrinsic(call.op)) return;
  if (call.op < Op::masked_load || call.op > Op::compressstore) return;
  // Only the active lanes of a masked access need its alignment.
  for (Promise& promise : step.contract.arguments)
    step.alignment = std::max(step.alignment, std::exchange(promise.alignment, 0));
}

Step Machine::prepare(const Instruction& written, Routine& routine) {
  Step step{&written, written.op};
  if (written.verbatim) {
    std::optional<Special> special = read_special(written);
    if (!special) unsupported("the instruction " + written.text().substr(0, 80));
    step.special = std::make_shared<const Special>(std::move(*special));
    step.source = &step.special->plain;
  }
  const Instruction& instruction = *step.source;
  step.caller = routine.function;
  step.annotations = read_annotations(instruction.metadata, nodes, aliasing);
  step.flags = instruction.flags | (step.annotations.approximate ? kApproximate | kReciprocal : 0);
  if (involves_floats(instruction)) step.flags |= routine.contract.flags | environment_.flags;
  if (routine.function != nullptr && is_sum_or_product(step.op) && survey_.reordered.contains(routine.function->name))
    step.flags |= kReassociate;
  step.alignment = instruction.alignment;
  step.result = &shapes[instruction.type];
  if (!is_call(step.op) && instruction.subject != Type::unknown()) step.subject = &shapes[instruction.subject];
  for (const Value& operand : instruction.operands) {
    if (operand.is_label()) {
      step.targets.push_back(routine.slots.at(operand.name));
    } else if (operand.type != Type::metadata()) {
      step.shapes.push_back(&shapes[operand.type]);
      step.slots.push_back(operand.is_local() ? routine.slots.at(operand.name) : routine.registers.size());
      if (!operand.is_local()) routine.registers.push_back(constant(operand));
    }
  }
  if (is_call(step.op)) prepare_call(step, routine);
  step.handler = choose_handler(step, environment_);
  return step;
}

Routine& Machine::prepare(const Function& function) {
  if (const auto found = routines_.find(&function); found != routines_.end()) return found->second;
  Routine routine{&function, read_contract(function.result_attributes, function.parameters, function.attributes, shapes,
                                           vscale(), !function.is_defined())};
  if (function.is_defined() && is_known_to_llvm(function.name))
    unsupported("a definition of " + std::string(function.name.text()));
  if (!function.is_defined() && find_library_function(function.name) != nullptr) {
    check_prototype(function);
    check_allocator(function.name, function.attributes);
  }
  if (routine.contract.speculatable &&
      !(function.is_defined() ? is_safe_anywhere(function) : find_math_function(function.name) != nullptr))
    unsupported("the attribute speculatable on what may be undefined");
  if (survey_.flushing.contains(function.name)) routine.contract.flags |= kFlushesSubnormals;
  routine.parallel_loops = ParallelLoop::of(function, nodes);
  const Names marked = allocas_with_lifetimes(function);
  read_annotations(function.metadata, nodes, aliasing);

  // Labels come first, so that the slot of each is the index of its block.
  const auto add_slot = [&](Name name) { routine.slots.emplace(name, routine.slots.size()); };
  for (const Block& block : function.blocks) add_slot(block.label);
  for (const Value& parameter : function.parameters) {
    add_slot(parameter.name);
    routine.parameters.push_back(&shapes[parameter.type]);
  }
  Names fed_to_phis;
  for_each_instruction(function, [&](const Instruction& instruction) {
    add_slot(instruction.name);
    if (instruction.is(Op::phi)) for_each_use(instruction, [&](Name name) { fed_to_phis.insert(name); });
  });
  routine.registers.resize(routine.slots.size());
  std::optional<Names> used_apart;

  for (const Block& block : function.blocks) {
    std::vector<Step>& steps = routine.blocks.emplace_back();
    steps.reserve(block.instructions.size());
    for (const Instruction& instruction : block.instructions) {
      if (is_debug_info(instruction.op)) continue;
      try {
        steps.push_back(prepare(instruction, routine));
      } catch (const Stop& stop) {
        steps.push_back({.source = &instruction, .stop = stop.outcome});
      }
      Step& step = steps.back();
      step.slot = routine.slots.at(instruction.name);
      if ((step.op == Op::fadd || step.op == Op::fsub) && (step.flags & kReassociate) != 0 && environment_.optimized &&
          fed_to_phis.contains(instruction.name))
        step.stride = stride_operand(instruction, block, function);
      if (step.op == Op::partial_reduce_add) {
        if (!used_apart) used_apart = used_lane_by_lane(function);
        step.has_open_lanes = used_apart->contains(instruction.name);
      }
      step.starts_dead = marked.contains(instruction.name);
      for (ParallelLoop& loop : routine.parallel_loops) {
        if (loop.covers(routine.blocks.size() - 1, step.annotations.access_groups, nodes))
          step.parallel_loops.push_back(&loop);
      }
    }
  }
  return routines_[&function] = std::move(routine);
}

}  // namespace convfuzz::ir::machine
