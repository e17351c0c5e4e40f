#pragma once
#include <algorithm>
#include <string_view>

#include "generator/cases/case.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::gen {

using ir::Bits;
using ir::Op;
using ir::Operation;
using ir::Predicate;
using ir::Type;

/// Both ends are included.
struct Range {
  int64_t low = 0;
  int64_t high = 0;

  bool within(Range other) const { return low >= other.low && high <= other.high; }
  int64_t clamp(int64_t value) const { return std::clamp(value, low, high); }
  Range operator+(Range other) const { return {low + other.low, high + other.high}; }
  Range operator-(int64_t value) const { return {low - value, high - value}; }
  Range operator*(int64_t by) const { return by < 0 ? Range{high * by, low * by} : Range{low * by, high * by}; }
};

constexpr std::string_view kElementNames = "u4 i4 u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32";

constexpr bool is_float(Element element) { return element >= Element::f16; }
constexpr bool is_signed(Element element) { return is_float(element) || static_cast<int>(element) % 2 == 1; }
constexpr int bits_of(Element element) {
  if (is_float(element)) return element == Element::f32 ? 32 : 16;
  return 4 << (static_cast<int>(element) / 2);
}
/// What holds the element in a register: 4-bit elements are extended to bytes.
constexpr Element unpacked(Element element) {
  return element == Element::u4 ? Element::u8 : element == Element::i4 ? Element::i8 : element;
}
constexpr Type type_of(Element element) {
  if (element == Element::f16) return Type::f16();
  if (element == Element::bf16) return Type::bf16();
  return element == Element::f32 ? Type::f32() : Type::integer(bits_of(unpacked(element)));
}
/// The significant bits of a float.
constexpr int precision_of(Element element) { return element == Element::f32 ? 24 : element == Element::f16 ? 11 : 8; }

/// The values of an integer of that width. 64 unsigned bits stop at the largest signed value.
constexpr Range integer_range(int bits, bool with_sign) {
  if (bits >= 64) return {with_sign ? INT64_MIN : 0, INT64_MAX};
  const auto top = static_cast<int64_t>((uint64_t{1} << (bits - (with_sign ? 1 : 0))) - 1);
  return {with_sign ? -top - 1 : 0, top};
}
/// For a float, the integers that it holds without a gap.
constexpr Range range_of(Element element) {
  return is_float(element) ? integer_range(precision_of(element) + 1, true)
                           : integer_range(bits_of(element), is_signed(element));
}

/// The bit pattern of a whole number in a lane of `type`.
inline Bits whole(int64_t value, Type type) {
  return type.is_float() ? ir::from_double(static_cast<double>(value), type.element())
                         : ir::truncate(static_cast<Bits>(value), type.bits);
}

}  // namespace convfuzz::gen
