// The encodings of numbers that ir/model/arithmetic.hpp declares.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>

#include "ir/model/arithmetic.hpp"

namespace convfuzz::ir {
namespace {

/// The layout of a 16-bit float.
struct ShortFloat {
  int fraction_bits;
  int bias;

  explicit ShortFloat(Type type)
      : fraction_bits(type.kind == Type::Kind::half ? 10 : 7), bias(type.kind == Type::Kind::half ? 15 : 127) {}
  Bits infinity() const { return static_cast<Bits>(2 * bias + 1) << fraction_bits; }

  double decode(Bits value) const {
    const Bits magnitude = value & 0x7fff;
    const double sign = (value & 0x8000) != 0 ? -1 : 1;
    if (magnitude > infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity()) return sign * std::numeric_limits<double>::infinity();
    const int exponent = static_cast<int>(magnitude >> fraction_bits);
    const Bits significand = truncate(magnitude, fraction_bits) | (exponent > 0 ? Bits{1} << fraction_bits : 0);
    return sign * std::ldexp(static_cast<double>(significand), std::max(exponent, 1) - bias - fraction_bits);
  }

  Bits encode(double value) const {
    const Bits sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | infinity() | Bits{1} << (fraction_bits - 1);
    if (std::isinf(value)) return sign | infinity();
    if (value == 0) return sign;
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    const auto significand = static_cast<Bits>(std::nearbyint(std::ldexp(std::fabs(value), fraction_bits - exponent)));
    // The hidden bit, and a carry out of the rounding, both land in the exponent field.
    return sign | std::min(infinity(), (static_cast<Bits>(exponent + bias - 1) << fraction_bits) + significand);
  }
};

}  // namespace

double to_double(Bits value, Type type) {
  switch (type.kind) {
    case Type::Kind::integer: return static_cast<double>(to_signed(value, type.bits));
    case Type::Kind::double_: return std::bit_cast<double>(value);
    case Type::Kind::single: return std::bit_cast<float>(static_cast<uint32_t>(value));
    default: return ShortFloat(type).decode(value);
  }
}

Bits from_double(double value, Type type) {
  switch (type.kind) {
    case Type::Kind::integer: return truncate(static_cast<Bits>(std::llrint(value)), type.bits);
    case Type::Kind::double_: return std::bit_cast<Bits>(value);
    case Type::Kind::single: return std::bit_cast<uint32_t>(static_cast<float>(value));
    default: return ShortFloat(type).encode(value);
  }
}

std::string literal(Bits value, Type type) {
  if (type.kind == Type::Kind::half) return fmt::format("0xH{:04X}", value);
  if (type.kind == Type::Kind::bfloat) return fmt::format("0xR{:04X}", value);
  if (type.is_float()) {
    const double number = to_double(value, type);
    // A conversion would make a signalling NaN quiet.
    if (std::isnan(number) && type.bits == 32)
      return fmt::format("0x{:016X}", value >> 31 << 63 | Bits{0x7ff} << 52 | truncate(value, 23) << 29);
    const bool short_and_exact = std::fabs(number) < 1e9 && number * 16 == std::floor(number * 16);
    if (!short_and_exact) return fmt::format("0x{:016X}", std::bit_cast<Bits>(number));
    return number == std::floor(number) ? fmt::format("{:.1f}", number) : fmt::format("{}", number);
  }
  if (type.bits == 1) return (value & 1) != 0 ? "true" : "false";
  return std::to_string(to_signed(value, type.bits));
}

}  // namespace convfuzz::ir
