#include "generator/cases/expression.hpp"

#include <cmath>

namespace convfuzz::gen {
namespace {

Expr add_node(const Expr& like, ir::Instruction node) {
  const Type type = like.program->nodes.emplace_back(std::move(node)).type;
  return {like.program, like.program->nodes.size() - 1, type, like.with_sign};
}

Expr add_leaf(const Expr& like, const ir::Value& value) {
  return add_node(like, {{}, Op::freeze, value.type, {value}});
}

}  // namespace

ir::Value numbered(Type type, size_t number) {
  static thread_local std::vector<ir::Name> names;
  while (names.size() <= number) names.emplace_back("%t" + std::to_string(names.size()));
  return {type, ir::Value::Kind::local, false, names[number], number + 1};
}

void Program::allow_contraction(bool result_is_summed) {
  std::vector<bool> is_summed(nodes.size());
  is_summed[result] = result_is_summed;
  for (size_t i = nodes.size(); i-- > 0;) {
    ir::Instruction& node = nodes[i];
    if (node.op == Op::fmul && is_summed[i]) node.flags |= ir::kContract;
    const bool rounds = node.op >= Op::floor && node.op <= Op::nearbyint;
    const bool passes_on = is_summed[i] && node.type.is_float() && !rounds && node.op != Op::freeze;
    if (!passes_on && node.op != Op::fadd && node.op != Op::fsub) continue;
    for (const ir::Value& operand : node.operands) is_summed[number_of(operand)] = true;
  }
}

std::optional<Bits> Program::evaluate(std::span<const Bits> inputs, bool exact, std::vector<Bits>& values) const {
  values.resize(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const ir::Instruction& node = nodes[i];
    const ir::Value& first = node.operands[0];
    if (node.op == Op::freeze) {
      values[i] = first.kind == ir::Value::Kind::none ? inputs[first.bits] : first.bits;
    } else {
      std::array<Bits, 3> operands{};
      std::ranges::transform(node.operands, operands.begin(),
                             [&](const ir::Value& operand) { return values[number_of(operand)]; });
      const ir::Lane lane = ir::find_arithmetic(node.operation())
                                ->apply(first.type, node.type, std::span(operands).first(node.operands.size()));
      if (!lane.defined) return std::nullopt;
      if (!lane.exact && node.type.is_float() &&
          (exact || node.type.bits == 16 || node.op == Op::fmuladd || (node.flags & ir::kContract) != 0)) {
        return std::nullopt;
      }
      values[i] = lane.bits;
    }
    if (node.type.is_float()) {
      // Some bfloat instructions flush subnormal numbers to zero.
      const double magnitude = std::abs(ir::to_double(values[i], node.type));
      if (!std::isfinite(magnitude) || (magnitude != 0 && magnitude < 0x1p-100)) return std::nullopt;
    }
  }
  return values[result];
}

Expr Expr::input(Program& program, size_t number, Element element) {
  return add_leaf({.program = &program, .with_sign = is_signed(element)}, {.type = type_of(element), .bits = number});
}

Expr Expr::number(int64_t value) const { return add_leaf(*this, ir::Value::number(type, whole(value, type))); }
Expr Expr::real(double value) const { return add_leaf(*this, ir::Value::number(type, ir::from_double(value, type))); }

Expr Expr::resized(int width) const {
  if (width == bits()) return *this;
  return apply(width < bits() ? Op::trunc : with_sign ? Op::sext : Op::zext, {*this}, Type::integer(width));
}

Expr Expr::to_float(Type target) const {
  if (type == target) return *this;
  if (!is_float()) return apply(with_sign ? Op::sitofp : Op::uitofp, {*this}, target).as(true);
  if (bits() == target.bits) return to_float(Type::f32()).to_float(target);
  return apply(bits() < target.bits ? Op::fpext : Op::fptrunc, {*this}, target);
}

Expr apply(Operation operation, std::initializer_list<Expr> operands, std::optional<Type> to) {
  const Expr& data = operands.begin()[operation.op == Op::select ? 1 : 0];
  ir::Instruction node{.op = operation.op,
                       .type = to.value_or(ir::is_comparison(operation.op) ? Type::integer(1) : data.type),
                       .predicate = operation.predicate};
  node.operands.reserve(operands.size());
  for (const Expr& operand : operands) node.operands.push_back(numbered(operand.type, operand.node));
  return add_node(data, std::move(node));
}

Expr apply_by_type(std::array<Operation, 3> choices, std::initializer_list<Expr> operands) {
  const Expr& first = *operands.begin();
  return apply(choices[first.is_float() ? 2 : first.with_sign ? 0 : 1], operands);
}

Expr operator>>(Expr a, int count) {
  return count % a.bits() == 0 ? a : apply(a.with_sign ? Op::ashr : Op::lshr, {a, a.number(count % a.bits())});
}

Expr operator<<(Expr a, int count) {
  return count % a.bits() == 0 ? a : apply(Op::shl, {a, a.number(count % a.bits())});
}

Expr minimum(Expr a, Expr b, int form) {
  if (form % 3 == 1) return apply_by_type({Op::smin, Op::umin, Op::minnum}, {a, b});
  if (form % 3 == 2) return a.is_float() ? apply(Op::minimum, {a, b}) : select(a > b, b, a);
  return select(a < b, a, b);
}

Expr maximum(Expr a, Expr b, int form) {
  if (form % 3 == 1) return apply_by_type({Op::smax, Op::umax, Op::maxnum}, {a, b});
  if (form % 3 == 2) return a.is_float() ? apply(Op::maximum, {a, b}) : select(a < b, b, a);
  return select(a > b, a, b);
}

}  // namespace convfuzz::gen
