#include "ir/edit/portable.hpp"

#include "ir/edit/edit.hpp"

namespace convfuzz::ir {
namespace {

Value old_constant(const Value& constant) {
  Value old = constant;
  if (constant.kind == Value::Kind::poison) old.kind = Value::Kind::undef;
  if (constant.kind != Value::Kind::splat) return old;
  const Type type = constant.type;
  if (auto lanes = constant.lanes()) {
    old = Value::list(type, std::move(*lanes));
  } else {
    const Value first =
        Value::expression({{},
                           Op::insertelement,
                           type,
                           {Value::undef(type), constant.contents->items.front(), Value::zero(Type::integer(32))}});
    old = Value::expression(
        {{}, Op::shufflevector, type, {first, Value::undef(type), Value::zero(type.with_element(Type::integer(32)))}});
  }
  old.attributes = constant.attributes;
  return old;
}

void drop_new(Attributes& attributes) {
  std::erase_if(attributes, [](const Attribute& attribute) { return attribute.is_new; });
}

Flags new_flags(Op op) {
  if (is_cast(op) || op == Op::select || op == Op::phi) return ~Flags{0};
  return op == Op::getelementptr ? ~Flags{kInBounds} : kDisjoint | kSameSign;
}

/// From LLVM 22 the alignment of a masked access is an attribute of its pointer, and not an argument.
void pass_alignment_as_argument(Instruction& call) {
  if (call.op < Op::masked_load || call.op > Op::masked_scatter || call.operands.size() != 3) return;
  const auto pointer = call.operands.begin() + (call.type.is_void() ? 1 : 0);
  const size_t alignment = std::max<size_t>(stated_alignment(pointer->attributes), 1);
  pointer->attributes.clear();
  call.operands.insert(pointer + 1, Value::number(Type::integer(32), alignment));
}

}  // namespace

void use_old_constants(Module& module) {
  for_each_instruction(module, [](Instruction& instruction) {
    for (Value& operand : instruction.operands) operand = operand.transformed(old_constant);
  });
  for (Variable& variable : module.variables) variable.initial = variable.initial.transformed(old_constant);
}

void drop_new_flags(Module& module) {
  for (Function& function : module.functions) {
    drop_new(function.result_attributes);
    drop_new(function.attributes);
    for (Value& parameter : function.parameters) drop_new(parameter.attributes);
  }
  for_each_instruction(module, [](Instruction& instruction) {
    instruction.flags &= ~new_flags(instruction.op);
    drop_new(instruction.result_attributes);
    drop_new(instruction.attributes);
    for (Value& operand : instruction.operands) drop_new(operand.attributes);
  });
}

void use_old_intrinsics(Module& module) {
  for_each_instruction(module, [](Instruction& call) {
    if (!is_intrinsic(call.op) || call.verbatim) return;
    pass_alignment_as_argument(call);
    if ((call.op == Op::lifetime_start || call.op == Op::lifetime_end) && call.operands.size() == 1)
      call.operands.insert(call.operands.begin(), Value::number(Type::integer(64), ~Bits{0}));
    rename_intrinsic(call, true);
  });
  redeclare_intrinsics(module);
}

}  // namespace convfuzz::ir
