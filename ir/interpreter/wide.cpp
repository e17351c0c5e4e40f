// Integers above i64. They hold the masks of long vectors, and the products of requantization.
#include <boost/multiprecision/cpp_int.hpp>

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

using BigNumber =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// An integer of some width, read both ways.
struct Integer {
  unsigned width = 1;
  BigNumber plain;
  BigNumber with_sign;

  Integer() = default;
  Integer(const BigNumber& value, unsigned bits) : width(bits), plain(value & ((BigNumber(1) << bits) - 1)) {
    with_sign = bit_test(plain, bits - 1) ? plain - (BigNumber(1) << bits) : plain;
  }
  const BigNumber& as(bool is_signed) const { return is_signed ? with_sign : plain; }
};

unsigned bits_in(const Shape& shape) { return static_cast<unsigned>(shape.limbs * shape.lane.bits); }

void append(BigNumber value, const Shape& shape, Lanes& cells) {
  const Bits mask = truncate(~Bits{0}, shape.lane.bits);
  for (size_t limb = 0; limb < shape.limbs; ++limb, value >>= shape.lane.bits)
    cells.push_back({static_cast<Bits>(value & mask)});
}

/// Nothing when any of it is unknown.
std::optional<Integer> lane_of(const Inputs& in, size_t operand, size_t lane) {
  const Shape& shape = in.shape(operand);
  if (shape.lane.is_float() || shape.aggregate || shape.pointer) unsupported(in.step.name() + " of a wide integer");
  BigNumber value;
  for (size_t limb = shape.limbs; limb-- > 0;) {
    const Cell cell = in[operand].at((shape.lanes() == 1 ? 0 : lane) * shape.limbs + limb);
    if (!cell.known()) return std::nullopt;
    value = value << shape.lane.bits | cell.bits;
  }
  return Integer(value, bits_in(shape));
}

bool compare(Predicate predicate, const Integer& a, const Integer& b) {
  const int order = a.as(predicate >= Predicate::sgt).compare(b.as(predicate >= Predicate::sgt));
  // The same order, between small numbers.
  return find_arithmetic(predicate)
             ->apply(Type::integer(8), Type::integer(1),
                     std::array<Bits, 2>{order < 0    ? 0U
                                         : order == 0 ? 1U
                                                      : 2U,
                                         1})
             .bits != 0;
}

BigNumber clamped(const BigNumber& value, unsigned width, bool is_signed) {
  const BigNumber top = BigNumber(1) << (width - (is_signed ? 1 : 0));
  return std::clamp<BigNumber>(value, is_signed ? -top : BigNumber(0), top - 1);
}

