#include "corpus/import/onnx/layer.hpp"

#include "generator/cases/element.hpp"
#include "generator/cases/fields.hpp"
#include "support/error.hpp"

namespace convfuzz::importing {
namespace {

/// How many of the links are worth fusing: those up to the last that computes, and the quantization of its result.
/// What dequantizes that again belongs to whoever reads it.
size_t useful_links(std::span<const Link> links) {
  size_t count = 1;
  bool quantized = false;
  for (size_t i = 0; i < links.size(); ++i) {
    for (const Step& step : links[i].steps) {
      if (step.name == "dequantize" || (step.name == "quantize" && quantized)) continue;
      quantized = step.name == "quantize";
      count = i + 1;
    }
    if (links[i].steps.empty() && count == i) ++count;
  }
  return count;
}

class LayerReader {
 public:
  LayerReader(const Node& node, const LayerKind& kind, const OnnxGraph& graph)
      : node_(node), kind_(kind), graph_(graph), geometry_(read_geometry(node, kind, graph)) {}

  OnnxLayer read(const NodeSet& taken) {
    w_ = geometry_.workload;
    if (!read_dequantized_factors()) read_stated_factors();
    const bool wide = gen::is_float(w_.input) || gen::bits_of(w_.input) >= 32;
    w_.accumulator = wide ? w_.input : Element::i32;
    require_valid(w_);
    fuse(find_links(node_, kind_, geometry_, graph_, taken));
    require_valid(w_);
    for (const auto& [knob, reason] : notes_) layer_.draft.cannot_honour(knob, reason);
    return layer_;
  }

 private:
  Element element_in(int index) const {
    const int type = graph_.input(node_, index).type;
    if (const std::optional<Element> element = element_of(type)) return *element;
    const std::string& name = onnx::TensorProto_DataType_Name(type);
    throw InputError(fmt::format("the element type {} is not supported", name.empty() ? std::to_string(type) : name));
  }

  void set_factors(const Quantization& data, const Quantization& weights) {
    w_.input = data.type;
    w_.input_zero = data.zero;
    w_.weight = weights.type;
    w_.weight_zero = weights.zero;
    scale_ = data.scale * weights.scale;
  }

  /// The QDQ form: a float operator between DequantizeLinear nodes stands for the integer one.
  bool read_dequantized_factors() {
    const std::optional<Dequantized> data = find_dequantized(graph_.input(node_, geometry_.data.value), graph_);
    const std::optional<Dequantized> weights = find_dequantized(graph_.input(node_, geometry_.weights.value), graph_);
    if (!data && !weights) return false;
    const auto in_floats = [&](const char* cause) {
      notes_.push_back({"quantization", fmt::format("{}, so the layer is computed in floats", cause)});
      return false;
    };
    if (!data || !weights) return in_floats("only one factor is quantized");
    if (!is_scaled_along(*data, -1, graph_) || !is_scaled_along(*weights, geometry_.filter_axis, graph_)) {
      return in_floats("a scale varies along another axis than the filters");
    }
    if (gen::bits_of(data->type) > 16) return in_floats("its input has over 16 bits");
    const Quantization first = read_quantization(*data->node, kLinearSlots, data->type, graph_, "x", notes_);
    set_factors(first, read_quantization(*weights->node, kLinearSlots, weights->type, graph_, "w", notes_));
    layer_.nodes = {data->node, weights->node};
    return true;
  }

  void read_stated_factors() {
    Quantization data = read_quantization(node_, geometry_.data, element_in(geometry_.data.value), graph_, "x", notes_);
    if (node_.op_type() == "DynamicQuantizeMatMul") {
      data = {Element::u8, {1, Fused::Operand::scalar}};
      notes_.push_back({"quantization", "the input is taken as quantized already, with a zero point of 0"});
    }
    set_factors(data,
                read_quantization(node_, geometry_.weights, element_in(geometry_.weights.value), graph_, "w", notes_));
    if (kind_.weights.scale < 0) scale_.reset();
  }

  void fuse(std::vector<Link> links) {
    // Each link that does anything makes an operation, or nearly; this bounds the tries below.
    links.resize(std::min(links.size(), 4 * gen::kLongestChain));
    for (;; links.pop_back()) {
      links.resize(useful_links(links));
      std::vector<Step> steps;
      for (const Link& link : links) steps.insert(steps.end(), link.steps.begin(), link.steps.end());
      w_.after = lower_steps(steps, w_.accumulator, scale_);
      if (w_.after.size() <= gen::kLongestChain || links.size() == 1) break;
    }
    for (const Link& link : links) {
      layer_.nodes.insert(layer_.nodes.end(), link.nodes.begin(), link.nodes.end());
      notes_.insert(notes_.end(), link.notes.begin(), link.notes.end());
    }
  }

  const Node& node_;
  const LayerKind& kind_;
  const OnnxGraph& graph_;
  const Geometry geometry_;
  OnnxLayer layer_;
  Workload& w_ = layer_.draft.subject.workload;
  std::optional<Scale> scale_;  ///< Of the sums, when they stand for real numbers.
  Notes notes_;
};

}  // namespace

OnnxLayer read_layer(const Node& node, const OnnxGraph& graph, const NodeSet& taken) {
  const LayerKind* kind = find_layer_kind(node);
  if (kind == nullptr) throw InputError("this kind of layer is not imported");
  return LayerReader(node, *kind, graph).read(taken);
}

}  // namespace convfuzz::importing
