#include "corpus/import/onnx/fusion.hpp"

#include <cmath>

#include "corpus/import/onnx/activations.hpp"
#include "generator/cases/element.hpp"
#include "support/error.hpp"

namespace convfuzz::importing {
namespace {

/// Walks down from a layer. Each method that reads a node adds to `link_`, and is false when it cannot be fused.
class Follower {
  using enum Fused::Operand;

 public:
  Follower(const Geometry& geometry, const OnnxGraph& graph, const NodeSet& taken)
      : graph_(graph), taken_(taken), shape_(geometry.output), channel_axis_(geometry.channel_axis) {}

  std::vector<Link> run(const Node& layer, const LayerKind& kind) {
    read_layer(layer, kind);
    std::vector<Link> links{std::exchange(link_, {})};
    // A malformed graph may have a cycle.
    NodeSet seen;
    for (const Node* last = &layer; last != nullptr && seen.insert(last).second;) {
      last = read_next(*last);
      if (last != nullptr) links.push_back(std::exchange(link_, {}));
    }
    return links;
  }

 private:
  bool add(const std::vector<Step>& steps) {
    link_.steps.insert(link_.steps.end(), steps.begin(), steps.end());
    return !steps.empty();
  }

  void read_layer(const Node& node, const LayerKind& kind) {
    link_.nodes.push_back(&node);
    const double alpha = real_attribute(node, "alpha", 1);
    if (!std::isfinite(alpha)) throw InputError("alpha is not a finite number");
    if (alpha != 1) add({{.name = "multiply", .value = alpha}});
    if (has_input(node, kind.bias) && real_attribute(node, "beta", 1) != 0) {
      if (kind.form != LayerKind::Form::product) {
        add({{.name = "add", .operand = channel, .whole = true}});
      } else if (!read_operand("add", node, kind.bias, true)) {
        throw InputError("the shape of its bias is not known, or does not fit");
      }
    }
    if (has_input(node, kind.residual)) add({{.name = "add", .operand = tensor}});
    if (const std::string& name = attribute(node, "activation").s();
        !name.empty() && !add(read_fused_activation(node))) {
      link_.notes.push_back({"activation", fmt::format("no fused operation computes {}", name)});
    }
    if (has_input(node, kind.result.scale) && !read_quantize(node, kind.result, graph_.input(node, 0).type)) {
      throw InputError("the type of its result is not supported");
    }
  }

  /// Null when nothing more can be fused; otherwise the node whose output the walk has reached.
  const Node* read_next(const Node& last) {
    const OnnxValue& value = graph_.output(last);
    const auto is_free = [&](const Node* node) { return node != nullptr && !taken_.contains(node); };
    if (value.readers.empty() || !std::ranges::all_of(value.readers, is_free)) return nullptr;
    if (value.readers.size() == 2) return read_hard_swish(*value.readers[0], *value.readers[1]);
    const Node& node = *value.readers[0];
    // A view that moves elements is not in the case, though the walk goes on past it.
    if (!is_view(node) || node.op_type() == "Identity" || node.op_type() == "Dropout") link_.nodes.push_back(&node);
    const int slot = static_cast<int>(std::ranges::find(node.input(), last.output(0)) - node.input().begin());
    return value.readers.size() == 1 && read_node(node, slot) ? &node : nullptr;
  }

  /// `slot` is the input that comes from the layer.
  bool read_node(const Node& node, int slot) {
    static const std::map<std::string, std::string> commuting{
        {"Add", "add"}, {"Sum", "add"}, {"Mul", "multiply"}, {"Min", "min"}, {"Max", "max"}};
    const std::string kind = kind_of(node);
    if (const auto found = commuting.find(kind); found != commuting.end()) {
      for (int i = 0; i < node.input_size(); ++i) {
        if (i != slot && !read_operand(found->second, node, i)) return false;
      }
      return true;
    }
    if (kind == "Sub" && read_operand("subtract", node, 1 - slot)) {
      link_.steps.back().form = slot;
      return true;
    }
    if (kind == "com.microsoft.QLinearAdd") return read_quantized_add(node, slot);
    if (slot != 0) return false;
    if (is_view(node)) return read_view(node);
    if (kind == "PRelu") return read_operand("leaky_relu", node, 1);
    if (kind == "Div") return read_division(node);
    if (kind == "Cast") return read_cast(node);
    if (kind == "BatchNormalization") {
      if (channel_axis_ != 1 || node.output_size() != 1) return false;
      return add({{.name = "multiply", .operand = channel}, {.name = "add", .operand = channel}});
    }
    if (kind == "QuantizeLinear")
      return is_per_channel(node) && read_quantize(node, kLinearSlots, onnx::TensorProto::UINT8);
    if (kind == "DequantizeLinear") return is_per_channel(node) && read_dequantize(node, kLinearSlots);
    return add(read_activation(node, graph_));
  }

  /// Before opset 14 it is written as x * HardSigmoid(x).
  const Node* read_hard_swish(const Node& gate, const Node& product) {
    const bool is_gate = kind_of(gate) == "HardSigmoid" && real_attribute(gate, "beta", 0.5) == 0.5 &&
                         std::abs(real_attribute(gate, "alpha", 0) * 6 - 1) < 1e-4;
    if (!is_gate || kind_of(product) != "Mul" || graph_.output(gate).readers != std::vector{&product}) return nullptr;
    link_ = {{{.name = "hard_swish"}}, {&gate, &product}};
    return &product;
  }

