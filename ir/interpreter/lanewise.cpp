// Elementwise operations: ir/model/arithmetic.hpp gives the numbers, and this file says when they can be trusted.
#include <array>
#include <cmath>

#include "ir/interpreter/machine.hpp"
#include "ir/interpreter/regrouping.hpp"

namespace convfuzz::ir::machine {
namespace {

using LaneOperands = std::array<Bits, 3>;
constexpr Flags kIntegerPromises = kNoSignedWrap | kNoUnsignedWrap | kExact | kDisjoint | kNonNegative | kSameSign;

Bits sign_bit(Type type) { return Bits{1} << (type.bits - 1); }

/// One elementwise operation on one lane.
struct Application {
  const Arithmetic& arithmetic;
  Type from;
  Type to;
  Flags flags;
  std::span<const Cell> cells;
  bool keeps_history;
  Op op = arithmetic.operation.op;

  /// Whether the result, read as signed or as unsigned, differs from the true one.
  bool wraps(const LaneOperands& x, Bits result, bool is_signed) const {
    const auto read = [&](Bits bits, Type type) {
      return is_signed ? __int128{to_signed(bits, type.bits)} : __int128{bits};
    };
    const __int128 a = read(x[0], from), b = read(x[1], from), got = read(result, to);
    if (op == Op::mul) return b != 0 && (got % b != 0 || got / b != a);
    if (op == Op::shl) return got >> x[1] != a;
    return got != (op == Op::add ? a + b : op == Op::sub ? a - b : a);
  }

  bool breaks_promise(const LaneOperands& x, Bits result) const {
    if ((flags & kNoSignedWrap) != 0 && wraps(x, result, true)) return true;
    if ((flags & kNoUnsignedWrap) != 0 && wraps(x, result, false)) return true;
    if ((flags & kExact) != 0)
      return x[0] != truncate(divides_integers(op) ? result * x[1] : result << (x[1] % 64), from.bits);
    return ((flags & kDisjoint) != 0 && (x[0] & x[1]) != 0) ||
           ((flags & kNonNegative) != 0 && (x[0] & sign_bit(from)) != 0) ||
           ((flags & kSameSign) != 0 && ((x[0] ^ x[1]) & sign_bit(from)) != 0);
  }

  bool is_flushed(Bits bits, Type type) const {
    // Some instructions for bfloat always flush.
    return type.is_float() && ((flags & kFlushesSubnormals) != 0 || type == Type::bf16()) && is_subnormal(bits, type);
  }

  /// Whether a correct compiler may give another number.
  bool may_differ(const LaneOperands& x, Lane lane, History history) const {
    if (!from.is_float() && !to.is_float()) return !lane.exact;
    const auto allows = [&](Flags any) { return (flags & any) != 0; };
    const bool divides = op == Op::fdiv || op == Op::frem || op == Op::sqrt;
    if (divides && allows(kApproximate | kReciprocal | kReassociate)) return true;
    if (is_flushed(lane.bits, to) ||
        std::ranges::any_of(std::span(x).first(cells.size()), [&](Bits bits) { return is_flushed(bits, from); }))
      return true;
    const bool adds = op == Op::fadd || op == Op::fsub || op == Op::fma || op == Op::fmuladd;
    if (allows(kReassociate) && (adds || op == Op::fmul) && !is_exact_in_any_order(history, to)) return true;
    const bool fuses =
        adds && allows(kContract) && std::ranges::any_of(cells, [](Cell cell) { return cell.history.rounded_product; });
    if (fuses || lane.exact) return fuses;
    // The LangRef fixes the rounding of the IEEE formats, of which bfloat is not one.
    if (op == Op::fmuladd || to == Type::bf16() || allows(kReassociate | kApproximate)) return true;
    return allows(kContract) && op != Op::fadd && op != Op::fsub && op != Op::fdiv;
  }

