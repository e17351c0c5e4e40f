#include "generator/cases/emit/products.hpp"

#include <bit>

#include "generator/cases/data.hpp"
#include "generator/cases/emit/pieces.hpp"
#include "generator/cases/fused.hpp"

namespace convfuzz::gen {

Arithmetic Arithmetic::of(const Workload& w) {
  const Element input = element_after(w.before, w.input);
  const Shape weights = weight_shape(w);
  return {{input, w.input_zero, range_of(input)},
          {w.weight, w.weight_zero, weight_range(w)},
          w.accumulator,
          w.product,
          weights[1] * weights[2] * weights[3]};
}

std::pair<int, bool> Arithmetic::width_of_sum(int64_t count) const {
  if (product != Workload::Product::multiply) {
    return {std::bit_width(static_cast<uint64_t>(count * bits_of(weight.element))), false};
  }
  if (bits_of(input.element) > 32 || bits_of(weight.element) > 32) return {128, true};
  __extension__ using Wide = __int128;
  const Range a = input.centred();
  const Range b = weight.centred();
  const auto [low, high] =
      std::minmax({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
  int bits = low < 0 ? 1 : 0;
  for (Wide rest = std::max({high * count, -low * count - 1, Wide{1}}); rest > 0; rest >>= 1) ++bits;
  return {bits, low < 0};
}

bool Arithmetic::sum_fits(int64_t count, int bits) const {
  const auto [needed, with_sign] = width_of_sum(count);
  return needed + (with_sign ? 0 : 1) <= bits;
}

Products::Products(Context& context, const Arithmetic& numbers, int64_t summed)
    : c(context), arithmetic(numbers), product_(type_of(numbers.accumulator)) {
  const Schedule::Width width = c.schedule.product_width;
  if (width == Schedule::Width::accumulator) return;
  if (product_.is_float()) {
    if (numbers.input.element == numbers.weight.element) product_ = type_of(numbers.input.element);
    return;
  }
  sums_narrow_ = width == Schedule::Width::tight_sum;
  auto [bits, with_sign] = numbers.width_of_sum(sums_narrow_ ? summed : 1);
  if (width == Schedule::Width::doubled)
    bits = std::max(8, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits))));
  if (bits < product_.bits) product_ = Type::integer(bits);
  with_sign_ = with_sign;
}

ir::Flags Products::flags(int bits, int64_t count) const {
  // A partial reduction may leave any share of the sum in a lane.
  if (c.schedule.reduction == "partial_reduce") return 0;
  if (!product_.is_float()) return c.schedule.no_wrap && arithmetic.sum_fits(count, bits) ? ir::kNoSignedWrap : 0U;
  if (c.schedule.fast_math == Schedule::FastMath::none) return 0;
  // Reassociation could reach into the operations before, whose exactness is checked only in their own order.
  if (c.schedule.fast_math == Schedule::FastMath::contract || !c.subject.workload.before.empty()) return ir::kContract;
  return c.schedule.fast_math == Schedule::FastMath::fast ? ir::kFastMath : ir::kReassociate | ir::kNoSignedZeros;
}

Value Products::centre(const Value& value, const Factor& factor, Type element) {
  const Value resized = c.resize(value, element, is_signed(factor.element));
  return factor.zero == 0 ? resized : c.apply(Op::sub, {resized, c.number(resized.type, factor.zero)});
}

Value Products::count_bits(const Value& input, const Value& weight) {
  Value bits = c.apply(arithmetic.product == Workload::Product::and_ ? Op::and_ : Op::xor_, {input, weight});
  if (arithmetic.product == Workload::Product::xnor) bits = c.apply(Op::xor_, {bits, c.number(bits.type, -1)});
  return c.resize(c.apply(Op::ctpop, {bits}), product_, false);
}

Value Products::multiply_narrow(const Value& input, const Value& weight) {
  if (arithmetic.product != Workload::Product::multiply) return count_bits(input, weight);
  const Value a = centre(input, arithmetic.input, product_);
  const Value b = centre(weight, arithmetic.weight, product_);
  if (product_.is_float()) return c.apply(Op::fmul, {a, b}, flags(0, 1));
  if (c.schedule.multiply == Schedule::Multiply::shift && !b.constant.empty()) {
    if (b.is(1)) return a;
    if (b.is(2)) return c.apply(Op::add, {a, a});
    if (b.is(whole(-1, product_))) return c.apply(Op::sub, {c.number(a.type, 0), a});
    if (std::ranges::all_of(b.constant, std::has_single_bit<Bits>)) {
      std::vector<Bits> counts;
      for (const Bits lane : b.constant) counts.push_back(std::countr_zero(lane));
      return c.apply(Op::shl, {a, c.constant(a.type, counts)});
    }
  }
  const Range operands = integer_range(product_.bits, true);
  const bool exact = bits_of(arithmetic.input.element) <= 32 && bits_of(arithmetic.weight.element) <= 32 &&
                     arithmetic.input.centred().within(operands) && arithmetic.weight.centred().within(operands);
  return c.apply(Op::mul, {a, b}, exact ? flags(product_.bits, 1) : 0);
}

Value Products::multiply(const Value& input, const Value& weight) {
  const Value narrow = multiply_narrow(input, weight);
  return sums_narrow_ ? narrow : widen(narrow);
}

Value Products::multiply_add(const Value& sum, const Value& input, const Value& weight) {
  const Schedule::Multiply way = c.schedule.multiply;
  if (!product_.is_float() || (way != Schedule::Multiply::fma && way != Schedule::Multiply::fmuladd)) {
    return add(sum, multiply(input, weight));
  }
  return c.apply(way == Schedule::Multiply::fma ? Op::fma : Op::fmuladd, {widen(input), widen(weight), sum},
                 flags(0, 1));
}

Value Products::widen(const Value& value) { return c.resize(value, type_of(arithmetic.accumulator), with_sign_); }

Value Products::add(const Value& first, const Value& second) {
  if (first.is(0)) return second;
  if (first.type != second.type) return add(widen(first), widen(second));
  return c.apply(first.type.is_float() ? Op::fadd : Op::add, {first, second}, flags(first.type.bits, arithmetic.terms));
}

Value Products::horizontal(Value vector, Schedule::Horizontal way) {
  const Type type = vector.type;
  if (!type.is_vector()) return vector;
  if (way == Schedule::Horizontal::intrinsic || type.scalable) {
    if (!type.is_float()) return c.call(Op::reduce_add, type.element(), {vector});
    return c.call(Op::reduce_fadd, type.element(), {c.number(type.element(), 0), vector}, flags(0, 1));
  }
  if (way == Schedule::Horizontal::halving || way == Schedule::Horizontal::neighbours) {
    return fold_lanes(c, vector, way == Schedule::Horizontal::neighbours, c.number(type, 0),
                      [&](const Value& a, const Value& b) { return add(a, b); });
  }
  while (way == Schedule::Horizontal::tree && vector.type.lanes > 1) {
    const int half = (vector.type.lanes + 1) / 2;
    const Value low = c.slice(vector, 0, half);
    vector = add(low, c.slice(vector, half, half));
  }
  Value sum = c.extract(vector, 0);
  for (int i = 1; i < vector.type.lanes; ++i) sum = add(sum, c.extract(vector, i));
  return sum;
}

}  // namespace convfuzz::gen
