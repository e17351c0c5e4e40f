#include "generator/cases/reference.hpp"

#include <bit>
#include <cmath>

#include "generator/cases/fused.hpp"

namespace convfuzz::gen {
namespace {

/// Integers are Bits, which wrap; floats are double, in which their sums are exact.
template <class T>
struct Array {
  Shape shape;
  std::vector<T> values = std::vector<T>(volume(shape));

  T* row(int64_t a, int64_t b, int64_t c) { return &values[((a * shape[1] + b) * shape[2] + c) * shape[3]]; }
};

template <class T>
T number_from(Bits bits, Element element, int zero) {
  if constexpr (std::is_same_v<T, double>) {
    return ir::to_double(bits, type_of(element));
  } else {
    return (is_signed(element) ? static_cast<Bits>(ir::to_signed(bits, type_of(element).bits)) : bits) - zero;
  }
}

template <class T>
Array<T> centred_array(const Elements& elements, const Shape& shape, Element element, int zero) {
  Array<T> array{shape};
  std::ranges::transform(elements, array.values.begin(),
                         [&](Bits bits) { return number_from<T>(bits, element, zero); });
  return array;
}

template <class T>
Array<T> with_padding(const Workload& w, Array<T> input) {
  Array<T> padded{{w.batch, w.channels, w.height + w.pad[0] + w.pad[2], w.width + w.pad[1] + w.pad[3]}};
  const auto fill = static_cast<T>(w.padding == Workload::Padding::constant ? int64_t{w.pad_value} - w.input_zero : 0);
  for (int64_t plane = 0; plane < int64_t{w.batch} * w.channels; ++plane) {
    for (int64_t y = 0; y < padded.shape[2]; ++y) {
      const int64_t row = Range{0, w.height - 1}.clamp(y - w.pad[0]);
      for (int64_t x = 0; x < padded.shape[3]; ++x) {
        const int64_t column = Range{0, w.width - 1}.clamp(x - w.pad[1]);
        const bool copied = w.padding == Workload::Padding::edge || (row == y - w.pad[0] && column == x - w.pad[1]);
        padded.row(0, plane, y)[x] = copied ? input.row(0, plane, row)[column] : fill;
      }
    }
  }
  return padded;
}

/// Calls `tap(n, filter, channel, ky, kx, channel in its group)` for each image and each tap of the kernel.
template <class Tap>
void for_each_tap(const Workload& w, Tap tap) {
  const int64_t channels = w.channels / w.groups;
  for (int64_t n = 0; n < w.batch; ++n) {
    for (int64_t f = 0; f < w.filters; ++f) {
      for (int64_t c = 0; c < channels; ++c) {
        for (int64_t ky = 0; ky < w.kernel[0]; ++ky) {
          for (int64_t kx = 0; kx < w.kernel[1]; ++kx) tap(n, f, f / (w.filters / w.groups) * channels + c, ky, kx, c);
        }
      }
    }
  }
}

/// `image` is padded, except for a transposed convolution.
template <class T, class Multiply>
Array<T> convolve(const Workload& w, Array<T>& image, Array<T>& weights, Multiply multiply) {
  Array<T> sums{sum_shape(w)};
  const auto direct = [&](auto n, auto f, auto channel, auto ky, auto kx, auto c) {
    const T weight = weights.row(f, c, ky)[kx];
    const int64_t width = sums.shape[3];
    for (int64_t y = 0; y < sums.shape[2]; ++y) {
      const T* from = image.row(n, channel, y * w.stride[0] + ky * w.dilation[0]) + kx * w.dilation[1];
      T* to = sums.row(n, f, y);
      for (int64_t x = 0; x < width; ++x) to[x] += multiply(from[x * w.stride[1]], weight);
    }
  };
  const auto transposed = [&](auto n, auto f, auto channel, auto ky, auto kx, auto c) {
    for (int64_t y = 0; y < w.height; ++y) {
      for (int64_t x = 0; x < w.width; ++x) {
        const int64_t row = y * w.stride[0] + ky * w.dilation[0] - w.pad[0];
        const int64_t column = x * w.stride[1] + kx * w.dilation[1] - w.pad[1];
        if (row < 0 || row >= sums.shape[2] || column < 0 || column >= sums.shape[3]) continue;
        sums.row(n, f, row)[column] += multiply(image.row(n, channel, y)[x], weights.row(f, c, ky)[kx]);
      }
    }
  };
  const auto backward = [&](auto n, auto f, auto channel, auto ky, auto kx, auto) {
    for (int64_t y = 0; y < weights.shape[2]; ++y) {
      const T* from = image.row(n, channel, y * w.stride[0] + ky * w.dilation[0]) + kx * w.dilation[1];
      for (int64_t x = 0; x < weights.shape[3]; ++x) {
        sums.row(0, f, ky)[kx] += multiply(from[x * w.stride[1]], weights.row(f, n, y)[x]);
      }
    }
  };
  switch (w.kind) {
    case Workload::Kind::direct: for_each_tap(w, direct); break;
    case Workload::Kind::transposed: for_each_tap(w, transposed); break;
    case Workload::Kind::backward_weight: for_each_tap(w, backward); break;
  }
  return sums;
}

/// The largest magnitude among some floats, and the largest power of two, up to 1, that divides them all.
struct Spread {
  double largest = 0;
  double grain = 1;

