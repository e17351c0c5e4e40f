// The rows that are several operations, as compilers put them together.
#include "generator/tiles/vocabulary.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::tile {

Value reduce_by_halves(TileBuilder& b, const Value& x) {
  const Op op = b.random.percent(chance::kSumByHalves) ? (x.type.is_float() ? fadd : add)
                                                       : b.random.pick(x.type.is_float() ? kFloatPairs : kIntegerPairs);
  Value sum = x;
  for (int half = x.type.lanes / 2; half > 0; half /= 2) {
    std::vector<int> mask(x.type.lanes, -1);
    for (int lane = 0; lane < half; ++lane) mask[lane] = lane + half;
    sum = b.apply(op, {sum, b.shuffle(sum, mask)});
  }
  return b.add({{}, extractelement, x.type.element(), {sum, word(0)}});
}

Value across_lanes(TileBuilder& b, const Value& x) {
  const int ways = std::min(b.random.pick({2, 2, 2, 2, 3, 4}), x.type.lanes), count = x.type.lanes / ways;
  const bool neighbours = b.random.percent(chance::kAcrossNeighbours),
             widens = x.type.is_integer() && b.random.percent(chance::kAcrossWidened), with_sign = b.random.coin();
  const Op op = b.random.percent(chance::kAcrossBySum) ? (x.type.is_float() ? fadd : add)
                                                       : b.random.pick(x.type.is_float() ? kFloatPairs : kIntegerPairs);
  Value sum;
  for (int way = 0; way < ways; ++way) {
    Value part = neighbours ? b.slice(x, way, count, ways) : b.slice(x, way * count, count);
    if (widens) part = b.convert(part, widened(x.type, 2), with_sign);
    sum = way == 0 ? part : b.apply(op, {sum, part});
  }
  return sum;
}

Value by_channels(TileBuilder& b, const Value& x) {
  const int count = x.type.lanes / 2;
  if (count == 0) return x;
  const Value y = b.operand(x.type, 5);
  std::vector<Value> parts{b.slice(x, 0, count, 2), b.slice(x, 1, count, 2), b.slice(y, 0, count, 2),
                           b.slice(y, 1, count, 2)};
  const std::array ops = x.type.is_float() ? std::array{fadd, fsub, fmul} : std::array{add, sub, mul};
  for (int steps = b.random.between(1, 3) * 2; steps > 0; steps -= 2) {
    const Op op = b.random.pick(ops), other = b.random.percent(chance::kSameOnBothChannels) ? op : b.random.pick(ops);
    const size_t first = parts.size() - 2, second = b.random.below(parts.size());
    parts.push_back(b.apply(op, {parts[first], parts[second]}));
    parts.push_back(b.apply(other, {parts[first + 1], parts[second ^ 1]}));
  }
  std::vector<int> mask(2 * static_cast<size_t>(count));
  for (int lane = 0; lane < 2 * count; ++lane) mask[lane] = lane / 2 + lane % 2 * count;
  return b.shuffle(parts[parts.size() - 2], parts.back(), mask);
}

Value in_wider_lanes(TileBuilder& b, const Value& x) {
  const Type lane = widened(x.type, b.random.pick({2, 2, 2, 4, 4, 8}));
  const bool with_sign = b.random.coin();
  const Value first = b.convert(x, lane, with_sign);
  const Value second = b.random.percent(chance::kWideConstant)
                           ? draw_constant(b, first.type)
                           : b.convert(b.operand(x.type, 0), lane, with_sign != b.random.percent(chance::kMixedSigns));
  const Op op = b.random.pick({add, add, sub, mul, mul, mul});
  Value result = b.apply(op, {first, second});
  if (op == sub && b.random.percent(chance::kAbsoluteDifference)) return b.apply(abs, {result, Value::zero(kBit)});
  if (b.random.percent(chance::kWideResult)) return result;
  const int usual = op == mul ? x.type.bits - b.random.pick({0, 0, 1}) : 1;
  const int amount = std::clamp(b.random.percent(chance::kUsualRescaling) ? usual : b.random.between(1, lane.bits - 1),
                                1, std::min(lane.bits - 1, 63));
  if (b.random.percent(chance::kRoundedRescaling))
    result = b.apply(add, {result, b.uniform(result.type, Bits{1} << (amount - 1))});
  result = b.apply(b.random.pick({lshr, ashr}), {result, b.uniform(result.type, amount)});
  return b.random.percent(chance::kNarrowAgain) ? b.convert(result, x.type.element(), false) : result;
}

