#include "generator/emit/conditions.hpp"

#include <fmt/format.h>

#include <bit>

namespace convfuzz::gen {
namespace {

/// Stores a value and reads it back, as training saves an activation's mask for the backward pass.
Value through_memory(Context& c, const Value& value, int cost) {
  const std::string type = value.type.text();
  const std::string pointer = c.pure({}, fmt::format("bitcast i8* %{} to {}*", c.mask_memory().name, type)).text;
  c.effect(fmt::format("store volatile {}, {}* {}, align 1", value.typed(), type, pointer), cost);
  return c.fresh(value.type, fmt::format("load volatile {0}, {0}* {1}, align 1", type, pointer), cost);
}

Value as_word(Context& c, const Value& flags) {
  const auto bits = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(flags.type.lanes, 8))));
  return c.resize(c.bitcast(flags, Type::integer(flags.type.lanes)), Type::integer(bits), false);
}

Value reduced(Context& c, const char* operation, const Value& vector) {
  return c.call(vector.type.element(), fmt::format("vector.reduce.{}", operation), vector.type.mangled(), {vector});
}

/// Counts the set flags in two ways. The counts are equal, and if they were not, every flag would flip.
Value counted(Context& c, const Value& flags) {
  const Value bits = c.apply("ctpop", {as_word(c, flags)});
  const Value sum = reduced(c, "add", c.resize(flags, bits.type, true));
  const Value differ = c.apply("icmp ne", {c.apply("add", {bits, sum}), c.number(bits.type, 0)});
  return c.apply("xor", {flags, c.splat(differ, flags.type)});
}

}  // namespace

Value routed_condition(Context& c, const Value& flags) {
  using enum Schedule::Conditions;
  const Schedule::Conditions way = c.schedule.conditions;
  const Type type = flags.type;
  if (way == direct || !type.is_vector() || !flags.constant.empty()) return flags;
  // A kernel asks whether any lane, or every lane, needs a step, so that it can skip the step.
  if (way == any) return c.apply("select", {reduced(c, "or", flags), flags, c.number(type, 0)});
  if (way == all) return c.apply("select", {reduced(c, "and", flags), c.number(type, 1), flags});
  if (type.scalable || type.lanes > 64) return flags;
  if (way == count) return counted(c, flags);
  if (way == saved_flags) return through_memory(c, flags, type.lanes);
  const Value word = through_memory(c, as_word(c, flags), type.lanes);
  return c.bitcast(c.resize(word, Type::integer(type.lanes), false), type);
}

}  // namespace convfuzz::gen
