#include "generator/tiles/builder.hpp"

#include <bit>
#include <ranges>

#include "ir/cut/interface.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::tile {
namespace {

ir::Name name_of(size_t step) {
  static thread_local std::vector<ir::Name> names;
  while (names.size() <= step) names.emplace_back("%v" + std::to_string(names.size()));
  return names[step];
}

int bits_of(Type type) { return type.bits * std::max(type.lanes, 1); }
/// Whether a mask may be taken as the bits of an integer.
bool fits_integer(Type mask, Dice random) { return mask.lanes >= 8 || !random.is_ordinary(); }
Type plain_in_memory(Type type) { return type.is_integer() ? ir::storage_type(type) : type; }

}  // namespace

std::optional<size_t> address_operand(Op op) {
  if (op == Op::load || op == Op::masked_load || op == Op::masked_gather || op == Op::expandload) return 0;
  if (op == Op::store || op == Op::masked_store || op == Op::masked_scatter || op == Op::compressstore) return 1;
  return std::nullopt;
}

bool is_immediate(const ir::Instruction& step, size_t operand) {
  const Op op = step.op;
  const bool is_last = operand + 1 == step.operands.size(), is_constant = !step.operands[operand].is_local();
  if (const auto address = address_operand(op))
    return (operand == *address && is_constant) ||
           (operand == *address + 1 && !step.operands[operand].type.is_vector());
  if (op == Op::target_intrinsic || op == Op::extractelement)
    return is_constant && !step.operands[operand].type.is_vector();
  return is_last && is_constant &&
         (ends_in_immediate(op) || op == Op::shufflevector || op == Op::insertelement || op == Op::extractvalue ||
          (op >= Op::cttz_elts && op <= Op::vector_splice));
}

Type accessed_type(const ir::Instruction& step) { return step.type.is_void() ? step.operands[0].type : step.type; }

std::optional<Type> stopover(Type from, Type to) {
  // The helpers for these are not in the C library.
  if (from.is_float() != to.is_float() && std::max(from.bits, to.bits) > 64) return kOffset;
  return from.is_float() && to.is_float() && from.bits == to.bits ? std::optional(Type::f32()) : std::nullopt;
}

Op conversion(Type from, Type to, bool with_sign) {
  if (from.is_float() && to.is_float()) return to.bits < from.bits ? Op::fptrunc : Op::fpext;
  if (from.is_float()) return with_sign ? Op::fptosi : Op::fptoui;
  if (to.is_float()) return with_sign ? Op::sitofp : Op::uitofp;
  return to.bits < from.bits ? Op::trunc : with_sign ? Op::sext : Op::zext;
}

Value TileBuilder::add(ir::Instruction step) {
  if (!dialect.allows(step)) return step.type.is_numeric() ? input(step.type) : Value{step.type};
  step.flags &= legal_flags(step, dialect.version);
  step.name = step.type.is_void() ? ir::Name() : name_of(steps_.size());
  Value result = steps_.emplace_back(std::move(step)).result();
  if (result.type.is_numeric()) values_.push_back(result);
  return result;
}

Value TileBuilder::replay(ir::Instruction step) {
  const ir::Name old = step.name;
  bool is_whole = true;
  for (Value& operand : step.operands) {
    if (operand.kind == Value::Kind::poison) operand.kind = Value::Kind::undef;
    if (operand.kind == Value::Kind::splat && operand.contents->items[0].kind == Value::Kind::number) {
      operand = uniform(operand.type, operand.contents->items[0].bits);
      continue;
    }
    if (!operand.is_local()) continue;
    const auto known = renamed_.find(operand.name);
    if (!operand.type.is_numeric()) {
      is_whole = is_whole && known != renamed_.end() && known->second.is_local();
      if (is_whole) operand = known->second;
      continue;
    }
    if (known == renamed_.end() || !known->second.type.is_numeric()) renamed_[operand.name] = input(operand.type);
    operand = fit(renamed_[operand.name], operand.type);
  }
  const Type type = step.type;
  Value result{type};
  if (!is_whole) {
    if (type.is_numeric()) result = input(type);
  } else if (step.op == Op::bitcast) {
    result = bitcast(step.operands[0], type);
  } else if (is_cast(step.op)) {
    result = convert(step.operands[0], type.element(),
                     step.op == Op::sext || step.op == Op::sitofp || step.op == Op::fptosi, step.flags);
  } else {
    result = add(std::move(step));
  }
  if (old) renamed_[old] = result;
  return result;
}

void TileBuilder::reserve_for(const Tile& tile) {
  for (const ir::Instruction& step : tile.steps) {
    const auto address = address_operand(step.op);
    if (address && step.operands[*address].kind == Value::Kind::number)
      top_ = std::max(top_, step.operands[*address].bits + bytes_of(accessed_type(step)));
  }
}