  explicit Spread(const std::vector<double>& values) {
    for (const double value : values) {
      largest = std::max(largest, std::abs(value));
      while (value / grain != std::floor(value / grain)) grain /= 2;
    }
  }
};

/// Whether the products can be added in any order without rounding.
bool sums_are_exact(const Workload& w, const Array<double>& image, const Array<double>& weights,
                    const Exactness& exactness) {
  const Spread a(image.values);
  const Spread b(weights.values);
  const auto holds = [&](Element element, double magnitude) {
    return magnitude <= std::ldexp(a.grain * b.grain, precision_of(element)) && a.grain * b.grain >= 0x1p-14;
  };
  double heaviest = 0;
  const size_t terms = weights.values.size() / w.filters;
  for (size_t first = 0; first < weights.values.size(); first += terms) {
    double sum = 0;
    for (size_t i = first; i < first + terms; ++i) sum += std::abs(weights.values[i]);
    heaviest = std::max(heaviest, sum);
  }
  // A factor of 0 does not excuse the other from fitting the accumulator's type.
  const double largest = std::max(a.largest, a.grain);
  return holds(w.accumulator, largest * std::max(heaviest, b.grain) * exactness.growth) &&
         (!exactness.narrow_products || holds(w.weight, largest * b.largest));
}

template <class T>
std::optional<Elements> sums_of(const Workload& w, const Elements& input, const Elements& weight_elements,
                                const Exactness& exactness) {
  Array<T> image = centred_array<T>(input, input_shape(w), element_after(w.before, w.input), w.input_zero);
  if (w.kind != Workload::Kind::transposed) image = with_padding(w, std::move(image));
  Array<T> weights = centred_array<T>(weight_elements, weight_shape(w), w.weight, w.weight_zero);
  const Type type = type_of(w.accumulator);
  Elements sums;
  if constexpr (std::is_same_v<T, double>) {
    if (exactness.required && !sums_are_exact(w, image, weights, exactness)) return std::nullopt;
    for (const double sum : convolve(w, image, weights, std::multiplies<>()).values)
      sums.push_back(ir::from_double(sum, type));
  } else {
    const auto count = [&](Bits a, Bits b) -> Bits {
      const Bits bits = w.product == Workload::Product::and_   ? a & b
                        : w.product == Workload::Product::xor_ ? a ^ b
                                                               : ~(a ^ b);
      return std::popcount(ir::truncate(bits, bits_of(w.weight)));
    };
    sums = w.product == Workload::Product::multiply ? convolve(w, image, weights, std::multiplies<>()).values
                                                    : convolve(w, image, weights, count).values;
    for (Bits& sum : sums) sum = ir::truncate(sum, type.bits);
  }
  return sums;
}

bool apply_chain(const Chain& chain, const std::vector<Elements>& operands, const Shape& shape, bool exact,
                 Elements& values) {
  if (chain.program.result == 0) return true;
  std::vector<Bits> inputs(1 + operands.size());
  std::vector<Bits> space;
  for (size_t i = 0; i < values.size(); ++i) {
    inputs[0] = values[i];
    for (size_t k = 0; k < operands.size(); ++k) {
      const bool whole_tensor = chain.operands[k].fused.operand == Fused::Operand::tensor;
      inputs[k + 1] = operands[k][whole_tensor ? i : i / (shape[2] * shape[3]) % operands[k].size()];
    }
    const std::optional<Bits> result = chain.program.evaluate(inputs, exact, space);
    if (!result) return false;
    values[i] = *result;
  }
  return true;
}

std::optional<Elements> pooled(const Workload& w, Element element, Array<Bits> source) {
  const Program program = compile_pool(w, element);
  const Shape shape = output_shape(w);
  const auto [height, width] = w.pool_window;
  Elements result;
  std::vector<Bits> window(static_cast<size_t>(height) * width);
  std::vector<Bits> space;
  for (int64_t i = 0; i < volume(shape); ++i) {
    const int64_t x = i % shape[3];
    const int64_t y = i / shape[3] % shape[2];
    for (int k = 0; k < height * width; ++k) {
      window[k] = source.row(0, i / shape[3] / shape[2], y * height + k / width)[x * width + k % width];
    }
    const std::optional<Bits> value = program.evaluate(window, false, space);
    if (!value) return std::nullopt;
    result.push_back(*value);
  }
  return result;
}

}  // namespace

std::optional<Elements> reference(const Workload& w, const Tensors& tensors, const Exactness& exactness) {
  Elements input = tensors.input;
  // A float product before the convolution could be contracted into its sum, so there it may not round either.
  const bool exact = exactness.required && is_float(w.accumulator);
  if (!apply_chain(compile_chain(w.before, w.input), tensors.before, input_shape(w), exact, input)) return std::nullopt;
  std::optional<Elements> values = is_float(w.accumulator) ? sums_of<double>(w, input, tensors.weights, exactness)
                                                           : sums_of<Bits>(w, input, tensors.weights, exactness);
  Chain after = compile_chain(w.after, w.accumulator);
  if (exactness.contracts) after.program.allow_contraction(w.pool == Workload::Pool::average);
  if (!values || !apply_chain(after, tensors.after, sum_shape(w), false, *values)) return std::nullopt;
  return w.pool == Workload::Pool::none ? values : pooled(w, after.result, {sum_shape(w), std::move(*values)});
}

}  // namespace convfuzz::gen
