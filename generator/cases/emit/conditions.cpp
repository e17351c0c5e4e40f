#include "generator/cases/emit/conditions.hpp"

#include <bit>

namespace convfuzz::gen {
namespace {

/// Stores a value and reads it back, as training saves an activation's mask for the backward pass.
Value through_memory(Context& c, const Value& value, int cost) {
  const Value pointer = c.bitcast(c.mask_memory().start(), Type::pointer_to(value.type));
  c.effect({.op = Op::store, .operands = {value, pointer}, .flags = ir::kVolatile, .alignment = 1}, cost);
  return c.fresh({.op = Op::load, .type = value.type, .operands = {pointer}, .flags = ir::kVolatile, .alignment = 1},
                 cost);
}

Value as_word(Context& c, const Value& flags) {
  const auto bits = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(flags.type.lanes, 8))));
  return c.resize(c.bitcast(flags, Type::integer(flags.type.lanes)), Type::integer(bits), false);
}

Value reduced(Context& c, Op reduction, const Value& vector) {
  return c.call(reduction, vector.type.element(), {vector});
}

/// Counts the set flags in two ways. The counts are equal, and if they were not, every flag would flip.
Value counted(Context& c, const Value& flags) {
  const Value bits = c.apply(Op::ctpop, {as_word(c, flags)});
  const Value sum = reduced(c, Op::reduce_add, c.resize(flags, bits.type, true));
  const Value differ = c.apply(Predicate::ne, {c.apply(Op::add, {bits, sum}), c.number(bits.type, 0)});
  return c.apply(Op::xor_, {flags, c.splat(differ, flags.type)});
}

}  // namespace

Value routed_condition(Context& c, const Value& flags) {
  using enum Schedule::Conditions;
  const Schedule::Conditions way = c.schedule.conditions;
  const Type type = flags.type;
  if (way == direct || !type.is_vector() || !flags.constant.empty()) return flags;
  // A kernel asks whether any lane, or every lane, needs a step, so that it can skip the step.
  if (way == any) return c.apply(Op::select, {reduced(c, Op::reduce_or, flags), flags, c.number(type, 0)});
  if (way == all) return c.apply(Op::select, {reduced(c, Op::reduce_and, flags), c.number(type, 1), flags});
  if (type.scalable || type.lanes > 64) return flags;
  if (way == count) return counted(c, flags);
  if (way == saved_flags) return through_memory(c, flags, type.lanes);
  const Value word = through_memory(c, as_word(c, flags), type.lanes);
  return c.bitcast(c.resize(word, Type::integer(type.lanes), false), type);
}

}  // namespace convfuzz::gen