Tile TileBuilder::finish() {
  ir::Names used;
  Tile tile;
  for (ir::Instruction& step : steps_ | std::views::reverse) {
    if (step.name && !used.contains(step.name)) continue;
    ir::for_each_use(step, [&](ir::Name name) { used.insert(name); });
    tile.steps.push_back(std::move(step));
  }
  std::ranges::reverse(tile.steps);
  return tile;
}

size_t TileBuilder::bytes_of(Type type) const {
  return static_cast<size_t>(bits_of(type) + 7) / 8 * (type.scalable ? dialect.configuration.vscale() : 1);
}

Value TileBuilder::place(Type type) {
  const size_t size = bytes_of(type);
  const size_t alignment =
      std::min<size_t>(random.percent(chance::kAlignedPlace) ? std::bit_ceil(size) : bytes_of(type.element()), 64);
  const size_t offset = (top_ + alignment - 1) / alignment * alignment;
  top_ = offset + size;
  return Value::number(kOffset, offset);
}

Value TileBuilder::load(Type type, const Value& offset, ir::Flags flags) {
  return add({.op = Op::load,
              .type = type,
              .operands = {offset},
              .flags = flags,
              .alignment = random.pick<size_t>({1, 4, 64, 64})});
}

void TileBuilder::store(const Value& value, const Value& offset) {
  add({.op = Op::store, .operands = {value, offset}, .alignment = random.pick<size_t>({1, 4, 64, 64})});
}

Value TileBuilder::input(Type type) {
  // It keeps whatever uses it out of the tile.
  if (!dialect.allows(type)) return Value::undef(type);
  if (type.bits == 1 && type.is_vector() && !type.scalable && type.lanes <= 64 && fits_integer(type, random) &&
      random.percent(chance::kMaskFromBits))
    return bitcast(input(Type::integer(type.lanes)), type);
  if (type.bits == 1 && random.percent(chance::kMaskFromComparison)) {
    const Value compared = input(type.with_element(Type::integer(random.pick({8, 16, 32}))));
    return apply(
        draw_predicate(compared.type, random),
        {compared, random.percent(chance::kMaskFromSignTest) ? Value::zero(compared.type) : input(compared.type)});
  }
  // A volatile load is not folded or narrowed, and so stands for a value in a register.
  const Type held = plain_in_memory(type);
  const Value offset = place(held);
  return convert(load(held, offset, random.percent(chance::kVolatileInput) ? ir::kVolatile : 0U), type.element(),
                 false);
}

void TileBuilder::output(const Value& value) {
  if (!value.type.is_numeric()) return;
  const Type type = value.type;
  // Only the sum of its lanes is defined.
  const auto maker = value.is_local() ? std::ranges::find(steps_, value.name, &ir::Instruction::name) : steps_.end();
  if (maker != steps_.end() && maker->op == Op::partial_reduce_add)
    return output(call(Op::reduce_add, type.element(), {value}));
  if (type.bits == 1 && type.is_vector() && !type.scalable && fits_integer(type, random) &&
      random.percent(chance::kMaskToBits))
    return output(bitcast(value, Type::integer(type.lanes)));
  const Type held = type.bits == 1 ? Type::integer(random.pick({8, 16, 32})) : plain_in_memory(type).element();
  const Value stored = convert(value, held, random.coin());
  store(stored, place(stored.type));
}

Value TileBuilder::uniform(Type type, Bits bits) {
  bits = ir::truncate(bits, std::min(type.bits, 64));
  if (bits == 0) return Value::zero(type);
  if (type.is_integer()) numbers_.push_back(bits);
  return type.scalable ? splat(Value::number(type.element(), bits), type) : Value::number(type, bits);
}

std::optional<Bits> TileBuilder::related_number(Type lane) {
  if (numbers_.empty() || !lane.is_integer() || !random.percent(chance::kRelatedNumber)) return std::nullopt;
  const int bits = std::min(lane.bits, 64);
  const Bits n = random.pick(numbers_), power = Bits{1} << n % bits, all = ir::truncate(~Bits{0}, bits);
  const auto width = static_cast<Bits>(std::bit_width(n));
  return all & random.pick<Bits>({n, n, n, n, n + 1, n - 1, -n, ~n, bits - n, power, power - 1, -power, power / 2,
                                  all >> n % bits, width, width - 1});
}

Value TileBuilder::splat(const Value& scalar, Type shape) {
  if (!shape.is_vector()) return scalar;
  const Type type = shape.with_element(scalar.type);
  const Value first = add({{}, Op::insertelement, type, {Value::undef(type), scalar, word(0)}});
  if (first.is_local()) values_.pop_back();
  return add({{}, Op::shufflevector, type, {first, Value::undef(type), Value::zero(type.with_element(kWord))}});
}