/// The true result, before it wraps, of operands that are read with or without a sign. Nothing for poison.
std::optional<BigNumber> compute(const Inputs& in, const Integer& a, const Integer& b, bool is_signed) {
  const Op op = in.step.op;
  const BigNumber &x = a.as(is_signed), &y = b.as(is_signed);
  if (is_shift(op) && b.plain >= a.width) return std::nullopt;
  if (divides_integers(op) && (b.plain == 0 || (b.with_sign == -1 && a.with_sign == -(BigNumber(1) << (a.width - 1)) &&
                                                (op == Op::sdiv || op == Op::srem))))
    undefined("a division by zero, or one that overflows");
  const auto amount = [&] { return static_cast<unsigned>(b.plain); };
  switch (op) {
    case Op::add: return x + y;
    case Op::sub: return x - y;
    case Op::mul: return x * y;
    case Op::and_: return a.plain & b.plain;
    case Op::or_: return a.plain | b.plain;
    case Op::xor_: return a.plain ^ b.plain;
    case Op::shl: return x * (BigNumber(1) << amount());
    case Op::lshr: return a.plain >> amount();
    case Op::ashr: return Integer(a.plain >> amount(), a.width - amount()).with_sign;
    case Op::udiv: return a.plain / b.plain;
    case Op::urem: return a.plain % b.plain;
    case Op::sdiv: return a.with_sign / b.with_sign;
    case Op::srem: return a.with_sign % b.with_sign;
    case Op::trunc: return x;
    case Op::zext: return a.plain;
    case Op::sext: return a.with_sign;
    case Op::icmp: return BigNumber(compare(in.step.source->predicate, a, b) ? 1 : 0);
    case Op::smin: return std::min(a.with_sign, b.with_sign);
    case Op::smax: return std::max(a.with_sign, b.with_sign);
    case Op::umin: return std::min(a.plain, b.plain);
    case Op::umax: return std::max(a.plain, b.plain);
    case Op::sadd_sat: return clamped(a.with_sign + b.with_sign, a.width, true);
    case Op::ssub_sat: return clamped(a.with_sign - b.with_sign, a.width, true);
    case Op::uadd_sat: return clamped(a.plain + b.plain, a.width, false);
    case Op::usub_sat: return clamped(a.plain - b.plain, a.width, false);
    case Op::abs:
      return b.plain != 0 && a.plain == BigNumber(1) << (a.width - 1) ? std::nullopt
                                                                      : std::optional<BigNumber>(abs(a.with_sign));
    case Op::ctlz:
    case Op::cttz:
      if (a.plain == 0) return b.plain != 0 ? std::nullopt : std::optional<BigNumber>(a.width);
      return BigNumber(op == Op::cttz ? lsb(a.plain) : a.width - 1 - msb(a.plain));
    case Op::ctpop: {
      unsigned count = 0;
      for (unsigned bit = 0; bit < a.width; ++bit) count += bit_test(a.plain, bit) ? 1 : 0;
      return BigNumber(count);
    }
    default: unsupported(in.step.name() + " of a wide integer");
  }
}

bool breaks_promise(const Inputs& in, const Integer& a, const Integer& b, const Integer& result) {
  const auto promises = [&](Flag flag) { return (in.step.flags & flag) != 0; };
  const auto loses_bits = [&] {
    if (!divides_integers(in.step.op)) return a.plain != 0 && lsb(a.plain) < b.plain;
    return a.as(in.step.op == Op::sdiv) % b.as(in.step.op == Op::sdiv) != 0;
  };
  return (promises(kNoSignedWrap) && compute(in, a, b, true) != result.with_sign) ||
         (promises(kNoUnsignedWrap) && compute(in, a, b, false) != result.plain) ||
         (promises(kNonNegative) && a.with_sign < 0) ||
         (promises(kSameSign) && (a.with_sign < 0) != (b.with_sign < 0)) || (promises(kExact) && loses_bits()) ||
         (promises(kDisjoint) && (a.plain & b.plain) != 0);
}

}  // namespace

Lanes apply_wide(const Inputs& in) {
  const Shape& shape = in.result();
  if (shape.lane.is_float() || shape.aggregate || shape.pointer || shape.lanes() != in.shape(0).lanes())
    unsupported(in.step.name() + " of a wide integer");
  const size_t words = bits_in(in.shape(0)) / 64 + bits_in(shape) / 64;
  Lanes cells;
  for (size_t lane = 0; lane < shape.lanes(); ++lane) {
    in.machine.spend(16 + words * words);
    const auto a = lane_of(in, 0, lane), b = in.size() > 1 ? lane_of(in, 1, lane) : Integer();
    if ((!a || !b) && divides_integers(in.step.op)) undefined("a division of undefined values");
    const auto value = a && b ? compute(in, *a, *b, false) : std::nullopt;
    const Integer result(value.value_or(0), bits_in(shape));
    if (value && !breaks_promise(in, *a, *b, result)) {
      append(result.plain, shape, cells);
    } else {
      cells.insert(cells.end(), shape.limbs, kPoison);
    }
  }
  return cells;
}

Lanes wide_constant(std::string_view digits, const Shape& shape) {
  const bool negative = digits.starts_with('-');
  // A leading zero would make it octal.
  digits.remove_prefix(std::min(digits.find_first_not_of("-0"), digits.size() - 1));
  const BigNumber size{std::string(digits)};
  Lanes cells;
  append(Integer(negative ? -size : size, bits_in(shape)).plain, shape, cells);
  return cells;
}

}  // namespace convfuzz::ir::machine
