#include "corpus/import/onnx/steps.hpp"

#include <cmath>

#include "generator/cases/element.hpp"
#include "generator/cases/fused.hpp"

namespace convfuzz::importing {
namespace {

using Operand = Fused::Operand;

// The forms, in generator/cases/fused_table.cpp, that do what ONNX asks for.
constexpr int kInFloatsToEven = 8;  // of requantize
constexpr int kTiesToEven = 12;     // of quantize
constexpr int kFromZero = 6;        // of clamp

int nearest_int(double value) {
  return static_cast<int>(std::lround(std::clamp<double>(value, -INT32_MAX, INT32_MAX)));
}

/// Sets the operand to `value`, as a mantissa of `bits` over a power of two.
Fused with_fraction(Fused fused, double value, int bits) {
  int exponent = 0;
  std::frexp(value, &exponent);
  fused.shift = std::clamp(bits - exponent, 0, 62);
  fused.value = nearest_int(std::ldexp(value, fused.shift));
  return fused;
}

Fused with_float(const Fused& plain, double value) {
  Fused fused = with_fraction(plain, value, gen::precision_of(Element::f32));
  for (; fused.shift > 0 && fused.value % 2 == 0; --fused.shift) fused.value /= 2;
  return fused;
}

class StepLowering {
 public:
  StepLowering(Element sums, std::optional<Scale> scale) : element_(sums), scale_(scale) {}

  std::vector<Fused> run(std::span<const Step> steps) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      const bool is_relu = step.low == 0 && std::isinf(step.value);
      if (step.name == "quantize") {
        quantize(step.quantization);
      } else if (step.name == "dequantize") {
        dequantize(step.quantization);
      } else if (step.name != "clip") {
        operate(step);
      } else if (scale_ && !is_relu && i + 1 < steps.size() && has_one_scale(steps[i + 1])) {
        // The sums may have a scale for each channel; the result has one, so its bounds are constants.
        quantize(steps[++i].quantization, &step);
      } else {
        if (!is_relu) to_floats();
        clip(step.low, step.value);
      }
    }
    to_floats();
    return chain_;
  }

 private:
  static bool has_one_scale(const Step& step) {
    return step.name == "quantize" && step.quantization.scale.operand == Operand::constant;
  }

  void push(const Fused& fused) {
    chain_.push_back(fused);
    element_ = gen::element_after(fused, element_);
  }

  void push_constant(const std::string& name, double value, int form = 0) {
    const Fused fused{.name = name, .form = form, .value = nearest_int(value)};
    push(gen::is_float(element_) ? with_float(fused, value) : fused);
  }

  void to_floats() {
    if (!scale_) return;
    push(with_float({.name = "dequantize", .type = Element::f32, .operand = scale_->operand}, scale_->largest));
    scale_.reset();
  }

  void clip(double low, double high) {
    if (low == 0 && high == 6) return push({.name = "relu6"});
    if (low == 0 && high > 0 && high < INT32_MAX && high == std::floor(high)) {
      return push({.name = "clamp", .form = kFromZero, .value = nearest_int(high)});
    }
    if (low == 0) {
      push({.name = "relu"});
    } else if (!std::isinf(low)) {
      push_constant("max", low);
    }
    if (!std::isinf(high)) push_constant("min", high);
  }

  void quantize(const Quantization& to, const Step* bounds = nullptr) {
    // Bounds and a zero point are applied in 32 bits, before the result is narrowed.
    const bool narrows = to.zero == 0 && bounds == nullptr;
    const Scale factor = scale_.value_or(Scale()) * Scale{1 / to.scale.largest, to.scale.operand};
    Fused fused{"quantize", narrows ? to.type : Element::i32, kTiesToEven, factor.operand};
    if (gen::is_float(element_)) {
      push(with_float(fused, factor.largest));
    } else {
      fused.name = "requantize";
      fused.form = kInFloatsToEven;
      push(with_fraction(fused, factor.largest, 31));
    }
    scale_.reset();
    if (narrows) return;
    if (bounds != nullptr) {
      clip(std::nearbyint(bounds->low / to.scale.largest), std::nearbyint(bounds->value / to.scale.largest));
    }
    if (to.zero != 0) push_constant("add", to.zero);
    push({.name = "saturate", .type = to.type});
  }

  void dequantize(const Quantization& from) {
    if (element_ != Element::i32) push({.name = "convert", .type = Element::i32});
    if (from.zero != 0) push_constant("subtract", from.zero);
    scale_ = from.scale;
  }

  void operate(const Step& step) {
    const bool constant = step.operand == Operand::constant;
    const bool adds = step.name == "add" || step.name == "subtract";
    if (scale_ && step.name == "multiply" && constant && step.value > 0) {
      scale_->largest *= step.value;
      return;
    }
    if (scale_ && adds && constant && scale_->operand == Operand::constant) {
      return push_constant(step.name, step.value / scale_->largest, step.form);
    }
    if (!adds || constant || !step.whole) to_floats();
    if (step.name == "convert") return push({.name = step.name, .type = step.quantization.type});
    if (constant) return push_constant(step.name, step.value, step.form);
    // A case draws the elements of an operand, so only their magnitude is chosen here.
    const bool real = gen::is_float(element_);
    const int most = !real && adds ? 1000 : 8;
    push(
        {.name = step.name, .form = step.form, .operand = step.operand, .value = most, .shift = real && !adds ? 2 : 0});
  }

  Element element_;
  std::optional<Scale> scale_;  ///< Set while 32-bit integers stand for real numbers.
  std::vector<Fused> chain_;
};

}  // namespace

Scale Scale::operator*(const Scale& other) const {
  const bool theirs = operand == Operand::constant || other.operand == Operand::channel;
  return {largest * other.largest, theirs ? other.operand : operand};
}

std::vector<Fused> lower_steps(std::span<const Step> steps, Element sums, std::optional<Scale> scale) {
  return StepLowering(sums, scale).run(steps);
}

}  // namespace convfuzz::importing
