#include <cmath>

#include "generator/cases/formula.hpp"
#include "generator/cases/fused.hpp"

// Every fused operation, in each spelling that compilers use. The forms of one operation may round differently:
// the reference evaluates the same expression, lane by lane. Two operands that both emit are named first, since
// C++ leaves their order open and one seed must give one kernel.
namespace convfuzz::gen {
namespace {

Expr clamped(Expr x, Range bounds, int form) {
  const bool above = x.is_float() || bounds.high < x.range().high || (!x.with_sign && x.bits() == 64);
  const bool below = x.is_float() || bounds.low > x.range().low;
  const auto cap = [&](Expr v) { return above ? minimum(v, v.number(bounds.high), form) : v; };
  const auto floor = [&](Expr v) { return below ? maximum(v, v.number(bounds.low), form) : v; };
  return form / 3 % 2 == 0 ? cap(floor(x)) : floor(cap(x));
}

/// An integer, wrapped to `target`.
Expr wrapped(Expr x, Element target) {
  x = x.resized(type_of(target).bits).as(is_signed(target));
  if (bits_of(target) != 4) return x;
  return x.with_sign ? x << 4 >> 4 : x & x.number(15);
}

Expr saturated(Expr x, Element target, int form) {
  return clamped(x, range_of(target), form).resized(type_of(target).bits);
}

/// A float, truncated to `target`. It is clamped first, because a value out of range would give poison.
Expr to_integer(Expr x, Element target, int form) {
  if (bits_of(target) > 8) x = x.to_float(Type::f32());
  const Range exact = range_of(Element::f32);
  const Range bounds{exact.clamp(range_of(target).low), exact.clamp(range_of(target).high)};
  x = clamped(x, bounds, form);
  if (form % 2 == 1) return apply(Op::fptosi, {x}, Type::integer(32)).resized(type_of(target).bits);
  return apply(is_signed(target) ? Op::fptosi : Op::fptoui, {x}, type_of(target));
}

Expr to_integer_saturating(Expr x, Element target) {
  const Expr result = apply(is_signed(target) ? Op::fptosi_sat : Op::fptoui_sat, {x}, Type::integer(bits_of(target)));
  return result.as(is_signed(target)).resized(type_of(target).bits);
}

Expr converted(Expr x, Expr, const Fused& f) {
  if (is_float(f.type)) return (f.form == 1 ? x.to_float(Type::f32()) : x).to_float(type_of(f.type));
  if (x.is_float()) return to_integer(x, f.type, f.form);
  while (f.form == 1 && x.bits() > 2 * type_of(f.type).bits) x = x.resized(x.bits() / 2);
  while (f.form == 1 && 2 * x.bits() < type_of(f.type).bits) x = x.doubled();
  return wrapped(x, f.type);
}

Expr narrowed(Expr x, Expr, const Fused& f) {
  // Halving with signed saturation is how pack and sqxtn instructions are reached.
  while (f.form >= 6 && x.bits() > 2 * type_of(f.type).bits) {
    x = clamped(x, integer_range(x.bits() / 2, x.with_sign), f.form).resized(x.bits() / 2);
  }
  return saturated(x, f.type, f.form);
}

Expr wide_product(Expr x, Expr y, int width) {
  const Expr wide = x.resized(width);
  return wide * y.resized(width);
}

Expr shifted_to_nearest(Expr x, int shift) {
  shift %= x.bits();
  return shift == 0 ? x : (x + (int64_t{1} << (shift - 1))) >> shift;
}

/// gemmlowp's RoundingDivideByPOT: ties go away from zero.
Expr shifted_away_from_zero(Expr x, int shift) {
  shift %= x.bits() - 1;
  const int64_t mask = (int64_t{1} << shift) - 1;
  const Expr remainder = x & x.number(mask);
  const Expr threshold = (x < x.number(0)).as(false).resized(x.bits()).as(x.with_sign) + (mask >> 1);
  const Expr up = (remainder > threshold).as(false).resized(x.bits());
  return (x >> shift) + up;
}

Expr requantized(Expr x, Expr y, const Fused& f) {
  const int bits = x.bits();
  const int twice = std::min(64, 2 * bits);
  const int rest = std::max(0, f.shift - bits);
  switch (f.form) {
    case 0: return wrapped(wide_product(x, y, 64) >> f.shift, f.type);
    case 1: return wrapped(shifted_to_nearest(wide_product(x, y, 64), f.shift), f.type);
    case 2:
    case 3: return saturated(shifted_to_nearest(wide_product(x, y, 64), f.shift), f.type, f.form - 2);
    case 4: return wrapped(wide_product(x, y, twice) >> f.shift, f.type);
    case 5: return saturated((wide_product(x, y, twice) >> bits).resized(bits) >> rest, f.type, 0);
    case 6: {  // The rounding, doubling high half of sqrdmulh and pmulhrsw.
      const Expr high = clamped(shifted_to_nearest(wide_product(x, y, twice), bits - 1), x.range(), 0).resized(bits);
      return saturated(shifted_away_from_zero(high, rest), f.type, 0);
    }
    case 7: {  // LLVM may round a fixed-point product either way, so the bits that would be lost are cleared.
      const int scale = std::min(f.shift, bits / 2);
      const Expr count = x.resized(32).number(scale);
      const Expr product = apply(x.with_sign ? Op::smul_fix_sat : Op::umul_fix_sat, {x >> scale << scale, y, count});
      return wrapped(product >> (f.shift - scale), f.type);
    }
    case 10: {  // A logical shift gives the same low bits, and is what an optimizer leaves.
      const Expr product = wide_product(x, y, 64);
      return wrapped(product.as(false) >> f.shift, f.type);
    }
    case 11: {
      const Expr real = x.to_float(Type::f64());
      return to_integer_saturating(apply(Op::round, {real * real.real(std::ldexp(f.value, -f.shift))}), f.type);
    }
    default: {
      const Expr multiplier = y.to_float(Type::f32());
      const Expr scale = multiplier * multiplier.real(std::ldexp(1, -f.shift));
      const Expr real = x.to_float(Type::f32()) * scale;
      if (f.form == 8) return to_integer(apply(Op::nearbyint, {real}), f.type, 1);
      return to_integer_saturating(real, f.type);
    }
  }
}

Expr rounded(Expr x, int form) {
  constexpr Op kRoundings[] = {Op::nearbyint, Op::rint, Op::round, Op::floor, Op::ceil, Op::roundeven};
  return apply(kRoundings[form % 6], {x});
}

Expr quantized(Expr x, Expr y, const Fused& f) {
  if (f.form >= 16) {
    const Range bounds{std::max<int64_t>(range_of(f.type).low, -256), std::min<int64_t>(range_of(f.type).high, 255)};
    const Type word = Type::integer(f.form == 16 ? 32 : 64);
    return wrapped(apply(Op::lrint, {clamped(x * y, bounds, 0)}, word).as(true), f.type);
  }
  const Expr scaled = f.form < 4 ? x * y : rounded(x * y, f.form / 2);
  return f.form % 2 == 1 ? to_integer_saturating(scaled, f.type) : to_integer(scaled, f.type, f.form / 2 % 2);
}

Expr dequantized(Expr x, Expr y, const Fused& f) {
  const Type target = type_of(f.type);
  const Expr real = f.form == 0 ? x.to_float(target) : (x.doubled().as(true) + -f.value).to_float(target);
  const Expr scale = f.form == 0 ? y.to_float(target) : real.number(1);
  return real * (scale * real.real(std::ldexp(1, -f.shift)));
}

Expr absolute(Expr x, Expr, const Fused& f) {
  if (x.is_float() && f.form != 0) return apply(Op::fabs, {x});
  x = x.as(true);
  if (f.form == 1) return apply(Op::abs, {x, x.resized(1).number(0)});
  if (f.form == 2) {
    const Expr sign = x >> (x.bits() - 1);
    return (x ^ sign) - sign;
  }
  const Expr negated = x.number(0) - x;
  return select(x < x.number(0), negated, x);
}

Expr difference(Expr x, Expr y, const Fused& f) {
  if (f.form == 2 && !x.is_float()) {
    const Expr wide = x.doubled();
    return absolute(wide - y.doubled(), y, {}).resized(x.bits());
  }
  const Expr larger = maximum(x, y, f.form);
  return larger - minimum(x, y, f.form);
}

Expr averaged(Expr x, Expr y, const Fused& f) {
  if (f.form >= 4) {
    const Expr half = (x ^ y) >> 1;
    return f.form == 4 ? (x | y) - half : (x & y) + half;
  }
  const Expr wide = f.form >= 2 ? x.resized(std::max(32, x.doubled().bits())) : x.doubled();
  return ((wide + y.resized(wide.bits()) + (f.form % 2 == 0 ? 1 : 0)) >> 1).resized(x.bits());
}

template <bool kAdds>
Expr saturating(Expr x, Expr y, const Fused& f) {
  if (f.form == 0) {
    return kAdds ? apply_by_type({Op::sadd_sat, Op::uadd_sat}, {x, y})
                 : apply_by_type({Op::ssub_sat, Op::usub_sat}, {x, y});
  }
  if (f.form == 3 && !x.with_sign) return kAdds ? minimum(x, y ^ y.number(-1), 0) + y : maximum(x, y, 0) - y;
  const Expr wide = x.doubled().as(true);
  const Expr other = y.doubled();
  return clamped(kAdds ? wide + other : wide - other, x.range(), f.form - 1).resized(x.bits());
}

Expr leaky(Expr x, Expr y, const Fused& f) {
  const Expr small = x.is_float() ? x * y : (x * y) >> f.shift;
  return f.form == 0 ? select(x > x.number(0), x, small) : maximum(x, small, f.form - 1);
}

Expr hard_swish(Expr x, Expr, const Fused& f) {
  const Expr gated = x * clamped(x + 3, {0, 6}, f.form);
  // A sixth is seldom exact in 16 bits; an eighth keeps the shape of the code.
  if (x.is_float() && (x.bits() == 16 || f.form >= 2)) return gated * x.real(x.bits() == 16 ? 0.125 : 1.0 / 6);
  return gated / x.number(6);
}

Expr thresholded(Expr x, Expr y, const Fused& f) {
  const Expr equal = apply_by_type({Predicate::eq, Predicate::eq, Predicate::oeq}, {x, y});
  const Expr condition = f.form % 4 == 0 ? x > y : f.form % 4 == 1 ? x < y : f.form % 4 == 2 ? x >= y : equal;
  if (f.form < 4) return f.form == 3 ? select(condition, x.number(0), x) : select(condition, x, x.number(0));
  if (f.form < 8) return select(condition, x.number(1), x.number(-1));
  const Expr flag = condition.as(f.form % 2 == 0);
  return x + (x.is_float() ? flag.to_float(x.type) : flag.resized(x.bits()));
}

/// 0 and 1, 0 and -1, or -1, 0 and 1: the activations of binary and ternary networks.
Expr binarized(Expr x, Expr y, const Fused& f) {
  if (f.form == 4 && !x.is_float()) return apply_by_type({Op::scmp, Op::ucmp}, {x, y});
  const Expr flag = (f.form % 2 == 0 ? x > y : x < y).as(f.form < 2);
  return x.is_float() ? flag.to_float(x.type) : flag.resized(x.bits());
}

/// Division by an operand that may differ from lane to lane. It is made positive first.
Expr normalized(Expr x, Expr y, const Fused& f) {
  const Expr size = y & y.number(y.as(true).range().high);
  const Expr by = f.form % 2 == 0 ? maximum(size, y.number(1), 0) : size | y.number(1);
  return f.form < 2 ? x / by : apply_by_type({Op::srem, Op::urem}, {x, by});
}

/// Neither 0 nor -1, which could trap.
Expr divisor(Expr x, const Fused& f) { return x.number(Range{1, x.is_float() ? 256 : x.range().high}.clamp(f.value)); }

Expr shift_count(Expr y) { return y & y.number(y.bits() - 1); }

Expr shifted_left(Expr x, Expr y, const Fused& f) {
  if (f.form == 1) return apply_by_type({Op::sshl_sat, Op::ushl_sat}, {x, shift_count(y)});
  return f.form == 2 ? apply(Op::fshl, {x, x, y}) : apply(Op::shl, {x, shift_count(y)});
}

Expr multiply_added(Expr x, Expr y, const Fused& f) {
  if (!x.is_float() || f.form == 0) return x * y + y;
  return apply(f.form == 1 ? Op::fmuladd : Op::fma, {x, y, y});
}

Expr counted(Expr x, Expr, const Fused& f) {
  return f.form == 0 ? apply(Op::ctpop, {x}) : apply(Op::ctlz, {x, x.resized(1).number(0)});
}

using enum FusedKind::Domain;
using enum FusedKind::Second;
using enum FusedKind::Result;
using F = const Fused&;

constexpr FusedKind kFusedKinds[] = {
    // With a `channel` operand, "add" is a bias and "multiply" a scale; with a `tensor`, "add" is a residual.
    {"add", 8, both, 1, level, false, same, [](Expr x, Expr y, F) { return x + y; }},
    {"subtract", 2, both, 2, level, false, same, [](Expr x, Expr y, F f) { return f.form == 0 ? x - y : y - x; }},
    {"multiply", 4, both, 1, factor, false, same, [](Expr x, Expr y, F) { return x * y; }},
    {"multiply_add", 2, both, 3, factor, false, same, multiply_added},
    {"square", 1, both, 1, none, false, same, [](Expr x, Expr, F) { return x * x; }},
    {"relu", 4, both, 3, none, false, same, [](Expr x, Expr, F f) { return maximum(x, x.number(0), f.form); }},
    {"relu6", 3, both, 6, none, false, same,
     [](Expr x, Expr, F f) {
       return clamped(x, {0, 6}, f.form);
     }},
    {"leaky_relu", 2, both, 3, factor, true, same, leaky},
    {"hard_swish", 2, both, 4, none, false, same, hard_swish},
    {"clamp", 3, both, 12, constant, false, same,
     [](Expr x, Expr, F f) {
       const int64_t top = std::abs(int64_t{f.value});
       return clamped(x, {f.form < 6 ? -top - 1 : 0, top}, f.form);
     }},
    {"abs", 2, both, 3, none, false, same, absolute},
    {"abs_difference", 2, both, 3, level, false, same, difference},
    {"min", 2, both, 3, level, false, same, [](Expr x, Expr y, F f) { return minimum(x, y, f.form); }},
    {"max", 2, both, 3, level, false, same, [](Expr x, Expr y, F f) { return maximum(x, y, f.form); }},
    {"threshold", 4, both, 12, level, false, same, thresholded},
    {"binarize", 3, both, 5, level, false, same, binarized},
    {"formula", 32, both, kFormulas, level, false, same, formula, 85},
    {"normalize", 2, integers, 4, factor, false, same, normalized},
    {"average", 4, integers, 6, level, false, same, averaged},
    {"saturating_add", 3, integers, 4, level, false, same, saturating<true>},
    {"saturating_subtract", 3, integers, 4, level, false, same, saturating<false>},
    {"shift_right", 4, integers, 2, count, false, same,
     [](Expr x, Expr y, F f) {
       return apply(x.with_sign == (f.form == 0) ? Op::ashr : Op::lshr, {x, shift_count(y)});
     }},
    {"shift_left", 2, integers, 3, count, false, same, shifted_left},
    {"rounding_shift", 4, integers, 3, none, true, same,
     [](Expr x, Expr, F f) {
       if (f.form == 2) return shifted_away_from_zero(x, f.shift);
       return shifted_to_nearest(f.form == 1 ? x.doubled() : x, f.shift).resized(x.bits());
     }},
    {"divide", 3, both, 1, constant, false, same, [](Expr x, Expr, F f) { return x / divisor(x, f); }},
    {"remainder", 1, integers, 1, constant, false, same,
     [](Expr x, Expr, F f) {
       return apply_by_type({Op::srem, Op::urem}, {x, divisor(x, f)});
     }},
    {"bitwise", 2, integers, 3, level, false, same,
     [](Expr x, Expr y, F f) { return f.form == 0   ? x & y
                                      : f.form == 1 ? x ^ y
                                                    : x | y; }},
    {"count_bits", 1, integers, 2, none, false, same, counted},
    {"round", 2, floats, 6, none, false, same, [](Expr x, Expr, F f) { return rounded(x, f.form); }},
    {"convert", 14, both, 2, none, false, any, converted},
    {"saturate", 10, integers, 12, none, false, integer, narrowed},
    {"requantize", 14, integers, 12, factor, true, integer, requantized},
    {"quantize", 10, floats, 18, factor, false, integer, quantized},
    {"dequantize", 3, integers, 2, factor, true, real, dequantized},
};

}  // namespace

std::span<const FusedKind> fused_kinds() { return kFusedKinds; }

}  // namespace convfuzz::gen
