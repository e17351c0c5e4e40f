#include "ir/model/instruction.hpp"

#include <algorithm>

namespace convfuzz::ir {
namespace {

Value holding(Type type, Value::Kind kind, Value::Contents contents) {
  return {.type = type, .kind = kind, .contents = std::make_shared<const Value::Contents>(std::move(contents))};
}

}  // namespace

Value Value::zero(Type type) { return {type, type.is_numeric() && !type.is_vector() ? Kind::number : Kind::zero}; }

Value Value::number(Type type, Bits bits) {
  if (type.is_vector()) return numbers(type, std::vector<Bits>(type.lanes, bits));
  return {.type = type, .kind = Kind::number, .bits = bits};
}

Value Value::numbers(Type type, std::vector<Bits> lanes) {
  if (std::ranges::all_of(lanes, [](Bits lane) { return lane == 0; })) return zero(type);
  return holding(type, Kind::numbers, {std::move(lanes)});
}

Value Value::list(Type type, std::vector<Value> items) {
  const auto is_plain = [](const Value& item) { return item.kind == Kind::number; };
  if ((!type.is_vector() && type.kind != Type::Kind::array) || !std::ranges::all_of(items, is_plain))
    return holding(type, Kind::list, {.items = std::move(items)});
  std::vector<Bits> lanes(items.size());
  std::ranges::transform(items, lanes.begin(), &Value::bits);
  return numbers(type, std::move(lanes));
}

Value Value::expression(Instruction instruction) {
  const Type type = instruction.type;
  return holding(type, Kind::expression, {.expression = std::move(instruction)});
}

Value Value::of_text(Type type, Kind kind, std::string text) { return holding(type, kind, {.text = std::move(text)}); }

bool Value::operator==(const Value& other) const {
  return kind == other.kind && name == other.name && bits == other.bits && type == other.type &&
         as_metadata == other.as_metadata && attributes == other.attributes &&
         (contents == other.contents || (contents && other.contents && *contents == *other.contents));
}

std::optional<std::vector<Value>> Value::lanes() const {
  constexpr int most_lanes = 1 << 16;
  if (!type.is_vector() || type.scalable || type.lanes > most_lanes) return std::nullopt;
  const auto count = static_cast<size_t>(type.lanes);
  std::vector<Value> all;
  if (is_undefined()) all.assign(count, {type.element(), kind});
  if (kind == Kind::zero) all.assign(count, zero(type.element()));
  if (kind == Kind::splat) all.assign(count, contents->items.front());
  if (kind == Kind::list) all = contents->items;
  for (size_t lane = 0; kind == Kind::numbers && lane < contents->numbers.size(); ++lane)
    all.push_back(number(type.element(), contents->numbers[lane]));
  return all.size() == count ? std::optional(std::move(all)) : std::nullopt;
}

Value Value::transformed(const std::function<Value(const Value&)>& change) const {
  if (kind != Kind::splat && kind != Kind::list && kind != Kind::expression) return change(*this);
  auto changed = std::make_shared<Contents>(*contents);
  for (Value& part : changed->expression ? changed->expression->operands : changed->items)
    part = part.transformed(change);
  Value whole = *this;
  whole.contents = std::move(changed);
  return change(whole);
}

void Value::for_each_part(const std::function<void(const Value&)>& visit) const {
  visit(*this);
  if (!contents) return;
  for (const Value& part : contents->expression ? contents->expression->operands : contents->items)
    part.for_each_part(visit);
}

Instruction make_store(const Value& value, const Value& address) {
  Instruction store{.op = Op::store, .operands = {value, address}};
  for (Value& operand : store.operands) operand.attributes.clear();
  return store;
}

Instruction make_return(const std::optional<Value>& value) {
  Instruction result{.op = Op::ret};
  if (value) result.operands.emplace_back(*value).attributes.clear();
  return result;
}

Instruction make_intrinsic(Op op, Type type, std::vector<Value> arguments) {
  Instruction call{.op = op, .type = type, .operands = std::move(arguments)};
  rename_intrinsic(call, true);
  return call;
}

}  // namespace convfuzz::ir
