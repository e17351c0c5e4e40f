#include "corpus/import/onnx/quantization.hpp"

#include <cmath>

#include "generator/cases/element.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz::importing {
namespace {

bool has_several(const OnnxValue& value) { return value.shape && count_elements(*value.shape) > 1; }

/// These only move or choose elements, so they do to integers what they do to the floats that those stand for.
bool keeps_scale(const Node& node) {
  return is_view(node) || has(std::array{"MaxPool", "Pad", "Slice"}, kind_of(node));
}

Scale read_scale(const OnnxValue& value, const std::string& role) {
  constexpr double kTypical = 1.0 / 64;
  const bool known = !value.numbers.empty();
  const double largest = known ? std::ranges::max(value.numbers) : kTypical;
  if (!std::isfinite(largest) || largest <= 0) throw InputError(fmt::format("{}_scale is {}", role, largest));
  using enum Fused::Operand;
  return {largest, has_several(value) ? channel : known ? constant : scalar};
}

int read_zero(const OnnxValue& value, Element type, const std::string& name, Notes& notes) {
  if (value.numbers.empty()) {
    notes.push_back({name, "it is not a constant of the model, so 0 is used"});
    return 0;
  }
  const double first = value.numbers[0];
  const gen::Range range = gen::range_of(type);
  if (!(first >= static_cast<double>(std::max<int64_t>(range.low, -INT32_MAX)) &&
        first <= static_cast<double>(std::min<int64_t>(range.high, INT32_MAX)))) {
    throw InputError(fmt::format("{} of {} does not fit its tensor's type", name, first));
  }
  if (std::ranges::count(value.numbers, first) != std::ssize(value.numbers)) {
    notes.push_back({name, "the first serves all channels"});
  }
  return static_cast<int>(first);
}

}  // namespace

Quantization read_quantization(const Node& node, Slots slots, Element type, const OnnxGraph& graph,
                               const std::string& role, Notes& notes) {
  Quantization result{type};
  if (has_input(node, slots.scale)) result.scale = read_scale(graph.input(node, slots.scale), role);
  if (has_input(node, slots.zero)) {
    result.zero = read_zero(graph.input(node, slots.zero), type, role + "_zero_point", notes);
  }
  return result;
}

std::optional<Dequantized> find_dequantized(const OnnxValue& value, const OnnxGraph& graph) {
  std::vector<const Node*> views;
  const Node* node = value.producer;
  for (; node != nullptr && keeps_scale(*node); node = graph.input(*node, 0).producer) {
    if (std::ranges::count(views, node) > 0) return std::nullopt;  // A malformed graph may have a cycle.
    views.insert(views.begin(), node);
  }
  if (node == nullptr || kind_of(*node) != "DequantizeLinear") return std::nullopt;
  const std::optional<Element> type = element_of(graph.input(*node, 0).type);
  if (!type || gen::is_float(*type)) return std::nullopt;
  return Dequantized{node, *type, views};
}

bool is_scaled_along(const Dequantized& source, int axis, const OnnxGraph& graph) {
  if (!has_several(graph.input(*source.node, 1))) return true;
  const std::optional<Sizes>& shape = graph.input(*source.node, 0).shape;
  if (!shape || axis < 0 || integer_attribute(*source.node, "block_size") != 0) return false;
  const int64_t stated = integer_attribute(*source.node, "axis", 1);
  int place = static_cast<int>(stated < 0 ? stated + std::ssize(*shape) : stated);
  for (const Node* view : source.views) place = graph.axis_after(*view, place);
  return place == axis;
}

}  // namespace convfuzz::importing
