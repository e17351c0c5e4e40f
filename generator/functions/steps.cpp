#include "generator/functions/steps.hpp"

#include <bit>

#include "ir/model/arithmetic.hpp"
#include "support/text.hpp"

namespace convfuzz::functions {
namespace {

/// What holds of the operand that a minimum or maximum gives.
std::optional<Predicate> winner_of(Op op) {
  switch (op) {
    case smin: return Predicate::slt;
    case smax: return Predicate::sgt;
    case umin: return Predicate::ult;
    case umax: return Predicate::ugt;
    case minnum:
    case minimum:
    case minimumnum: return Predicate::olt;
    case maxnum:
    case maximum:
    case maximumnum: return Predicate::ogt;
    default: return std::nullopt;
  }
}

size_t lane_alignment(Type type) { return std::min<size_t>(std::bit_floor(bytes_of(type.element())), 8); }

}  // namespace

Value number(Type type, int64_t whole) {
  if (type.is_float()) return Value::number(type, ir::from_double(static_cast<double>(whole), type.element()));
  return Value::number(type, ir::truncate(whole, std::min(type.bits, 64)));
}

size_t bytes_of(Type type) { return static_cast<size_t>(type.bits * std::max(type.lanes, 1) + 7) / 8; }

Value Steps::apply(ir::Operation operation, std::vector<Value> operands, ir::Flags flags) {
  const Type type = is_comparison(operation.op) ? operands[0].type.with_element(kBit) : operands[0].type;
  ir::Instruction step{{}, operation.op, type, std::move(operands), flags, operation.predicate};
  step.flags &= tile::legal_flags(step, dialect.version);
  return add(std::move(step));
}

Value Steps::with(ir::Operation operation, const Value& value, int64_t constant, ir::Flags flags) {
  const bool changes_nothing =
      constant == (operation.op == mul ? 1 : 0) && has(std::array{mul, Op::add, shl, lshr}, operation.op);
  return changes_nothing ? value : apply(operation, {value, number(value.type, constant)}, flags);
}

Value Steps::select(const Value& condition, const Value& a, const Value& b) {
  return add({{}, Op::select, a.type, {condition, a, b}});
}

Value Steps::convert(const Value& value, Type lane, bool with_sign) {
  const Type from = value.type.element();
  if (from == lane) return value;
  if (const std::optional<Type> halfway = tile::stopover(from, lane))
    return convert(convert(value, *halfway, with_sign), lane, with_sign);
  return add({{}, tile::conversion(from, lane, with_sign), value.type.with_element(lane), {value}});
}

Value Steps::extreme(Op op, const Value& a, const Value& b) {
  if (dialect.allows({{}, op, a.type, {a, b}}) && random.percent(chance::kExtremeByIntrinsic)) return apply(op, {a, b});
  return select(apply(winner_of(op).value(), {a, b}), a, b);
}

Value Steps::combine(Op op, const Value& a, const Value& b, ir::Flags flags) {
  if (winner_of(op)) return extreme(op, a, b);
  const Op plain = a.type.is_float() ? fadd : Op::add;
  return apply(dialect.allows({{}, op, a.type, {a, b}}) ? op : plain, {a, b}, flags);
}

Value Steps::element(const Value& pointer, const Value& index) {
  if (index == number(index.type, 0)) return pointer;
  return add({.op = getelementptr,
              .type = pointer.type,
              .operands = {pointer, index},
              .flags = ir::kInBounds,
              .subject = pointer.type.members().front()});
}

Value Steps::as_pointer_to(Type type, const Value& pointer) {
  const Type wanted = Type::pointer_to(type);
  return pointer.type == wanted ? pointer : add({{}, bitcast, wanted, {pointer}});
}

Value Steps::load(const Value& pointer, size_t alignment) {
  const Type type = pointer.type.members().front();
  return add({.op = Op::load,
              .type = type,
              .operands = {pointer},
              .alignment = alignment > 0 ? alignment : lane_alignment(type)});
}

void Steps::store(const Value& value, const Value& pointer, size_t alignment) {
  add({.op = Op::store,
       .operands = {value, pointer},
       .alignment = alignment > 0 ? alignment : lane_alignment(value.type)});
}

}  // namespace convfuzz::functions