Value TileBuilder::like(const Value& value, int constant_percent) {
  return value.is_local() && random.percent(chance::kOperandMadeAlike) ? make_alike(value, random.pick({1, 1, 2, 3}))
                                                                       : operand(value.type, constant_percent);
}

Value TileBuilder::operand(Type type, int constant_percent) {
  if (random.percent(constant_percent)) return draw_constant(*this, type);
  std::vector<const Value*> same, near;
  for (const Value& value : values_) {
    if (value.type.lanes == type.lanes) (value.type == type ? same : near).push_back(&value);
  }
  if (same.size() > 1 && random.percent(chance::kOperandUsedBefore)) return *random.pick(same);
  if (!near.empty() && random.percent(chance::kOperandFitted)) return fit(Value(*random.pick(near)), type);
  if (!same.empty() && random.percent(chance::kOperandLatest)) return *same.back();
  if (type.is_vector() && random.percent(chance::kOperandSplat)) return splat(input(type.element()), type);
  // Some of its bits or lanes are then known.
  if (size() < 12 && random.percent(chance::kOperandGrown)) {
    const Value start = input(type), grown = grow(*this, start);
    return grown.type == type ? grown : start;
  }
  // An operand is often made as its neighbour was: from narrower lanes.
  if (type.is_integer() && type.bits > 8 && random.percent(chance::kOperandWidened)) {
    const Value narrow = input(type.with_element(Type::integer(std::max(type.bits / random.pick({2, 2, 4}), 8))));
    return convert(narrow, type.element(), random.coin());
  }
  return input(type);
}

Value TileBuilder::earlier() { return values_.empty() ? input(draw_type(dialect, random)) : random.pick(values_); }

Value TileBuilder::with_lanes(const Value& value, Type shape) {
  const Type type = value.type;
  if (type.lanes == shape.lanes && type.scalable == shape.scalable) return value;
  if (!type.is_vector()) return splat(value, shape);
  if (!shape.is_vector())
    return add({{}, Op::extractelement, type.element(), {value, word(random.between(0, type.lanes - 1))}});
  if (type.scalable || shape.scalable) return input(shape.with_element(type));
  const int parts = std::max(type.lanes / shape.lanes, 1);
  return slice(value, random.between(0, parts - 1) * shape.lanes, shape.lanes);
}

Value TileBuilder::fit(const Value& value, Type type) {
  if (value.type == type) return value;
  const bool same_size = bits_of(value.type) == bits_of(type) && value.type.scalable == type.scalable;
  if (same_size && random.percent(chance::kFitByBitcast)) return bitcast(value, type);
  const Value shaped = with_lanes(value, type);
  return convert(shaped, type.element(), random.coin());
}

Value TileBuilder::convert(const Value& value, Type lane, bool with_sign, ir::Flags flags) {
  const Type from = value.type.element(), to = value.type.with_element(lane);
  if (from == lane) return value;
  if (const std::optional<Type> halfway = stopover(from, lane))
    return convert(convert(value, *halfway, with_sign), lane, with_sign);
  return add({{}, conversion(from, lane, with_sign), to, {value}, flags});
}

Value TileBuilder::bitcast(const Value& value, Type type) {
  if (value.type == type) return value;
  if (bits_of(value.type) != bits_of(type) || value.type.scalable != type.scalable) return fit(value, type);
  return add({{}, Op::bitcast, type, {value}});
}

Value TileBuilder::apply(ir::Operation operation, std::vector<Value> operands) {
  const Type type = is_comparison(operation.op) ? operands[0].type.with_element(kBit) : operands[0].type;
  ir::Instruction step{
      .op = operation.op, .type = type, .operands = std::move(operands), .predicate = operation.predicate};
  if (random.percent(chance::kFlags)) step.flags = draw_flags(step, dialect.version, random);
  return add(std::move(step));
}

Value TileBuilder::call(Op op, Type type, std::vector<Value> arguments) {
  return add({{}, op, type, std::move(arguments)});
}

Value TileBuilder::select(const Value& condition, const Value& a, const Value& b) {
  return add({{}, Op::select, a.type, {condition, a, b}});
}

Value TileBuilder::shuffle(const Value& a, const Value& b, const std::vector<int>& mask) {
  const int lanes = static_cast<int>(mask.size());
  std::vector<Value> entries;
  entries.reserve(mask.size());
  for (const int entry : mask) entries.push_back(entry < 0 ? Value::undef(kWord) : word(entry));
  return add({{},
              Op::shufflevector,
              a.type.with_lanes(lanes),
              {a, b, Value::list(kWord.with_lanes(lanes), std::move(entries))}});
}

Value TileBuilder::slice(const Value& a, int first, int count, int step) {
  std::vector<int> mask(count);
  for (int lane = 0; lane < count; ++lane) mask[lane] = (first + lane * step) % a.type.lanes;
  return shuffle(a, mask);
}

}  // namespace convfuzz::tile
