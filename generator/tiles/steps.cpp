// The rows that are one operation.
#include <bit>

#include "generator/tiles/vocabulary.hpp"

namespace convfuzz::tile {

namespace {

Value amount_for(TileBuilder& b, Type type) {
  const int bits = type.bits;
  if (b.random.percent(chance::kConstantShift))
    return draw_constant(b, type, [&] {
      if (const auto related = b.related_number(type.element())) return static_cast<int>(*related % bits);
      return b.random.percent(chance::kEdgeShift)
                 ? b.random.pick({1, bits / 2, bits - 1, bits / 2 - 1, bits / 4, 8}) % bits * (bits > 1 ? 1 : 0)
                 : b.random.between(0, bits - 1);
    });
  const Value any = b.operand(type, 0);
  return b.apply(and_, {any, b.uniform(type, std::bit_floor(static_cast<unsigned>(bits)) - 1)});
}

Value lane_index(TileBuilder& b, Type type) {
  if (b.random.percent(chance::kConstantLaneIndex))
    return word(b.random.percent(chance::kEndLaneIndex) ? b.random.pick({0, type.lanes - 1})
                                                        : b.random.between(0, type.lanes - 1));
  return b.apply(and_, {b.operand(kWord, 0), word(std::bit_floor(static_cast<unsigned>(type.lanes)) - 1)});
}

}  // namespace

Type widened(Type type, int factor) {
  return Type::integer(std::min(std::max(type.bits, 8 / factor) * factor, type.bits < 64 || type.scalable ? 64 : 128));
}

Value either_order(TileBuilder& b, ir::Operation operation, const Value& x, const Value& y) {
  return b.random.percent(y.is_local() ? chance::kValueOnRight : chance::kConstantOnRight) ? b.apply(operation, {x, y})
                                                                                           : b.apply(operation, {y, x});
}

Value arithmetic(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick(x.type.is_float() ? kFloatPairs : kIntegerPairs);
  return either_order(b, op, x, b.like(x));
}

Value shift(TileBuilder& b, const Value& x) {
  // No front end emits a saturating shift of scalars, and no vectorizer takes one.
  const Op op = b.dialect.is_scalar ? b.random.pick({shl, lshr, ashr}) : b.random.pick(kShifts);
  return b.apply(op, {x, amount_for(b, x.type)});
}

Value compare(TileBuilder& b, const Value& x) {
  const Predicate predicate = draw_predicate(x.type, b.random);
  return b.apply(predicate, {x, b.like(x, 55)});
}

Value mask_for(TileBuilder& b, const Value& x) {
  return x.type.bits > 1 && b.random.percent(chance::kMaskOfOwnComparison) ? compare(b, x)
                                                                           : b.operand(x.type.with_element(kBit), 15);
}

Value divide(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick(kDivisions);
  if (b.random.percent(chance::kVariableDivisor) && x.type.lanes <= 8) {
    const Value small = b.apply(and_, {b.operand(x.type, 0), b.uniform(x.type, 63)});
    return b.apply(op, {x, b.apply(or_, {small, b.uniform(x.type, 1)})});
  }
  return b.apply(
      op, {x, draw_constant(b, x.type, [&] { return std::max<Bits>(draw_number(x.type.element(), b.random), 1); })});
}

Value funnel(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick(kFunnels);
  const Value low = b.random.coin() ? x : b.like(x);
  return b.apply(op, {x, low, b.random.percent(chance::kFunnelInRange) ? amount_for(b, x.type) : b.like(x)});
}

Value single(TileBuilder& b, const Value& x) {
  if (x.type.is_float()) return b.apply(b.random.pick(kFloatSingles), {x});
  if (b.random.percent(chance::kNotOrNegate))
    return b.apply(b.random.coin() ? xor_ : sub, {b.uniform(x.type, b.random.coin() ? ~Bits{0} : 0), x});
  if (b.random.percent(chance::kBitwise))
    return b.apply(x.type.bits % 16 == 0 && b.random.percent(chance::kByteSwap) ? bswap : b.random.pick(kBitwise), {x});
  const Op op = b.random.percent(chance::kAbsolute) ? abs : b.random.pick(kCounts);
  return b.apply(op, {x, Value::number(kBit, b.random.percent(chance::kPoisonAtEdge) ? 1 : 0)});
}

Value fused(TileBuilder& b, const Value& x) {
  const Value y = b.like(x), z = b.like(x);
  if (x.type.is_float()) return b.apply(b.random.pick(kFused), {x, y, z});
  const Op op = b.random.pick({add, add, sub});
  return either_order(b, op, b.apply(mul, {x, y}), z);
}

Value fixed_point(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick({smul_fix_sat, umul_fix_sat, smul_fix, umul_fix});
  return b.apply(op, {x, b.like(x), word(b.random.pick({0, x.type.bits / 2, x.type.bits - 1}))});
}

Value three_way(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick({scmp, ucmp});
  const Type type = x.type.with_element(Type::integer(b.random.pick({8, 16, 32})));
  return b.call(op, type, {x, b.like(x)});
}

Value with_overflow(TileBuilder& b, const Value& x) {
  const Op op = static_cast<Op>(b.random.between(static_cast<int>(sadd_overflow), static_cast<int>(umul_overflow)));
  const Type flag = x.type.with_element(kBit);
  const Value both = b.call(op, Type::structure({x.type, flag}), {x, b.like(x)});
  const Value result = b.add({{}, extractvalue, x.type, {both, word(0)}}),
              overflows = b.add({{}, extractvalue, flag, {both, word(1)}});
  return b.random.percent(chance::kSelectOnOverflow) ? b.select(overflows, b.like(x), result) : overflows;
}

Value choose(TileBuilder& b, const Value& x) {
  if (x.type.bits == 1 && b.random.percent(chance::kMaskAsCondition)) {
    const Value first = b.operand(x.type.with_element(draw_lane_type(b.dialect, b.random)), 30);
    return b.select(x, first, b.operand(first.type, 45));
  }
  const Value y = b.random.percent(chance::kSelectDerived) ? arithmetic(b, x) : b.like(x, 45);
  const Value mask = b.random.percent(chance::kScalarCondition)   ? b.operand(kBit, 0)
                     : b.random.percent(chance::kCompareSelected) ? b.apply(draw_predicate(x.type, b.random), {x, y})
                                                                  : mask_for(b, x);
  return b.random.coin() ? b.select(mask, x, y) : b.select(mask, y, x);
}

Value extend(TileBuilder& b, const Value& x) {
  const Type lane = x.type.bits == 1 ? Type::integer(b.random.pick({8, 16, 32, 64}))
                                     : widened(x.type, b.random.pick({2, 2, 2, 4, 4, 8}));
  const ir::Flags flags = b.random.percent(chance::kNonNegativeExtension) ? ir::kNonNegative : 0U;
  return b.convert(x, lane, b.random.coin(), flags);
}

Value narrow(TileBuilder& b, const Value& x) {
  const int bits = x.type.bits <= 8 ? b.random.pick({1, 1, b.random.is_ordinary() ? 1 : 4})
                                    : std::max(x.type.bits / b.random.pick({2, 2, 2, 4, 4, 8}), 8);
  return b.convert(
      x, Type::integer(bits), false,
      b.random.percent(chance::kExactTruncation) ? b.random.pick({ir::kNoSignedWrap, ir::kNoUnsignedWrap}) : 0U);
}

Value any_conversion(TileBuilder& b, const Value& x) {
  const Type lane = draw_lane_type(b.dialect, b.random);
  if (x.type.is_float() && x.type.bits > 16 && lane.is_integer() && (lane.bits == 32 || lane.bits == 64) &&
      b.random.percent(chance::kRoundToLong))
    return b.call(lrint, x.type.with_element(lane), {x});
  if (x.type.is_float() && lane.is_integer() && lane.bits <= 64 && b.random.percent(chance::kSaturatingConversion))
    return b.call(b.random.pick({fptosi_sat, fptoui_sat}), x.type.with_element(lane), {x});
  return b.convert(x, lane, b.random.coin());
}

Value reshape(TileBuilder& b, const Value& x) {
  const int all = x.type.bits * std::max(x.type.lanes, 1);
  Type lane = b.random.percent(x.type.bits == 1 ? chance::kMaskAsInteger : chance::kVectorAsInteger) && all <= 128 &&
                      !x.type.scalable
                  ? Type::integer(all)
                  : draw_lane_type(b.dialect, b.random);
  if (all % lane.bits != 0 || all / lane.bits > 64 ||
      (x.type.scalable && (all == lane.bits || std::min(lane.bits, x.type.bits) == 1)))
    return x;
  lane.lanes =
      all == lane.bits && (b.random.is_ordinary() || b.random.percent(chance::kScalarForOneLane)) ? 0 : all / lane.bits;
  lane.scalable = x.type.scalable;
  return b.bitcast(x, lane);
}

Value rearrange(TileBuilder& b, const Value& x) {
  const std::vector<int> mask = draw_mask(x.type.lanes, b.random);
  const bool needs_second = std::ranges::max(mask) >= x.type.lanes;
  return b.shuffle(x,
                   !needs_second                                ? Value::undef(x.type)
                   : b.random.percent(chance::kShuffleWithZero) ? Value::zero(x.type)
                                                                : b.like(x, 12),
                   mask);
}

Value take_lane(TileBuilder& b, const Value& x) {
  return b.add({{}, extractelement, x.type.element(), {x, lane_index(b, x.type)}});
}

Value put_lanes(TileBuilder& b, const Value& x) {
  Value result = x;
  if (!x.type.is_vector()) {
    Type type = x.type.with_lanes(draw_lanes(x.type, b.dialect, b.random));
    type.scalable = b.dialect.scalable;
    if (b.random.percent(chance::kSplatScalar)) return b.splat(x, type);
    result = b.operand(type, 45);
  }
  for (bool first = true; first || b.random.percent(chance::kAnotherInsert); first = false) {
    const Value lane = first && !x.type.is_vector()               ? x
                       : b.random.percent(chance::kInsertEarlier) ? b.fit(b.earlier(), x.type.element())
                                                                  : b.operand(x.type.element());
    result = b.add({{}, insertelement, result.type, {result, lane, lane_index(b, result.type)}});
  }
  return result;
}

Value reduce(TileBuilder& b, const Value& x) {
  if (x.type.is_integer()) return b.call(b.random.pick(kIntegerReductions), x.type.element(), {x});
  if (b.random.coin())
    return b.call(b.random.pick({reduce_fmin, reduce_fmax, reduce_fminimum, reduce_fmaximum}), x.type.element(), {x});
  const ir::Flags flags = b.random.percent(chance::kReassociatedReduction) ? ir::kReassociate : 0U;
  const Op op = b.random.percent(chance::kFloatSumReduction) || x.type.scalable ? reduce_fadd : reduce_fmul;
  return b.add({{}, op, x.type.element(), {b.operand(x.type.element(), 70), x}, flags});
}

}  // namespace convfuzz::tile
