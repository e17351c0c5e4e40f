#pragma once
#include <optional>
#include <span>

#include "generator/cases/case.hpp"

// A model says what follows a layer in real numbers. This turns that into fused operations, which stay in integers
// wherever a compiler's would.
namespace convfuzz::importing {

/// What one unit of a quantized tensor stands for.
struct Scale {
  double largest = 1;  ///< Of all channels.
  Fused::Operand operand = Fused::Operand::constant;

  Scale operator*(const Scale& other) const;
};

struct Quantization {
  Element type = Element::u8;
  Scale scale;
  int zero = 0;
};

/// A fused operation by its name, or one of three of its own: "clip" to the range from `low` to `value`, and
/// "quantize" and "dequantize" by `quantization`. "convert" has its type there too.
struct Step {
  std::string name;
  Fused::Operand operand = Fused::Operand::constant;
  double value = 0;  ///< Of a constant operand.
  double low = 0;
  int form = 0;
  bool whole = false;  ///< The operand can be had as integers: it is a bias, or is quantized.
  Quantization quantization;
};

/// `scale` is that of quantized sums. Unless a step quantizes them again, the chain ends by making them floats.
std::vector<Fused> lower_steps(std::span<const Step> steps, Element sums, std::optional<Scale> scale);

}  // namespace convfuzz::importing