Value sum_of_products(TileBuilder& b, const Value& x) {
  Value terms = b.random.percent(chance::kSumOfWideResults) ? in_wider_lanes(b, x) : extend(b, x);
  if (b.random.percent(chance::kSumOfTwoTerms)) terms = b.apply(add, {terms, b.random.coin() ? terms : b.like(terms)});
  const int ways = b.random.pick({2, 4, 4, 8});
  if (terms.type.lanes % ways == 0 && terms.type.lanes > ways && b.random.percent(chance::kTileByPartialReduce)) {
    const Value start = b.operand(terms.type.with_lanes(terms.type.lanes / ways));
    terms = b.call(partial_reduce_add, start.type, {start, terms});
  } else if (!x.type.scalable && b.random.percent(chance::kSumAcrossLanes)) {
    return across_lanes(b, terms);
  }
  return b.call(reduce_add, terms.type.element(), {terms});
}

Value clamp(TileBuilder& b, const Value& x) {
  const int bits = std::clamp(x.type.bits / b.random.pick({2, 2, 4}), 4, 32);
  const bool to_signed = b.random.coin(), from_signed = to_signed || b.random.percent(chance::kClampFromSigned),
             by_select = b.random.percent(chance::kClampBySelect);
  const int64_t high = (int64_t{1} << (bits - (to_signed ? 1 : 0))) - b.random.pick({1, 1, 1, 1, 1, 1, 0, 2}),
                low = to_signed ? -(int64_t{1} << (bits - 1)) : 0;
  std::array limits{std::pair(high, true), std::pair(low, false)};
  b.random.shuffle(limits);
  Value result = x;
  for (const auto& [limit, is_upper] : limits) {
    if (!is_upper && !from_signed) continue;
    const Value bound =
        b.uniform(x.type, x.type.is_float() ? ir::from_double(static_cast<double>(limit), x.type.element()) : limit);
    const Predicate less = x.type.is_float() ? Predicate::olt : from_signed ? Predicate::slt : Predicate::ult;
    const Op op = x.type.is_float() ? (is_upper ? minnum : maxnum) : !from_signed ? umin : is_upper ? smin : smax;
    result = by_select || b.dialect.version < 12
                 ? b.select(is_upper ? b.apply(less, {result, bound}) : b.apply(less, {bound, result}), result, bound)
                 : b.apply(op, {result, bound});
  }
  const bool is_odd = bits < 8 && (b.random.is_ordinary() || b.dialect.is_scalar);
  return !is_odd && b.random.percent(chance::kTruncateClamped) ? b.convert(result, Type::integer(bits), to_signed)
                                                               : result;
}

Value by_cases(TileBuilder& b, const Value& x) {
  const Value y = b.like(x);
  const Op minus = x.type.is_float() ? fsub : sub, plus = x.type.is_float() ? fadd : add;
  std::vector<Value> terms{x, y};
  const auto arm = [&] {
    const int way = b.random.between(0, 9);
    if (way < 3) return terms[way % 2];
    if (way < 5)
      return b.random.percent(chance::kPlainConstantArm)
                 ? b.uniform(x.type, way == 3 || x.type.is_float() ? 0 : ~Bits{0})
                 : draw_constant(b, x.type);
    if (way < 8) return terms.emplace_back(b.apply(minus, {terms[way % 2], terms[1 - way % 2]}));
    return terms.emplace_back(
        way == 8 ? b.apply(plus, {x, b.random.percent(chance::kSumOfBothArm) ? y : draw_constant(b, x.type)})
                 : b.apply(minus, {Value::zero(x.type), x}));
  };
  const Value first = arm(), second = arm(), left = b.random.percent(chance::kCompareFirstTerm) ? x : terms.back();
  const Value right = b.random.percent(chance::kCompareSecondTerm) ? y : b.random.coin() ? x : draw_constant(b, x.type);
  return b.select(b.apply(draw_predicate(x.type, b.random), {left, right}), first, second);
}

Value logic(TileBuilder& b, const Value& x) {
  std::vector<Value> terms{x, b.like(x), b.operand(x.type, 10)};
  for (int steps = b.random.between(2, 4); steps > 0; --steps) {
    const Op op = b.random.pick({and_, or_, xor_});
    const Value first = terms[b.random.percent(chance::kLogicInChain) ? terms.size() - 1 : 0];
    terms.push_back(b.random.percent(chance::kLogicNot) ? b.apply(xor_, {first, b.uniform(x.type, ~Bits{0})})
                                                        : b.apply(op, {first, b.random.pick(terms)}));
  }
  return terms.back();
}

