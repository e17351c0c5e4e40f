#include "ir/model/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

namespace convfuzz::ir {
namespace {

using Operands = std::span<const Bits>;
using Wide = __int128;
using UnsignedWide = unsigned __int128;

constexpr Lane kUndefinedLane{0, false};

template <bool Signed>
Wide widen(Bits value, Type type) {
  return Signed ? Wide{to_signed(value, type.bits)} : Wide{value};
}
template <bool Signed>
Wide least(Type type) {
  return Signed ? -(Wide{1} << (type.bits - 1)) : 0;
}
template <bool Signed>
Wide greatest(Type type) {
  return (Wide{1} << (type.bits - (Signed ? 1 : 0))) - 1;
}
Lane wrapped(Wide value, Type type) { return {truncate(static_cast<Bits>(value), type.bits)}; }
template <bool Signed>
Lane saturated(Wide value, Type type) {
  return wrapped(std::clamp(value, least<Signed>(type), greatest<Signed>(type)), type);
}

template <class Function>
Lane wrapping(Type, Type to, Operands x) {
  return wrapped(Function{}(x[0], x[1]), to);
}

template <bool Signed, class Function>
Lane saturating(Type from, Type to, Operands x) {
  return saturated<Signed>(Function{}(widen<Signed>(x[0], from), widen<Signed>(x[1], from)), to);
}

template <bool Signed, class Function>
Lane dividing(Type from, Type to, Operands x) {
  const Wide a = widen<Signed>(x[0], from), b = widen<Signed>(x[1], from);
  if (b == 0 || (b == -1 && a == least<Signed>(from))) return kUndefinedLane;
  return wrapped(Function{}(a, b), to);
}

bool shifts_too_far(Type type, Bits amount) { return amount >= static_cast<Bits>(type.bits); }

template <bool Signed>
Lane shift_right(Type from, Type to, Operands x) {
  return shifts_too_far(from, x[1]) ? kUndefinedLane : wrapped(widen<Signed>(x[0], from) >> x[1], to);
}

template <bool Signed>
Lane shift_left_saturating(Type from, Type to, Operands x) {
  return shifts_too_far(from, x[1]) ? kUndefinedLane : saturated<Signed>(widen<Signed>(x[0], from) << x[1], to);
}

template <bool Left>
Lane funnel_shift(Type from, Type to, Operands x) {
  const auto width = static_cast<Bits>(from.bits);
  const UnsignedWide both = UnsignedWide{x[0]} << width | x[1];
  return wrapped(static_cast<Bits>(both >> (Left ? width - x[2] % width : x[2] % width)), to);
}

template <bool Signed, class Compare>
Lane compare_integers(Type from, Type, Operands x) {
  return {Compare{}(widen<Signed>(x[0], from), widen<Signed>(x[1], from))};
}

template <bool Signed, class Compare>
Lane pick_integer(Type from, Type to, Operands x) {
  return {x[compare_integers<Signed, Compare>(from, to, x).bits != 0 ? 0 : 1]};
}

template <bool Signed>
Lane three_way(Type from, Type to, Operands x) {
  const Wide a = widen<Signed>(x[0], from), b = widen<Signed>(x[1], from);
  return wrapped(a < b ? -1 : a > b ? 1 : 0, to);
}

/// LLVM leaves the direction of rounding open. This rounds down, and says so through `exact`.
template <bool Signed, bool Saturate>
Lane fixed_point_multiply(Type from, Type to, Operands x) {
  if (x[2] > static_cast<Bits>(from.bits)) return kUndefinedLane;
  const UnsignedWide product =
      static_cast<UnsignedWide>(widen<Signed>(x[0], from)) * static_cast<UnsignedWide>(widen<Signed>(x[1], from));
  const Wide scaled =
      Signed ? static_cast<Wide>(product) >> x[2] : static_cast<Wide>(std::min(product >> x[2], UnsignedWide{1} << 64));
  const bool fits = scaled >= least<Signed>(to) && scaled <= greatest<Signed>(to);
  if (!fits && !Saturate) return kUndefinedLane;
  Lane result = saturated<Signed>(scaled, to);
  result.exact = !fits || truncate(static_cast<Bits>(product), static_cast<int>(x[2])) == 0;
  return result;
}

/// Reverses the order of the groups of `Group` bits.
template <int Group>
Lane reverse_groups(Type from, Type, Operands x) {
  Bits result = 0;
  for (int bit = 0; bit < from.bits; bit += Group) result = result << Group | truncate(x[0] >> bit, Group);
  return {result, from.bits % Group == 0};
}

template <bool Leading>
Lane count_zeros(Type from, Type, Operands x) {
  if (x[0] == 0) return {static_cast<Bits>(from.bits), x.size() < 2 || x[1] == 0};
  return {static_cast<Bits>(Leading ? std::countl_zero(x[0]) - (64 - from.bits) : std::countr_zero(x[0]))};
}

Lane absolute(Type from, Type to, Operands x) {
  const Wide value = widen<true>(x[0], from);
  if (value == least<true>(from) && x.size() > 1 && x[1] != 0) return kUndefinedLane;
  return wrapped(value < 0 ? -value : value, to);
}

/// `exact` says whether `value` itself is the true result.
Lane rounded(double value, Type type, bool exact = true) {
  if (std::isnan(value)) return kUndefinedLane;
  const Bits bits = from_double(value, type);
  return {bits, true, exact && to_double(bits, type) == value};
}

bool sum_is_exact(double a, double b) { return std::isinf(a) || std::isinf(b) || (a + b - a == b && a + b - b == a); }

bool product_is(double a, double b, double product) {
  if (a == 0 || b == 0 || std::isinf(a) || std::isinf(b)) return true;
  // Close to underflow, the residual itself would be rounded to zero.
  return std::fabs(product) > 0x1p-900 && std::fma(a, b, -product) == 0;
}

template <int Sign>
Lane float_add(Type from, Type to, Operands x) {
  const double a = to_double(x[0], from), b = Sign * to_double(x[1], from);
  return rounded(a + b, to, sum_is_exact(a, b));
}

Lane float_multiply(Type from, Type to, Operands x) {
  const double a = to_double(x[0], from), b = to_double(x[1], from);
  return rounded(a * b, to, product_is(a, b, a * b));
}

Lane float_divide(Type from, Type to, Operands x) {
  const double a = to_double(x[0], from), b = to_double(x[1], from), quotient = a / b;
  return rounded(quotient, to, a == 0 || (quotient != 0 && std::isfinite(quotient) && product_is(quotient, b, a)));
}

Lane float_root(Type from, Type to, Operands x) {
  const double a = to_double(x[0], from), root = std::sqrt(a);
  return rounded(root, to, product_is(root, root, a));
}

/// fmuladd may round its product, so it is only exact when that product is.
template <bool AlwaysFused>
Lane multiply_add(Type from, Type to, Operands x) {
  const double a = to_double(x[0], from), b = to_double(x[1], from), c = to_double(x[2], from);
  const bool exact = product_is(a, b, a * b) && sum_is_exact(a * b, c) && (AlwaysFused || rounded(a * b, to).exact);
  double sum = std::fma(a, b, c);
  if (to.bits < 64 && std::isfinite(sum)) {
    // The product of narrower floats is exact. Rounding its sum to odd keeps the next step from rounding twice.
    const double of_addend = sum - a * b, error = (a * b - (sum - of_addend)) + (c - of_addend);
    if (error != 0 && (std::bit_cast<Bits>(sum) & 1) == 0) sum = std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
  }
  return rounded(sum, to, exact);
}

/// Orders -0 before +0, which minimum and maximum must do and minnum and maxnum may.
template <bool Greater>
Lane pick_float(Type from, Type, Operands x) {
  const double a = to_double(x[0], from), b = to_double(x[1], from);
  if (std::isnan(a) || std::isnan(b)) return kUndefinedLane;
  const bool first_is_less = a == b ? std::signbit(a) : a < b;
  return {x[first_is_less == Greater ? 1 : 0]};
}

/// `Outcomes` is LLVM's own encoding of a predicate: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
template <int Outcomes>
Lane compare_floats(Type from, Type, Operands x) {
  const double a = to_double(x[0], from), b = to_double(x[1], from);
  return {(Outcomes & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)) != 0};
}

double round_down(double value) { return std::floor(value); }
double round_up(double value) { return std::ceil(value); }
double round_to_zero(double value) { return std::trunc(value); }
double round_away(double value) { return std::round(value); }
double round_to_even(double value) { return std::nearbyint(value); }
double negated(double value) { return -value; }
double magnitude_of(double value) { return std::fabs(value); }
double unchanged(double value) { return value; }

template <double (*Function)(double)>
Lane float_unary(Type from, Type to, Operands x) {
  return rounded(Function(to_double(x[0], from)), to);
}

template <bool Signed, bool Saturate, double (*Round)(double) = round_to_zero>
Lane float_to_integer(Type from, Type to, Operands x) {
  const double value = Round(to_double(x[0], from));
  if (std::isnan(value)) return {0, Saturate};
  const auto whole = static_cast<Wide>(std::clamp(value, -0x1p100, 0x1p100));
  if (!Saturate && (whole < least<Signed>(to) || whole > greatest<Signed>(to))) return kUndefinedLane;
  return saturated<Signed>(whole, to);
}

template <bool Signed>
Lane integer_to_float(Type from, Type to, Operands x) {
  const Wide value = widen<Signed>(x[0], from);
  auto size = static_cast<Bits>(value < 0 ? -value : value);
  // A sticky bit keeps the step through double from rounding twice.
  if (to.bits < 64 && size >> 53 != 0 && (size & 0x7ff) != 0) size = (size & ~Bits{0x7ff}) | 0x800;
  const double number = (value < 0 ? -1 : 1) * static_cast<double>(size);
  return rounded(number, to, static_cast<Wide>(number) == value);
}

template <bool Signed>
Lane resize_integer(Type from, Type to, Operands x) {
  return wrapped(widen<Signed>(x[0], from), to);
}

constexpr Arithmetic kArithmetic[] = {
    {Op::add, 2, wrapping<std::plus<>>},
    {Op::sub, 2, wrapping<std::minus<>>},
    {Op::mul, 2, wrapping<std::multiplies<>>},
    {Op::and_, 2, wrapping<std::bit_and<>>},
    {Op::or_, 2, wrapping<std::bit_or<>>},
    {Op::xor_, 2, wrapping<std::bit_xor<>>},
    {Op::sdiv, 2, dividing<true, std::divides<>>},
    {Op::udiv, 2, dividing<false, std::divides<>>},
    {Op::srem, 2, dividing<true, std::modulus<>>},
    {Op::urem, 2, dividing<false, std::modulus<>>},
    {Op::shl, 2,
     [](Type from, Type to, Operands x) {
       return shifts_too_far(from, x[1]) ? kUndefinedLane : wrapped(x[0] << x[1], to);
     }},
    {Op::ashr, 2, shift_right<true>},
    {Op::lshr, 2, shift_right<false>},
    {Op::select, 3, [](Type, Type, Operands x) { return Lane{x[(x[0] & 1) != 0 ? 1 : 2]}; }},

    {Predicate::eq, 2, compare_integers<false, std::equal_to<>>},
    {Predicate::ne, 2, compare_integers<false, std::not_equal_to<>>},
    {Predicate::slt, 2, compare_integers<true, std::less<>>},
    {Predicate::sle, 2, compare_integers<true, std::less_equal<>>},
    {Predicate::sgt, 2, compare_integers<true, std::greater<>>},
    {Predicate::sge, 2, compare_integers<true, std::greater_equal<>>},
    {Predicate::ult, 2, compare_integers<false, std::less<>>},
    {Predicate::ule, 2, compare_integers<false, std::less_equal<>>},
    {Predicate::ugt, 2, compare_integers<false, std::greater<>>},
    {Predicate::uge, 2, compare_integers<false, std::greater_equal<>>},

    {Predicate::never, 2, compare_floats<0>},
    {Predicate::oeq, 2, compare_floats<1>},
    {Predicate::ogt, 2, compare_floats<2>},
    {Predicate::oge, 2, compare_floats<3>},
    {Predicate::olt, 2, compare_floats<4>},
    {Predicate::ole, 2, compare_floats<5>},
    {Predicate::one, 2, compare_floats<6>},
    {Predicate::ord, 2, compare_floats<7>},
    {Predicate::uno, 2, compare_floats<8>},
    {Predicate::ueq, 2, compare_floats<9>},
    {Predicate::fugt, 2, compare_floats<10>},
    {Predicate::fuge, 2, compare_floats<11>},
    {Predicate::fult, 2, compare_floats<12>},
    {Predicate::fule, 2, compare_floats<13>},
    {Predicate::une, 2, compare_floats<14>},
    {Predicate::always, 2, compare_floats<15>},

    {Op::fadd, 2, float_add<1>},
    {Op::fsub, 2, float_add<-1>},
    {Op::fmul, 2, float_multiply},
    {Op::fdiv, 2, float_divide},
    {Op::frem, 2,
     [](Type from, Type to, Operands x) {
       return rounded(std::fmod(to_double(x[0], from), to_double(x[1], from)), to);
     }},
    {Op::fneg, 1, float_unary<negated>},

    {Op::trunc, 1, resize_integer<false>},
    {Op::zext, 1, resize_integer<false>},
    {Op::sext, 1, resize_integer<true>},
    {Op::bitcast, 1,
     [](Type, Type to, Operands x) {
       return Lane{x[0], !to.is_float() || !std::isnan(to_double(x[0], to))};
     }},
    {Op::fptrunc, 1, float_unary<unchanged>},
    {Op::fpext, 1, float_unary<unchanged>},
    {Op::fptosi, 1, float_to_integer<true, false>},
    {Op::fptoui, 1, float_to_integer<false, false>},
    {Op::sitofp, 1, integer_to_float<true>},
    {Op::uitofp, 1, integer_to_float<false>},

    {Op::smin, 2, pick_integer<true, std::less<>>},
    {Op::smax, 2, pick_integer<true, std::greater<>>},
    {Op::umin, 2, pick_integer<false, std::less<>>},
    {Op::umax, 2, pick_integer<false, std::greater<>>},
    {Op::abs, 2, absolute},
    {Op::scmp, 2, three_way<true>},
    {Op::ucmp, 2, three_way<false>},
    {Op::sadd_sat, 2, saturating<true, std::plus<>>},
    {Op::uadd_sat, 2, saturating<false, std::plus<>>},
    {Op::ssub_sat, 2, saturating<true, std::minus<>>},
    {Op::usub_sat, 2, saturating<false, std::minus<>>},
    {Op::sshl_sat, 2, shift_left_saturating<true>},
    {Op::ushl_sat, 2, shift_left_saturating<false>},
    {Op::smul_fix, 3, fixed_point_multiply<true, false>},
    {Op::umul_fix, 3, fixed_point_multiply<false, false>},
    {Op::smul_fix_sat, 3, fixed_point_multiply<true, true>},
    {Op::umul_fix_sat, 3, fixed_point_multiply<false, true>},
    {Op::ctpop, 1, [](Type, Type, Operands x) { return Lane{static_cast<Bits>(std::popcount(x[0]))}; }},
    {Op::ctlz, 2, count_zeros<true>},
    {Op::cttz, 2, count_zeros<false>},
    {Op::bswap, 1, reverse_groups<8>},
    {Op::bitreverse, 1, reverse_groups<1>},
    {Op::fshl, 3, funnel_shift<true>},
    {Op::fshr, 3, funnel_shift<false>},

    {Op::fptosi_sat, 1, float_to_integer<true, true>},
    {Op::fptoui_sat, 1, float_to_integer<false, true>},
    {Op::lrint, 1, float_to_integer<true, false, round_to_even>},
    {Op::llrint, 1, float_to_integer<true, false, round_to_even>},
    {Op::lround, 1, float_to_integer<true, false, round_away>},
    {Op::llround, 1, float_to_integer<true, false, round_away>},
    {Op::fma, 3, multiply_add<true>},
    {Op::fmuladd, 3, multiply_add<false>},
    {Op::minnum, 2, pick_float<false>},
    {Op::maxnum, 2, pick_float<true>},
    {Op::minimum, 2, pick_float<false>},
    {Op::maximum, 2, pick_float<true>},
    {Op::minimumnum, 2, pick_float<false>},
    {Op::maximumnum, 2, pick_float<true>},
    {Op::fabs, 1, float_unary<magnitude_of>},
    {Op::copysign, 2,
     [](Type from, Type to, Operands x) {
       return rounded(std::copysign(to_double(x[0], from), to_double(x[1], from)), to);
     }},
    {Op::sqrt, 1, float_root},
    {Op::floor, 1, float_unary<round_down>},
    {Op::ceil, 1, float_unary<round_up>},
    {Op::ftrunc, 1, float_unary<round_to_zero>},
    {Op::round, 1, float_unary<round_away>},
    {Op::roundeven, 1, float_unary<round_to_even>},
    {Op::rint, 1, float_unary<round_to_even>},
    {Op::nearbyint, 1, float_unary<round_to_even>},
};

}  // namespace

std::span<const Arithmetic> all_arithmetic() { return kArithmetic; }

const Arithmetic* find_arithmetic(Operation operation) {
  constexpr auto place = [](Operation of) {
    return is_comparison(of.op) ? 256 + static_cast<size_t>(of.predicate) : static_cast<size_t>(of.op);
  };
  static constexpr auto index = [place] {
    std::array<const Arithmetic*, 512> rows{};
    for (const Arithmetic& row : kArithmetic) rows.at(place(row.operation)) = &row;
    return rows;
  }();
  return index.at(place(operation));
}

}  // namespace convfuzz::ir
