#include "corpus/import/onnx/constants.hpp"

#include <cmath>

#include "generator/cases/layout.hpp"

namespace convfuzz::importing {
namespace {

using Numbers = std::vector<double>;

constexpr double kMostNumbers = 32768;  // One for each channel.

double number_from(gen::Bits bits, Element element) {
  if (gen::is_float(element)) return ir::to_double(bits, gen::type_of(element));
  const int width = gen::bits_of(element);
  bits = ir::truncate(bits, width);
  return gen::is_signed(element) ? static_cast<double>(ir::to_signed(bits, width)) : static_cast<double>(bits);
}

/// The bytes that the tensor would have as raw data.
std::string raw_bytes(const onnx::TensorProto& tensor, Element element) {
  std::string bytes = tensor.raw_data();
  const auto append = [&](const auto& values) {
    for (const auto value : values) {
      bytes.append(reinterpret_cast<const char*>(&value), std::min<size_t>(sizeof value, gen::bytes_for(1, element)));
    }
  };
  append(tensor.float_data());
  append(tensor.int32_data());
  append(tensor.int64_data());
  append(tensor.uint64_data());
  return bytes;
}

/// An index that may count from the end, as a place from 0 to `size`.
ptrdiff_t place_in(double index, size_t size) {
  const auto end = static_cast<double>(size);
  return std::isnan(index) ? 0 : static_cast<ptrdiff_t>(std::clamp(index < 0 ? index + end : index, 0.0, end));
}

Numbers slice_of(const Numbers& all, double start, double end) {
  const ptrdiff_t first = place_in(start, all.size());
  return {all.begin() + first, all.begin() + std::max(first, place_in(end, all.size()))};
}

class Evaluator {
 public:
  Evaluator(const Node& node, const OnnxGraph& graph) : node_(node), graph_(graph) {}

  Numbers run() const {
    const std::string kind = kind_of(node_);
    if (kind == "Constant") return from_attribute();
    if (kind == "Shape") return shape();
    if (in(0).empty()) return {};
    if (kind == "ConstantOfShape") return filled();
    if (kind == "Cast") return is_whole(static_cast<int>(integer_attribute(node_, "to"))) ? truncated(in(0)) : in(0);
    if (is_view(node_) && (kind != "Transpose" || is_list(0))) return in(0);
    if (kind == "Floor") return each(1, [](const Numbers& x) { return std::floor(x[0]); });
    if (kind == "Add") return each(2, [](const Numbers& x) { return x[0] + x[1]; });
    if (kind == "Sub") return each(2, [](const Numbers& x) { return x[0] - x[1]; });
    if (kind == "Mul") return each(2, [](const Numbers& x) { return x[0] * x[1]; });
    if (kind == "Equal") return each(2, [](const Numbers& x) { return x[0] == x[1] ? 1.0 : 0.0; });
    if (kind == "Where") return each(3, [](const Numbers& x) { return x[0] != 0 ? x[1] : x[2]; });
    if (kind == "Div") return quotient();
    if (!is_list(0)) return {};
    return kind == "Gather" ? gathered() : kind == "Slice" ? sliced() : kind == "Concat" ? joined() : Numbers();
  }

 private:
  const Numbers& in(int index) const { return graph_.input(node_, index).numbers; }

  bool is_list(int index) const {
    const std::optional<Sizes>& shape = graph_.input(node_, index).shape;
    return shape && shape->size() <= 1;
  }

  static bool is_whole(int type) { return element_of(type) && !gen::is_float(*element_of(type)); }

  static Numbers truncated(Numbers numbers) {
    for (double& number : numbers) number = std::trunc(number);
    return numbers;
  }

  Numbers from_attribute() const {
    if (node_.attribute_size() != 1) return {};
    const onnx::AttributeProto& given = node_.attribute(0);
    if (given.has_f()) return {given.f()};
    if (given.has_i()) return {static_cast<double>(given.i())};
    if (!given.floats().empty()) return {given.floats().begin(), given.floats().end()};
    return {given.ints().begin(), given.ints().end()};
  }

  Numbers shape() const {
    const Sizes sizes = graph_.input(node_, 0).shape.value_or(Sizes());
    return slice_of({sizes.begin(), sizes.end()}, static_cast<double>(integer_attribute(node_, "start")),
                    static_cast<double>(integer_attribute(node_, "end", INT64_MAX)));
  }

  Numbers filled() const {
    double count = 1;
    for (const double size : in(0)) count *= size;
    const Numbers fill = attribute(node_, "value").has_t() ? read_numbers(attribute(node_, "value").t()) : Numbers{0};
    return count >= 1 && count <= kMostNumbers && !fill.empty() ? Numbers(static_cast<size_t>(count), fill[0])
                                                                : Numbers();
  }

  Numbers each(int operands, double (*compute)(const Numbers&)) const {
    size_t count = 1;
    for (int i = 0; i < operands; ++i) count = std::max(count, in(i).size());
    for (int i = 0; i < operands; ++i) {
      if (in(i).size() != 1 && (in(i).size() != count || !is_list(i))) return {};
    }
    Numbers results;
    Numbers x(operands);
    for (size_t at = 0; at < count; ++at) {
      for (int i = 0; i < operands; ++i) x[i] = in(i)[at % in(i).size()];
      results.push_back(compute(x));
    }
    return results;
  }

  Numbers quotient() const {
    const int type = graph_.input(node_, 0).type;
    if (type == onnx::TensorProto::UNDEFINED) return {};
    const Numbers exact = each(2, [](const Numbers& x) { return x[0] / x[1]; });
    return is_whole(type) ? truncated(exact) : exact;
  }

  Numbers gathered() const {
    Numbers results;
    for (const double index : in(1)) {
      const ptrdiff_t place = place_in(index, in(0).size());
      if (place == std::ssize(in(0))) return {};
      results.push_back(in(0)[place]);
    }
    return results;
  }

  Numbers sliced() const {
    // Before opset 10 the bounds are attributes.
    const auto bound = [&](const char* name, int index) {
      const auto& stated = attribute(node_, name).ints();
      return stated.empty() ? in(index) : Numbers(stated.begin(), stated.end());
    };
    const Numbers starts = bound("starts", 1);
    const Numbers ends = bound("ends", 2);
    if (starts.size() != 1 || ends.size() != 1 || (has_input(node_, 4) && in(4) != Numbers{1})) return {};
    return slice_of(in(0), starts[0], ends[0]);
  }

  Numbers joined() const {
    Numbers results;
    for (int i = 0; i < node_.input_size(); ++i) {
      if (in(i).empty() || static_cast<double>(results.size()) > kMostNumbers) return {};
      results.insert(results.end(), in(i).begin(), in(i).end());
    }
    return results;
  }

  const Node& node_;
  const OnnxGraph& graph_;
};

}  // namespace

Numbers read_numbers(const onnx::TensorProto& tensor) {
  const std::optional<Element> element = element_of(tensor.data_type());
  const double count = count_elements({tensor.dims().begin(), tensor.dims().end()});
  if (!element || !(count >= 1 && count <= kMostNumbers)) return {};
  const std::string bytes = raw_bytes(tensor, *element);
  Numbers numbers(static_cast<size_t>(count));
  if (std::ssize(bytes) != gen::bytes_for(std::ssize(numbers), *element)) return {};
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    numbers[i] = number_from(gen::element_at(bytes, i, *element), *element);
  }
  return numbers;
}

Numbers compute_numbers(const Node& node, const OnnxGraph& graph) { return Evaluator(node, graph).run(); }

}  // namespace convfuzz::importing