Value merge_fields(TileBuilder& b, const Value& x) {
  const int bits = x.type.bits,
            split = b.random.percent(chance::kFieldsAreHalves) ? bits / 2 : b.random.between(1, bits - 1);
  const Bits low_bits = (Bits{1} << split) - 1;
  const auto with = [&](Op op, const Value& value, Bits number) {
    return b.apply(op, {value, b.uniform(x.type, number)});
  };
  const Value y = b.like(x, 10);
  const Value low = b.random.percent(chance::kLowFieldByMask) ? with(and_, x, low_bits) : with(lshr, x, bits - split);
  const Value high = b.random.percent(chance::kHighFieldByShift) ? with(shl, y, split) : with(and_, y, ~low_bits);
  return either_order(b, b.random.pick({or_, or_, or_, add, xor_}), low, high);
}

Value survey(TileBuilder& b, const Value& x) {
  const Value mask = x.type.bits == 1 ? x : compare(b, x);
  const Type lane = Type::integer(b.random.pick({8, 16, 32, 32, 64}));
  const int way = b.random.between(0, x.type.scalable ? 3 : 5);
  if (way == 0) return b.call(b.random.pick({reduce_or, reduce_and, reduce_xor}), kBit, {mask});
  if (way == 1) return b.call(reduce_add, lane, {b.convert(mask, lane, b.random.percent(chance::kSignedCount))});
  if (way == 2) return b.call(cttz_elts, lane, {mask, Value::zero(kBit)});
  if (way == 3) {
    const Value indices = b.call(stepvector, x.type.with_element(lane), {});
    const Op op = b.random.pick({reduce_umin, reduce_umax, reduce_smax, reduce_smin});
    return b.call(op, lane, {b.select(mask, indices, draw_constant(b, indices.type))});
  }
  const Value bits = b.bitcast(mask, Type::integer(x.type.lanes));
  return way == 4          ? compare(b, bits)
         : b.random.coin() ? b.apply(ctpop, {bits})
                           : b.apply(cttz, {bits, Value::zero(kBit)});
}

Value tail_mask(TileBuilder& b, const Value& x) {
  const Value start = b.apply(and_, {b.input(kWord), word(15)}),
              end = b.apply(or_, {b.apply(and_, {b.input(kWord), word(31)}), word(1)});
  return b.select(b.call(lane_mask, x.type.with_element(kBit), {start, end}), x, b.like(x));
}

Value rearrange_by_name(TileBuilder& b, const Value& x) {
  const int lanes = x.type.lanes, way = b.random.between(0, lanes % 4 == 0 ? 6 : 3);
  const Type half = x.type.with_lanes(lanes / 2);
  if (way == 0) return b.apply(vector_reverse, {x});
  if (way == 1) return b.apply(vector_splice, {x, b.like(x), word(b.random.between(-lanes, lanes - 1))});
  if (way == 2) {
    const int ways = x.type.scalable || lanes > 16 ? 2 : b.random.pick({2, 2, 3, 4});
    std::vector<Value> parts{x};
    while (std::ssize(parts) < ways) parts.push_back(b.like(x));
    return b.call(std::array{interleave2, interleave3, interleave4}.at(ways - 2), x.type.with_lanes(ways * lanes),
                  parts);
  }
  if (way == 3) return b.apply(vector_compress, {x, mask_for(b, x), b.like(x)});
  if (way == 4)
    return b.add({{},
                  extractvalue,
                  half,
                  {b.call(deinterleave2, Type::structure({half, half}), {x}), word(b.random.between(0, 1))}});
  const Value start = Value::number(kOffset, b.random.coin() ? half.lanes : 0);
  return way == 5 ? b.call(vector_extract, half, {x, start}) : b.apply(vector_insert, {x, b.operand(half), start});
}

Value lane_by_lane(TileBuilder& b, const Value& x) {
  const Op op = b.random.pick(x.type.is_float() ? kFloatPairs : kIntegerPairs);
  const Value y = b.operand(x.type, 0);
  const int step = b.random.pick({1, 1, 2});
  Value result = x.type.lanes <= 4 ? Value::undef(x.type) : x;
  for (int lane = 0; lane < std::min(x.type.lanes, 4); ++lane) {
    const auto at = [&](const Value& vector, int index) {
      return b.add({{}, extractelement, x.type.element(), {vector, word(index % x.type.lanes)}});
    };
    const Value first = at(x, lane * step), second = at(step == 1 ? y : x, lane * step + step - 1);
    result = b.add({{}, insertelement, x.type, {result, b.apply(op, {first, second}), word(lane)}});
  }
  return result;
}

}  // namespace convfuzz::tile