  bool read_view(const Node& node) {
    if (!graph_.output(node).shape) return false;
    channel_axis_ = graph_.axis_after(node, channel_axis_);
    shape_ = *graph_.output(node).shape;
    return true;
  }

  /// How an operand varies over the result. Nothing when it would make the result larger.
  std::optional<Fused::Operand> spread_of(const OnnxValue& value, const Node& node, bool is_bias) const {
    if (!value.shape || value.shape->size() > shape_.size()) return std::nullopt;
    const Sizes& sizes = *value.shape;
    const int64_t spare = std::ssize(shape_) - std::ssize(sizes);
    // Before opset 7 an attribute may say where the axes are matched.
    const int64_t first = std::clamp<int64_t>(integer_attribute(node, "axis", spare), 0, spare);
    bool along_channels = true;
    for (int64_t i = 0; i < std::ssize(sizes); ++i) {
      if (sizes[i] == 1) continue;
      if (sizes[i] != shape_[first + i]) return std::nullopt;
      along_channels = along_channels && first + i == channel_axis_;
    }
    if (count_elements(sizes) == 1)
      return value.numbers.size() == 1 && std::isfinite(value.numbers[0]) ? constant : scalar;
    return along_channels && (is_bias || count_elements(sizes) < count_elements(shape_)) ? channel : tensor;
  }

  bool read_operand(const std::string& name, const Node& node, int index, bool is_bias = false) {
    const OnnxValue& value = graph_.input(node, index);
    const std::optional<Fused::Operand> spread = spread_of(value, node, is_bias || value.constant);
    if (!spread) return false;
    Step step{.name = name, .operand = *spread, .whole = is_bias || value.constant};
    if (spread == constant) step.value = value.numbers[0] * real_attribute(node, "beta", 1);
    // The bias of a quantized operator is in units of its sums already.
    if (spread == constant && is_bias && value.type == onnx::TensorProto::INT32) step.operand = scalar;
    if (const std::optional<Dequantized> source = find_dequantized(value, graph_); source && !value.constant) {
      step.whole = true;
      link_.nodes.push_back(source->node);
      note_quantized_operand();
    }
    return std::isfinite(step.value) && add({step});
  }

  void note_quantized_operand() {
    link_.notes.push_back({"residual", "it is read in 32 bits, as if it had been brought to the layer's scale before"});
  }

  bool read_division(const Node& node) {
    const OnnxValue& divisor = graph_.input(node, 1);
    if (!divisor.constant || !read_operand("multiply", node, 1)) return false;
    Step& step = link_.steps.back();
    if (step.operand == constant && step.value >= 1 && step.value <= 256 && step.value == std::floor(step.value)) {
      step.name = "divide";
      return true;
    }
    // Any other constant is inverted ahead of time.
    if (step.operand == constant) step.value = 1 / step.value;
    return gen::is_float(element_of(divisor.type).value_or(Element::i32)) && std::isfinite(step.value);
  }

  bool read_cast(const Node& node) {
    const std::optional<Element> type = element_of(static_cast<int>(integer_attribute(node, "to")));
    if (!type) return false;
    return add({{.name = "convert", .quantization = {*type}}});
  }

  bool is_per_channel(const Node& node) const { return is_scaled_along({&node}, channel_axis_, graph_); }

  /// `usual` is the type of a result that has no zero point.
  bool read_quantize(const Node& node, Slots slots, int usual) {
    const int stated = static_cast<int>(integer_attribute(node, "output_dtype"));
    const int zero = graph_.input(node, slots.zero).type;
    return read_conversion("quantize", node, slots, zero != 0 ? zero : stated != 0 ? stated : usual);
  }

  bool read_dequantize(const Node& node, Slots slots) {
    return read_conversion("dequantize", node, slots, graph_.input(node, slots.value).type);
  }

  bool read_conversion(const std::string& name, const Node& node, Slots slots, int type) {
    const std::optional<Element> element = element_of(type);
    if (!element || gen::is_float(*element)) return false;
    return add({{.name = name, .quantization = read_quantization(node, slots, *element, graph_, "y", link_.notes)}});
  }

  /// Its inputs are two tensors, each with a scale and a zero point, then those of the result.
  bool read_quantized_add(const Node& node, int slot) {
    if ((slot != 0 && slot != 3) || !read_dequantize(node, {slot, slot + 1, slot + 2})) return false;
    if (!read_operand("add", node, 3 - slot)) return false;
    Step& sum = link_.steps.back();
    sum.whole = true;
    if (sum.operand == constant) sum.operand = scalar;
    if (!graph_.input(node, 3 - slot).constant) note_quantized_operand();
    return read_quantize(node, {-1, 6, 7}, graph_.input(node, slot).type);
  }

  const OnnxGraph& graph_;
  const NodeSet& taken_;
  Sizes shape_;  ///< Of the value that the walk has reached.
  int channel_axis_;
  Link link_;
};

}  // namespace

std::vector<Link> find_links(const Node& layer, const LayerKind& kind, const Geometry& geometry, const OnnxGraph& graph,
                             const NodeSet& taken) {
  return Follower(geometry, graph, taken).run(layer, kind);
}

}  // namespace convfuzz::importing