  Cell on_numbers(const LaneOperands& x) const {
    const std::span operands = std::span(x).first(cells.size());
    const Lane lane = arithmetic.apply(from, to, operands);
    if (!lane.defined && divides_integers(op)) undefined("a division by zero, or one that overflows");
    if (!lane.defined && (op == Op::smul_fix || op == Op::umul_fix)) undefined("a fixed-point product that overflows");
    if (!lane.defined)
      return to.is_float() && (flags & (kNoNans | kNoInfinities)) == 0 ? Cell::undef(to.bits) : kPoison;
    if (flags != 0) {
      if (breaks_promise(x, lane.bits)) return kPoison;
      if (std::ranges::any_of(operands, [&](Bits bits) { return with_fast_math({bits}, from, flags).poison; }))
        return kPoison;
    }
    const History history = keeps_history && from.is_float() ? history_after(op, from, cells, lane.exact) : History();
    if (may_differ(x, lane, history)) return with_fast_math(Cell::undef(to.bits), to, flags);
    Cell result{.bits = lane.bits, .history = history};
    if (!to.is_float()) return result;
    const bool either_zero = (op == Op::minnum || op == Op::maxnum) && (x[0] ^ x[1]) == sign_bit(from);
    // Where nothing is infinite, (x + 1) * y may be fused as x * y + y.
    const bool distributes = op == Op::fmul && (flags & kContract) != 0 && (flags & kNoInfinities) != 0;
    if ((lane.bits & ~sign_bit(to)) == 0 && (either_zero || distributes || (flags & kReassociate) != 0))
      result.unknown = sign_bit(to);
    return with_fast_math(result, to, flags);
  }

  /// Tries both signs of each float whose sign is open. What changes in the result is unknown.
  Cell on_open_signs(LaneOperands x, unsigned open) const {
    Cell result = on_numbers(x);
    for (unsigned flipped = open; flipped != 0; flipped = (flipped - 1) & open) {
      LaneOperands other = x;
      for (size_t index = 0; index < other.size(); ++index) other[index] ^= (flipped >> index & 1) * sign_bit(from);
      const Cell cell = on_numbers(other);
      result.unknown |= cell.unknown | (cell.bits ^ result.bits);
      result.poison = result.poison || cell.poison;
    }
    return result;
  }

