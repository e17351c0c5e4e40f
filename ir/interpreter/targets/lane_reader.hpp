#pragma once
#include <cmath>

#include "ir/interpreter/machine.hpp"
#include "ir/interpreter/regrouping.hpp"

// What the targets' intrinsics share. Most are written as one lane of their result.
namespace convfuzz::ir::machine {

using Number = __int128;

constexpr bool kSigned = true, kUnsigned = false;

/// Reads operands for one lane of a result, and remembers whether all that it read was known.
class LaneReader {
 public:
  explicit LaneReader(const Inputs& in) : in_(in) {}

  int width() const { return in_.result().lane.bits; }
  size_t lanes() const { return in_.result().cells; }
  size_t lanes(size_t operand) const { return in_[operand].size(); }
  int width(size_t operand) const { return in_.shape(operand).lane.bits; }
  bool known() const { return known_; }

  /// Element `index` of an operand seen as elements of `bits`. Some versions declare bytes as packed in i32.
  Number read(size_t operand, size_t index, bool is_signed, int bits = 0) {
    if (bits == 0) bits = width(operand);
    const size_t at = index * static_cast<size_t>(bits), held = static_cast<size_t>(width(operand));
    if (bits > width(operand) || bits < 1) unsupported("this signature of " + in_.step.name());
    const Cell cell = in_[operand].at(at / held);
    known_ = known_ && !cell.poison && truncate(cell.unknown >> at % held, bits) == 0;
    const Bits value = truncate(cell.bits >> at % held, bits);
    return is_signed ? Number{to_signed(value, bits)} : Number{value};
  }

  /// A lane of floats, as a number.
  double real(size_t operand, size_t index) {
    const Cell cell = in_[operand].at(index);
    const Type type = in_.shape(operand).lane;
    const double value = to_double(cell.bits, type);
    const bool flushes = (in_.step.flags & kFlushesSubnormals) != 0;
    known_ = known_ && cell.known() && !std::isnan(value) && !cell.history.rounded_product && !flushes;
    return value;
  }
  Number of_real(double value) {
    known_ = known_ && !std::isnan(value) && (value != 0 || (in_.step.flags & kNoSignedZeros) == 0);
    return from_double(value, in_.result().lane);
  }
  /// For a lane that is not modelled.
  Number unknown() {
    known_ = false;
    return 0;
  }

  Number saturate(Number value, bool is_signed) const {
    const Number top = Number{1} << (width() - (is_signed ? 1 : 0));
    return std::clamp(value, is_signed ? -top : 0, top - 1);
  }

  /// Adds products of 16-bit floats to a float. The instructions round and flush in their own ways, so the result
  /// is known only when no order of the additions rounds.
  Number accumulate_floats(size_t lane, Type type, size_t first_a, size_t first_b, size_t count) {
    const auto number = [&](size_t operand, size_t index, Type as) {
      const Cell cell{static_cast<Bits>(read(operand, index, kUnsigned, as.bits))};
      return std::pair(to_double(cell.bits, as), history_of(cell, as));
    };
    auto [sum, history] = number(0, lane, Type::f32());
    for (size_t at = 0; at < count; ++at) {
      const auto [a, of_a] = number(1, first_a + at, type);
      const auto [b, of_b] = number(2, first_b + at, type);
      sum += a * b;
      history = history_of_sum(history, history_of_product(of_a, of_b));
    }
    known_ = known_ && is_exact_in_any_order(history, Type::f32());
    return from_double(sum, Type::f32());
  }

 private:
  const Inputs& in_;
  bool known_ = true;
};

template <Number (*Compute)(LaneReader&, size_t)>
Lanes by_lane(const Inputs& in) {
  Lanes result(in.result().cells);
  for (size_t lane = 0; lane < result.size(); ++lane) {
    LaneReader reader(in);
    const Bits bits = truncate(static_cast<Bits>(Compute(reader, lane)), reader.width());
    result[lane] = reader.known() ? Cell{bits} : kPoison;
  }
  return result;
}

/// The sum of `Count` neighbouring products, added to the first operand if there is an `Accumulator`.
template <bool Accumulator, int Count, bool SignedA, bool SignedB, bool Saturate = false>
Number dot_product(LaneReader& in, size_t lane) {
  const size_t a = Accumulator ? 1 : 0;
  const int bits = in.width() / Count;
  Number sum = Accumulator ? in.read(0, lane, kSigned) : 0;
  for (size_t at = lane * Count; at < (lane + 1) * Count; ++at) {
    sum += in.read(a, at, SignedA, bits) * in.read(a + 1, at, SignedB, bits);
  }
  return Saturate ? in.saturate(sum, kSigned) : sum;
}

/// The product, shifted right by the width less `Doubling`.
template <bool Signed, int Doubling, bool Round, bool Saturate>
Number high_product(LaneReader& in, size_t lane) {
  const int shift = std::max(in.width() - Doubling, 1);
  const Number value = (in.read(0, lane, Signed) * in.read(1, lane, Signed) + (Number{Round} << (shift - 1))) >> shift;
  return Saturate ? in.saturate(value, Signed) : value;
}

template <bool Signed, int Round>
Number average_lanes(LaneReader& in, size_t lane) {
  return (in.read(0, lane, Signed) + in.read(1, lane, Signed) + Round) >> 1;
}

inline Number bfloat_dot(LaneReader& in, size_t lane) {
  return in.accumulate_floats(lane, Type::bf16(), 2 * lane, 2 * lane, 2);
}

/// These take the name after the instruction set, without a width, and give null for one that they do not know.
Handler find_x86_intrinsic(std::string_view name);
Handler find_neon_intrinsic(std::string_view name);
Handler find_sve_intrinsic(std::string_view name);
/// Those that mean the same in NEON and SVE.
Handler find_arm_product(std::string_view name);

}  // namespace convfuzz::ir::machine
