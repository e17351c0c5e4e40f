// The rows that touch memory.
#include <bit>

#include "generator/tiles/vocabulary.hpp"

namespace convfuzz::tile {

bool is_plain_in_memory(Type type) { return type.bits >= 8 && std::has_single_bit(static_cast<unsigned>(type.bits)); }

Value through_memory(TileBuilder& b, const Value& x) {
  const Type type = b.random.percent(chance::kReloadSameType)  ? x.type
                    : b.random.percent(chance::kReloadOneLane) ? x.type.element()
                                                               : draw_type(b.dialect, b.random);
  if (!is_plain_in_memory(x.type) || !is_plain_in_memory(type)) return x;
  const Bits start = b.place(x.type).bits, step = b.bytes_of(x.type.element());
  const auto near = [&] { return Value::number(kOffset, start + step * b.random.below(x.type.lanes + 1)); };
  b.place(type);
  b.place(x.type);
  b.store(x, Value::number(kOffset, start));
  if (b.random.percent(chance::kStoreBetween)) {
    const Value other = b.operand(b.random.coin() ? x.type.element() : x.type);
    b.store(other, near());
  }
  return b.load(type, b.random.percent(chance::kReloadSamePlace) ? Value::number(kOffset, start) : near());
}

Value neighbouring_loads(TileBuilder& b, const Value& x) {
  const Type type = x.type.is_integer() && x.type.bits > 8 && b.random.coin()
                        ? x.type.with_element(Type::integer(x.type.bits / 2))
                        : x.type;
  if (!is_plain_in_memory(type)) return x;
  const Bits start = b.place(type).bits, apart = b.bytes_of(b.random.coin() ? type : type.element());
  b.place(type);
  const bool with_sign = b.random.coin();
  const Value first = b.load(type, Value::number(kOffset, start)),
              second = b.load(type, Value::number(kOffset, start + apart));
  if (type.is_vector() && !type.scalable && b.random.coin())
    return b.shuffle(first, second, draw_mask(type.lanes, b.random));
  const Op op = x.type.is_float() ? fadd : b.random.pick({add, sub, mul});
  const Value sum = b.apply(x.type.is_float() ? fadd : add, {x, b.convert(first, x.type.element(), with_sign)});
  return b.apply(op, {sum, b.convert(second, x.type.element(), with_sign)});
}

Value store_in_pieces(TileBuilder& b, const Value& x) {
  if (!is_plain_in_memory(x.type)) return x;
  const int lanes = b.random.percent(chance::kStoreSingleLanes) ? 1 : std::max(x.type.lanes / b.random.pick({2, 4}), 1);
  const int count = std::min(x.type.lanes / lanes, b.random.pick({2, 3, 4, 4, 8}));
  const int first = b.random.percent(chance::kStoreFromFirstLane) ? 0 : x.type.lanes / lanes - count;
  const bool narrows = x.type.is_integer() && x.type.bits > 8 && b.random.percent(chance::kStoreNarrowed),
             reverses = b.random.percent(chance::kStoreReversed);
  const Type lane = narrows ? Type::integer(x.type.bits / 2) : x.type.element();
  const Bits start = b.place(x.type).bits;
  for (int at = 0; at < count; ++at) {
    const Value piece = lanes == 1 ? b.add({{}, extractelement, x.type.element(), {x, word(first + at)}})
                                   : b.slice(x, (first + at) * lanes, lanes);
    const Value data =
        b.convert(b.random.percent(chance::kStoreConstantPiece) ? draw_constant(b, piece.type) : piece, lane, false);
    b.store(data, Value::number(kOffset, start + b.bytes_of(data.type) * (reverses ? count - 1 - at : at)));
  }
  return b.random.coin() ? x : b.load(x.type, Value::number(kOffset, start));
}

Value load_in_pieces(TileBuilder& b, const Value& x) {
  if (!is_plain_in_memory(x.type)) return x;
  const bool widens = x.type.is_integer() && x.type.bits > 8 && b.random.percent(chance::kLoadWidened),
             with_sign = b.random.coin(), reverses = b.random.percent(chance::kLoadReversed);
  const Type lane = widens ? Type::integer(x.type.bits / 2) : x.type.element();
  const int count = std::min(x.type.lanes, b.random.pick({2, 3, 4, 4, 8})), halves = b.random.pick({1, 2, 2, 2, 4});
  const int first = b.random.percent(chance::kLoadToFirstLane) ? 0 : b.random.between(0, x.type.lanes - count);
  const Bits start = b.place(lane.with_lanes(2 * count)).bits;
  const bool is_alone = b.random.percent(chance::kLoadIntoZeros);
  Value result = is_alone ? Value::zero(x.type) : x;
  for (int at = 0; at < count; ++at) {
    if (b.random.percent(chance::kSkipPiece)) continue;
    const Bits offset = start + b.bytes_of(lane) * ((reverses ? count - 1 - at : at) * halves / 2);
    const Value piece = b.convert(b.load(lane, Value::number(kOffset, offset)), x.type.element(), with_sign);
    result = b.add({{}, insertelement, x.type, {result, piece, word(first + at)}});
  }
  return is_alone && b.random.percent(chance::kMultiplyPieces) ? b.apply(x.type.is_float() ? fmul : mul, {x, result})
                                                               : result;
}

Value masked_access(TileBuilder& b, const Value& x) {
  const Type type = x.type.bits == 1 ? x.type.with_element(draw_lane_type(b.dialect, b.random)) : x.type;
  if (!is_plain_in_memory(type) || type.bits > 64 || type.lanes > 32) return x;
  const Value mask = x.type.bits == 1 ? x : mask_for(b, x), data = x.type.bits == 1 ? b.operand(type, 60) : x;
  const int way = b.random.between(0, type.scalable ? 8 : 9);
  const bool loads = b.random.percent(chance::kMaskedLoad);
  Value address = b.place(type);
  if (way == 8) {
    const Value indices = b.operand(type.with_element(Type::integer(b.random.pick({8, 32, 32, 64}))), 15);
    address = b.apply(and_, {indices, b.uniform(indices.type, kTableBytes / 8 - 1)});
  }
  const Op op = way == 9   ? (loads ? expandload : compressstore)
                : way == 8 ? (loads ? masked_gather : masked_scatter)
                : loads    ? masked_load
                           : masked_store;
  std::vector<Value> operands =
      loads ? std::vector{address, word(1), mask, data} : std::vector{data, address, word(1), mask};
  if (way == 9) operands.erase(operands.begin() + (loads ? 1 : 2));
  const Value result = b.call(op, loads ? type : Type::none(), std::move(operands));
  return loads ? result : x;
}

Value look_up(TileBuilder& b, const Value& x) {
  const Type type = draw_type(b.dialect, b.random);
  if (!is_plain_in_memory(type) || b.bytes_of(type) > kTableBytes / 2) return x;
  const Value index = b.fit(x, Type::integer(b.random.pick({8, 32, 64})));
  return b.load(
      type, b.convert(b.apply(and_, {index, Value::number(index.type, kTableBytes / 2 - b.bytes_of(type.element()))}),
                      kOffset, false));
}

}  // namespace convfuzz::tile
