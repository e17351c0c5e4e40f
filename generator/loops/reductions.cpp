// Values that a loop carries from round to round.
#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

const std::vector<Op> kIntegerFolds{Op::add, Op::add, Op::add, Op::add, Op::add, Op::add, sub,  sub, sub,
                                    mul,     and_,    or_,     xor_,    smin,    smax,    umin, umax};
const std::vector<Op> kFloatFolds{fadd, fadd, fadd, fadd, fsub, fmul, minnum, maxnum, minimum, maximum, maximumnum};

/// The type of a sum of `narrow` terms.
Type draw_sum_type(Type narrow, Dice random) {
  if (narrow.is_float())
    return random.percent(chance::kWideFloatSum) ? (narrow.bits == 16 ? Type::f32() : Type::f64()) : narrow;
  if (random.percent(chance::kSumOfAnyWidth)) return Type::integer(random.pick({8, 8, 16, 32, 64}));
  return Type::integer(std::max(narrow.bits, random.pick({8, 16, 32, 32, 32, 32, 64, 64})));
}

Value draw_term(Body& body, Type from, Type type) {
  KernelWriter& k = body.k;
  const bool with_sign = k.random.coin();
  const int way = k.random.between(0, 99);
  if (way < 26) return k.convert(body.expression(), type, with_sign);
  if (way < 46) return k.convert(body.condition(), type, k.random.percent(chance::kSignedCountInLoop));
  if (way < 62) return k.convert(body.leaf(from), type, with_sign);
  // A product or a distance, which may be taken in a type between the two.
  const bool has_stage = type.is_integer() && type.bits >= 4 * from.bits && k.random.percent(chance::kTermInTwoStages);
  const Type wide = has_stage ? Type::integer(type.bits / 2) : type;
  const Value a = k.convert(body.leaf(from), wide, with_sign);
  const Value other = k.random.percent(chance::kConstantFactor) ? k.invariant(from) : body.leaf(from);
  const Value b = k.convert(other, wide, with_sign != k.random.percent(chance::kMixedSignsInLoop));
  Value term = k.apply(way < 88 ? (type.is_float() ? fmul : mul) : type.is_float() ? fsub : sub, {a, b});
  if (way >= 88 && type.is_float()) {
    term = k.apply(fabs, {term});
  } else if (way >= 88) {
    term = k.extreme(smax, term, k.apply(sub, {Value::zero(wide), term}));
  }
  return k.convert(term, type, k.random.percent(chance::kTermKeepsSign) == with_sign);
}

Value draw_start(KernelWriter& k, Type type) {
  return k.random.percent(chance::kSumFromZero) ? number(type, 0) : k.invariant(type);
}

Value fold(Body& body) {
  KernelWriter& k = body.k;
  const Type from = body.draw_type(), type = draw_sum_type(from, k.random);
  const Writer::Variable sum = body.result(draw_start(k, type));
  const Op usual = draw_fold(type, k.random);
  // C computes on narrow integers in `int`.
  const Type wide = type.is_integer() && type.bits < 32 && k.random.coin() ? kWord : type;
  Value value = k.convert(k.get(sum), wide, k.random.coin());
  for (int terms = k.random.pick({1, 1, 1, 1, 1, 2, 2, 3}); terms > 0; --terms) {
    Op op = usual;
    if ((op == Op::add || op == sub) && k.random.percent(chance::kMixedFold)) op = op == sub ? Op::add : sub;
    const Value before = value;
    if (op == fadd && k.random.percent(chance::kFusedFold)) {
      value = k.apply(fmuladd, {body.leaf(type), body.leaf(type), before});
    } else {
      Value term = draw_term(body, from, wide);
      if (k.random.percent(chance::kTermUnderCondition))
        term = k.select(body.condition(), term, number(wide, op == mul || op == fmul ? 1 : 0));
      const ir::Flags flags = k.random.percent(chance::kFoldWithoutWrap)
                                  ? k.random.pick({ir::kNoSignedWrap, ir::kNoSignedWrap, ir::kNoUnsignedWrap})
                                  : 0U;
      const bool is_first = op == sub || op == fsub ? !k.random.percent(chance::kSumSubtracted) : k.random.coin();
      value = k.combine(op, is_first ? before : term, is_first ? term : before, flags);
    }
    if (k.random.percent(chance::kFoldUnderCondition)) value = k.select(body.condition(), value, before);
  }
  if (wide.is_integer() && wide.bits > 16 && k.random.percent(chance::kMaskedSum))
    value = k.with(and_, value, k.random.pick({1, 255, 65535}));
  value = k.convert(value, type, false);
  k.set(sum, value);
  return value;
}

/// Whether a condition ever held, or the index or the value at which it last did.
Value find(Body& body) {
  KernelWriter& k = body.k;
  const int way = k.random.between(0, 9);
  const Type type = way < 5 ? Type::integer(k.random.pick({8, 16, 32, 32, 32, 64, 64})) : body.draw_type();
  const Writer::Variable found = body.result(k.invariant(type));
  const Value holds = body.condition(), before = k.get(found);
  const Value now = way < 5 ? body.index_as(type) : way < 8 ? k.invariant(type) : body.leaf(type);
  Value value = k.random.coin() ? k.select(holds, now, before) : k.select(holds, before, now);
  k.set(found, value);
  return value;
}

/// The least or the greatest value, and where it is.
Value locate(Body& body) {
  KernelWriter& k = body.k;
  const Type type = body.draw_type(), place = k.random.pick({kWord, kOffset});
  const Writer::Variable best = body.result(k.invariant(type)), at = body.result(k.invariant(place));
  const Value value = body.load(type), before = k.get(best);
  using enum Predicate;
  const Predicate better =
      type.is_float() ? k.random.pick({olt, ogt, ole, oge}) : k.random.pick({slt, sgt, ult, ugt, sle, sge, ule, uge});
  const Value wins = k.apply(better, {value, before}), index = body.index_as(place);
  k.set(at, k.select(wins, index, k.get(at)));
  k.set(best, k.select(wins, value, before));
  return k.get(best);
}

Value recur(Body& body) {
  KernelWriter& k = body.k;
  const Type type = body.draw_type();
  const Writer::Variable state = body.result(k.invariant(type));
  const Value next = body.expression(k.get(state));
  k.set(state, k.convert(next, type, k.random.coin()));
  return k.get(state);
}

}  // namespace

Op draw_fold(Type type, Dice random) { return random.pick(type.is_float() ? kFloatFolds : kIntegerFolds); }

void write_reduction(Body& body) {
  KernelWriter& k = body.k;
  const int way = k.random.between(0, 99);
  const Value value = way < 76 ? fold(body) : way < 90 ? find(body) : way < 96 ? locate(body) : recur(body);
  if (!k.random.percent(chance::kRunningValueStored)) return;
  k.store(value,
          k.random.percent(chance::kRunningValueInOnePlace) ? k.array(value.type, 1) : body.arrays.address(value.type));
}

}  // namespace convfuzz::loops
