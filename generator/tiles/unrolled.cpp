// Two pieces of dataflow of one shape, as unrolling and splitting leave them.
#include <numeric>

#include "generator/tiles/vocabulary.hpp"

namespace convfuzz::tile {
namespace {

constexpr int kWhole = 8;

Value concatenated(TileBuilder& b, const Value& low, const Value& high) {
  std::vector<int> mask(2 * static_cast<size_t>(low.type.lanes));
  std::iota(mask.begin(), mask.end(), 0);
  return b.shuffle(low, high, mask);
}

bool can_double(Type type) {
  return type.is_vector() && !type.scalable && type.lanes <= 32 && type.lanes * type.bits <= 512;
}

}  // namespace

Value TileBuilder::make_alike(const Value& value, int depth, Pairs given) {
  bool may_vary = random.percent(chance::kVaryCopy);
  return copy(value, depth, given, may_vary);
}

Value TileBuilder::copy(const Value& value, int depth, Pairs& copies, bool& may_vary) {
  if (!value.is_local() || !value.type.is_numeric()) return value;
  if (const auto known = copies.find(value.name); known != copies.end()) return known->second;
  ir::Instruction step = *std::ranges::find(steps_, value.name, &ir::Instruction::name);
  Value made = value;
  if (step.op == Op::load && !step.operands[0].is_local()) {
    // It is the same, the next in memory, or another.
    const int way = random.between(0, 9);
    const size_t size = bytes_of(step.type), next = step.operands[0].bits + size;
    if (way > 1) {
      step.operands[0] = way < 6 ? Value::number(kOffset, next) : place(step.type);
      top_ = std::max(top_, step.operands[0].bits + size);
      made = add(std::move(step));
    }
  } else if (depth == 0) {
    if (random.percent(chance::kFreshInputInCopy)) made = input(value.type);
  } else {
    for (size_t index = 0; index < step.operands.size(); ++index) {
      if (address_operand(step.op) != index)
        step.operands[index] = copy(step.operands[index], depth - 1, copies, may_vary);
    }
    if (may_vary && random.coin()) {
      may_vary = false;
      vary(*this, step);
    }
    made = add(std::move(step));
  }
  return copies[value.name] = made;
}

Value join(TileBuilder& b, const Value& x) {
  Value whole = x;
  for (bool first = true; can_double(whole.type) && (first || b.random.percent(chance::kJoinAgain)); first = false) {
    const Value other = b.make_alike(whole, first ? b.random.pick({1, 2, kWhole}) : kWhole);
    whole = b.random.percent(chance::kJoinInOrder) ? concatenated(b, whole, other) : concatenated(b, other, whole);
  }
  return whole;
}

Value by_halves(TileBuilder& b, const Value& x) {
  const int count = x.type.lanes / 2;
  if (count == 0) return x;
  const Value low = b.slice(x, 0, count), high = b.slice(x, count, count);
  const Value first = grow(b, low), second = b.make_alike(first, kWhole, {{low.name, high}});
  return can_double(first.type) ? concatenated(b, first, second)
                                : b.apply(first.type.is_float() ? fadd : add, {first, second});
}

Value by_pixels(TileBuilder& b, const Value& x) {
  const int ways = b.random.between(2, 4), lanes = x.type.lanes;
  if (lanes * ways > 64 || !is_plain_in_memory(x.type)) return x;
  const Type all = x.type.with_lanes(lanes * ways);
  const Value pixels = b.load(all, b.place(all)), channel = b.slice(pixels, 0, lanes, ways);
  std::vector<Value> parts{b.random.coin() ? grow(b, channel) : b.apply(x.type.is_float() ? fadd : add, {channel, x})};
  for (int way = 1; way < ways; ++way)
    parts.push_back(b.make_alike(parts[0], kWhole, {{channel.name, b.slice(pixels, way, lanes, ways)}, {x.name, x}}));
  const Type type = parts[0].type;
  if (type.lanes != lanes || b.random.percent(chance::kSumOfPixels))
    return b.apply(type.is_float() ? fadd : add, {parts[0], parts.back()});
  parts.resize(4, Value::undef(type));
  std::vector<int> mask(all.lanes);
  for (int lane = 0; lane < all.lanes; ++lane) mask[lane] = lane / ways + lane % ways * lanes;
  if (ways == 2) return b.shuffle(parts[0], parts[1], mask);
  const Value low = concatenated(b, parts[0], parts[1]);
  return b.shuffle(low, concatenated(b, parts[2], parts[3]), mask);
}

}  // namespace convfuzz::tile