  /// Operations that move or mask bits leave the known ones known.
  Cell on_unknown_bits() const {
    const Cell a = cells[0], b = cells.size() > 1 ? cells[1] : Cell{};
    const auto apply = [&](Bits first) { return arithmetic.apply(from, to, LaneOperands{first, b.bits}); };
    const Bits either = a.unknown | b.unknown;
    switch (op) {
      case Op::xor_: return {apply(a.bits).bits, either};
      case Op::and_: return {apply(a.bits).bits, either & (a.bits | a.unknown) & (b.bits | b.unknown)};
      case Op::or_: return {apply(a.bits).bits, either & (~a.bits | a.unknown) & (~b.bits | b.unknown)};
      case Op::shl:
      case Op::lshr:
      case Op::ashr:
        if (!b.known() || !apply(0).defined) return kPoison;
        [[fallthrough]];
      case Op::trunc:
      case Op::zext:
      case Op::sext: return {apply(a.bits).bits, apply(a.unknown).bits};
      case Op::smul_fix:
      case Op::umul_fix: undefined("a fixed-point product of undefined values");
      case Op::fptosi:
      case Op::fptoui:
      case Op::sshl_sat:
      case Op::ushl_sat:
      case Op::abs:
      case Op::ctlz:
      case Op::cttz: return kPoison;
      default: return (flags & (kNoNans | kNoInfinities)) != 0 ? kPoison : Cell::undef(to.bits);
    }
  }
};

/// The pointer that an integer is still based on: after an offset or a mask, and not after a difference.
uint32_t origin_after(Op op, Cell a, Cell b) {
  if (op == Op::sub) return b.origin == 0 ? a.origin : 0;
  const bool keeps = op == Op::add || op == Op::and_ || op == Op::or_ || op == Op::xor_;
  return keeps && (a.origin == 0 || b.origin == 0) ? a.origin | b.origin : 0;
}

/// Where it may regroup, a vectorizer computes the first value of an induction as start + 0 * step.
void check_induction(const Cell& value, const Cell& step, Type type) {
  if (!std::isfinite(to_double(step.bits, type))) undefined("an infinite step of an induction that may be regrouped");
  if (value.bits == sign_bit(type)) undefined("an induction from -0 that may be regrouped");
}

}  // namespace

Cell with_fast_math(Cell cell, Type type, Flags flags) {
  if (!type.is_float() || (flags & (kNoNans | kNoInfinities | kNoSignedZeros)) == 0) return cell;
  const double number = to_double(cell.bits, type);
  const bool is_open = (cell.unknown & ~sign_bit(type)) != 0;
  if ((flags & kNoNans) != 0 && (is_open || std::isnan(number))) return kPoison;
  if ((flags & kNoInfinities) != 0 && (is_open || std::isinf(number))) return kPoison;
  if ((flags & kNoSignedZeros) != 0 && number == 0) cell.unknown |= sign_bit(type);
  return cell;
}

Cell apply_to_lane(const Arithmetic& arithmetic, Type from, Type to, Flags flags, std::span<const Cell> operands,
                   bool keeps_history) {
  const Application application{arithmetic, from, to, flags, operands, keeps_history};
  LaneOperands numbers{};
  unsigned open_signs = 0;
  bool poison = false, unknown = false;
  for (size_t index = 0; index < operands.size(); ++index) {
    const Cell& cell = operands[index];
    numbers.at(index) = cell.bits;
    poison = poison || cell.poison;
    const bool is_nan = from.is_float() && std::isnan(to_double(cell.bits, from));
    if (from.is_float() && !is_nan && (cell.unknown & ~sign_bit(from)) == 0) {
      const bool any_zero = (flags & kNoSignedZeros) != 0 && (cell.bits & ~sign_bit(from)) == 0;
      if (cell.unknown != 0 || any_zero) open_signs |= 1U << index;
    } else if (is_nan || cell.unknown != 0) {
      unknown = true;
    }
  }
  if (!poison && !unknown) return application.on_open_signs(numbers, open_signs);
  if (const Op op = application.op; divides_integers(op)) {
    const bool may_overflow = (op == Op::sdiv || op == Op::srem) && to_signed(numbers[1], from.bits) == -1;
    if (!operands[1].known() || numbers[1] == 0 || may_overflow) undefined("a division of undefined values");
  }
  return poison || (flags & kIntegerPromises) != 0 ? kPoison : application.on_unknown_bits();
}

Lanes apply_lanewise(const Inputs& in) {
  Lanes result(in.result().cells);
  const Type from = in.shape(0).lane;
  const bool pointers = in.shape(0).pointer;
  const Type to = in.result().lane;
  const size_t count = std::min<size_t>(in.size(), 3);
  // A scalar operand, such as an immediate, serves every lane.
  const Cell* next[3] = {};
  size_t strides[3] = {};
  for (size_t index = 0; index < count; ++index) {
    next[index] = in[index].data();
    strides[index] = in[index].size() == 1 ? 0 : 1;
    if (strides[index] != 0 && in[index].size() < result.size()) unsupported("a malformed " + in.step.name());
  }
  const Application application{*in.step.arithmetic, from, to, in.step.flags, {}, false};
  const bool of_integers = !pointers && !from.is_float() && !to.is_float();
  for (size_t lane = 0; lane < result.size(); ++lane) {
    // Most lanes are plain integers with a plain result.
    LaneOperands numbers{};
    bool is_plain = of_integers;
    for (size_t index = 0; index < count; ++index) {
      const Cell& cell = next[index][lane * strides[index]];
      numbers[index] = cell.bits;
      is_plain = is_plain && cell.known() && !cell.address && cell.origin == 0;
    }
    if (is_plain) {
      const Lane plain = in.step.arithmetic->apply(from, to, {numbers.data(), count});
      result[lane].bits = plain.bits;
      if (plain.defined && plain.exact && (in.step.flags == 0 || !application.breaks_promise(numbers, plain.bits)))
        continue;
    }
    std::array<Cell, 3> operands;
    for (size_t index = 0; index < count; ++index) operands[index] = next[index][lane * strides[index]];
    if (const auto stride = in.step.stride) check_induction(operands.at(1 - *stride), operands.at(*stride), from);
    const bool has_address = count == 2 && (pointers || operands[0].address || operands[1].address);
    const auto cell = has_address ? apply_to_addresses(in, operands[0], operands[1]) : std::nullopt;
    result[lane] = cell ? *cell
                        : apply_to_lane(*in.step.arithmetic, from, to, in.step.flags, {operands.data(), count},
                                        in.machine.keeps_history());
    if (!has_address) result[lane].origin = origin_after(in.step.op, operands[0], operands[1]);
  }
  return result;
}

}  // namespace convfuzz::ir::machine
