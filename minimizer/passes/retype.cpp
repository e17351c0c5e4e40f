#include "minimizer/passes/retype.hpp"

#include "ir/model/arithmetic.hpp"

namespace convfuzz::passes {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

int new_lanes(int count, const Retyping& change) {
  return count % change.from_lanes == 0 ? count / change.from_lanes * change.to_lanes : count;
}

Type retyped(Type type, const Retyping& change) {
  return type.transformed([&](Type part) {
    part.lanes = new_lanes(part.lanes, change);
    return part.element() == change.from_element ? part.with_element(change.to_element) : part;
  });
}

Value retyped_number(Value number, const Retyping& change) {
  const Type from = number.type, to = number.type = retyped(from, change);
  if (from == to || (number.kind != Value::Kind::number && number.kind != Value::Kind::digits)) return number;
  const ir::Bits bits = number.kind == Value::Kind::number ? ir::to_signed(number.bits, from.bits) : 1;
  return Value::number(to, to.is_float() ? ir::from_double(1, to) : ir::truncate(bits, to.bits));
}

/// One part of an operand, whose own parts have been retyped.
Value retyped_part(const Value& part, const Retyping& change) {
  const Type type = retyped(part.type, change);
  if (part.kind == Value::Kind::expression) {
    ir::Instruction expression = *part.contents->expression;
    expression.type = type;
    expression.subject = retyped(expression.subject, change);
    return Value::expression(std::move(expression));
  }
  auto lanes = part.kind == Value::Kind::numbers || part.kind == Value::Kind::list ? part.lanes() : std::nullopt;
  if (!lanes) return retyped_number(part, change);
  lanes->resize(type.lanes);
  for (Value& lane : *lanes) lane = retyped_number(lane, change);
  return Value::list(type, std::move(*lanes));
}

/// A run of lanes, as in a concatenation or an extraction, stays a run. Other indices wrap within their operand.
void retype_mask(ir::Instruction& shuffle, const Retyping& change) {
  auto mask = shuffle.operands[2].lanes();
  if (!mask || shuffle.operands[2].is_undefined()) return;
  const ir::Bits before = shuffle.operands[0].type.lanes, after = new_lanes(static_cast<int>(before), change),
                 first = mask->front().bits;
  bool is_run = true;
  for (size_t lane = 0; lane < mask->size(); ++lane)
    is_run = is_run && !(*mask)[lane].is_undefined() && (*mask)[lane].bits == first + lane;
  for (Value& lane : *mask) {
    if (lane.is_undefined()) continue;
    lane.bits = is_run ? (first * after / before + lane.bits - first) % (2 * after)
                       : lane.bits / before * after + lane.bits % before % after;
  }
  shuffle.operands[2] = Value::list(shuffle.operands[2].type, std::move(*mask));
}

bool is_valid_cast(const ir::Instruction& cast) {
  const Type from = cast.operands[0].type, to = cast.type;
  if (!from.is_numeric() || !to.is_numeric()) return true;
  switch (cast.op) {
    case Op::bitcast: return int64_t{from.bits} * std::max(from.lanes, 1) == int64_t{to.bits} * std::max(to.lanes, 1);
    case Op::trunc:
    case Op::fptrunc: return from.bits > to.bits;
    case Op::zext:
    case Op::sext:
    case Op::fpext: return from.bits < to.bits;
    default: return true;
  }
}

bool retype_instruction(ir::Instruction& instruction, const Retyping& change) {
  if (instruction.verbatim) return true;
  const ir::Instruction before = instruction;
  if (instruction.op == Op::shufflevector) retype_mask(instruction, change);
  for (Value& operand : instruction.operands) {
    ir::Attributes attributes = std::move(operand.attributes);
    operand = operand.transformed([&](const Value& part) { return retyped_part(part, change); });
    operand.attributes = std::move(attributes);
  }
  instruction.type = retyped(instruction.type, change);
  instruction.subject = retyped(instruction.subject, change);
  if (instruction.op == Op::extractelement || instruction.op == Op::insertelement) {
    Value& index = instruction.operands.back();
    if (index.kind == Value::Kind::number) index.bits %= std::max(instruction.operands[0].type.lanes, 1);
  }
  if (instruction.op >= Op::target_intrinsic) return instruction == before;
  ir::rename_intrinsic(instruction, false);
  return !is_cast(instruction.op) || is_valid_cast(instruction);
}

}  // namespace

std::optional<ir::Module> retype(ir::Module module, const Retyping& change) {
  bool valid = true;
  for (ir::Function& function : module.functions) {
    function.type = retyped(function.type, change);
    for (Value& parameter : function.parameters) parameter.type = retyped(parameter.type, change);
    ir::for_each_instruction(
        function, [&](ir::Instruction& instruction) { valid = valid && retype_instruction(instruction, change); });
  }
  if (!valid) return std::nullopt;
  ir::redeclare_intrinsics(module);
  return module;
}

std::optional<Type> simpler_element(Type type) {
  if (!type.is_numeric() || type.bits == 32) return std::nullopt;
  if (type.is_float()) return Type::f32();
  if (type.bits == 1 || type.bits == 8 || type.bits == 16) return std::nullopt;
  return Type::integer(type.bits < 8 ? 8 : 32);
}

}  // namespace convfuzz::passes
