#pragma once
#include <span>

#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// What the inputs of one call are like.
enum class Style : uint8_t {
  small,      ///< Whole numbers near 0. Float sums of them are exact in any order, and no shift by them is too far.
  rich,       ///< A mix of all the others, and of the kernel's own constants.
  random,     ///< Any bits; floats of a moderate size.
  extreme,    ///< The ends of each range, and powers of two with their neighbours.
  tied,       ///< Three values, so that many lanes are equal.
  narrow,     ///< Integers that fit fewer bits, and floats that end in a half or a quarter.
  sparse,     ///< Mostly 0.
  spread,     ///< Of every order of size, so that some results saturate and some do not.
  fractions,  ///< Floats from -1 to 1 and integers of a few bits, as weights and activations are.
};
constexpr int kStyles = 9;

/// The bits of one lane, as a pure function of `seed` and `place`. It is never a NaN.
Bits draw_lane(Type lane, Style style, uint64_t seed, uint64_t place, std::span<const Bits> constants = {});

/// Some of the integers that a function computes with or compares against.
std::vector<Bits> constants_of(const Function& function);

}  // namespace convfuzz::ir
