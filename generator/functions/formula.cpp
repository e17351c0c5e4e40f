#include "generator/functions/formula.hpp"

#include "ir/edit/edit.hpp"
#include "support/text.hpp"

namespace convfuzz::functions {

Formula Formula::draw(const Dialect& dialect, Dice random, Type first, int rows) {
  Dialect scalar = dialect;
  scalar.is_scalar = true;
  tile::TileBuilder builder(scalar, random);
  Value value = builder.load(first, builder.place(first));
  for (; rows > 0; --rows) value = grow(builder, random.percent(chance::kFormulaBranches) ? builder.earlier() : value);
  builder.store(value, Value::zero(kOffset));
  Formula formula{builder.finish().steps, value};
  std::erase_if(formula.steps, [](const ir::Instruction& step) { return step.op == Op::store; });
  if (!random.percent(chance::kFormulaWithFlags)) return formula;
  for (ir::Instruction& step : formula.steps) {
    if (step.type.is_integer() && random.coin()) step.flags = tile::draw_flags(step, dialect.version, random);
  }
  return formula;
}

Formula Formula::in_lanes(int lanes) const {
  const auto widened = [&](Type type) {
    return type.transformed([&](Type part) { return part.is_numeric() ? part.with_lanes(lanes) : part; });
  };
  const auto widen = [&](Value& value) {
    const Type type = widened(value.type);
    value = value.is_local() ? Value::local(type, value.name) : Value::list(type, std::vector(lanes, value));
  };
  Formula wide = *this;
  widen(wide.result);
  for (ir::Instruction& step : wide.steps) {
    step.type = widened(step.type);
    for (size_t index = 0; index < step.operands.size(); ++index) {
      if (!tile::is_immediate(step, index)) widen(step.operands[index]);
    }
  }
  return wide;
}

Value Formula::write(Steps& into, const Leaves& leaf, std::vector<Value>* made) const {
  ir::Replacements written;
  const auto now = [&](const Value& old) { return old.is_local() ? written.at(old.name) : old; };
  size_t leaves = 0;
  for (ir::Instruction step : steps) {
    const ir::Name old = step.name;
    if (step.op == Op::load) {
      written[old] = leaf(leaves++, step.type);
      continue;
    }
    std::ranges::transform(step.operands, step.operands.begin(), now);
    const bool does_nothing = step.op == bitcast && step.operands[0].type == step.type;
    const Value value = does_nothing ? step.operands[0] : into.add(std::move(step));
    if (made != nullptr && value.type.is_numeric()) made->push_back(value);
    written[old] = value;
  }
  return now(result);
}

Type draw_element(const Dialect& dialect, Dice random) {
  if (dialect.short_float && random.coin()) return *dialect.short_float;
  if (random.percent(chance::kFloatElement)) return random.pick({Type::f32(), Type::f32(), Type::f64()});
  return Type::integer(random.pick({8, 8, 8, 16, 16, 32, 32, 32, 32, 64, 64}));
}

void change_step(ir::Instruction& step, const Dialect& dialect, Dice random) {
  ir::Instruction changed = step;
  tile::TileBuilder builder(dialect, random);
  tile::vary(builder, changed);
  if (changed.op != step.op) changed = {step.name, changed.op, step.type, changed.operands, step.flags};
  changed.flags &= tile::legal_flags(changed, dialect.version);
  if (dialect.allows(changed)) step = std::move(changed);
}

bool swap_operands(ir::Instruction& step) {
  const size_t first = step.op == Op::select ? 1 : 0;
  const bool has_pair = is_binary(step.op) || is_comparison(step.op) || step.op == Op::select ||
                        has(tile::kIntegerPairs, step.op) || has(tile::kFloatPairs, step.op);
  if (has_pair) std::swap(step.operands[first], step.operands[first + 1]);
  return has_pair;
}

}  // namespace convfuzz::functions
