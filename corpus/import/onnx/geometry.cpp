#include "corpus/import/onnx/geometry.hpp"

#include "corpus/import/lowering.hpp"
#include "generator/cases/layout.hpp"
#include "support/error.hpp"

namespace convfuzz::importing {
namespace {

int layer_size(int64_t value) { return checked_size(value, "a size"); }

/// A 1-D convolution is one row high.
class Convolution {
 public:
  Convolution(const Node& node, const LayerKind& kind, const OnnxGraph& graph)
      : node_(node),
        kind_(kind),
        data_(graph.input_shape(node, kind.data.value)),
        weights_(graph.input_shape(node, kind.weights.value)) {}

  Geometry read() {
    if (data_.size() != 3 && data_.size() != 4) throw InputError("it is not a 1-D or 2-D convolution");
    if (weights_.size() != data_.size()) throw InputError("its weights and its input differ in rank");
    const bool transposed = kind_.form == LayerKind::Form::transposed;
    if (transposed) w_.kind = Workload::Kind::transposed;
    read_extents(transposed);
    read_sizes("strides", w_.stride);
    read_sizes("dilations", w_.dilation);
    read_sizes("pads", w_.pad);
    read_sizes("output_padding", w_.output_pad);
    require_steps();
    const std::string& automatic = attribute(node_, "auto_pad").s();
    if (transposed) {
      crop_transposed(automatic);
    } else if (automatic.starts_with("SAME")) {
      pad_to_same(automatic == "SAME_UPPER");
    }
    const gen::Shape sums = gen::sum_shape(w_);
    Sizes output(sums.begin(), sums.end());
    if (flat_) output.erase(output.begin() + 2);
    return {w_, kind_.data, kind_.weights, output, 1, transposed ? 1 : 0};
  }

 private:
  void read_extents(bool transposed) {
    w_.batch = layer_size(data_[0]);
    w_.channels = layer_size(data_[1]);
    w_.height = flat_ ? 1 : layer_size(data_[2]);
    w_.width = layer_size(data_.back());
    w_.groups = layer_size(integer_attribute(node_, "group", 1));
    const int whole = layer_size(weights_[0]);
    const int grouped = layer_size(int64_t{layer_size(weights_[1])} * w_.groups);
    w_.filters = transposed ? grouped : whole;
    if ((transposed ? whole : grouped) != w_.channels) throw InputError("its weights do not fit its input's channels");
    w_.kernel = {flat_ ? 1 : layer_size(weights_[2]), layer_size(weights_.back())};
  }

  /// `sizes` are pairs of height and width. False when the node lacks the attribute.
  bool read_sizes(std::string_view name, std::span<int> sizes) const {
    const auto& given = attribute(node_, name).ints();
    if (given.empty()) return false;
    const int step = flat_ ? 2 : 1;
    const int count = static_cast<int>(sizes.size()) / step;
    if (given.size() != count) throw InputError(fmt::format("{} must have {} values", name, count));
    for (int i = 0; i < count; ++i) sizes[i * step + step - 1] = checked_size(given[i], name);
    return true;
  }

  void require_steps() const {
    if (std::ranges::min(w_.stride) < 1) throw InputError("strides must be at least 1");
  }

  /// The output has ceil(input / stride) elements.
  void pad_to_same(bool odd_last) {
    for (size_t side = 0; side < 2; ++side) {
      const int64_t size = side == 0 ? w_.height : w_.width;
      const int64_t window = int64_t{w_.kernel[side] - 1} * w_.dilation[side] + 1;
      const int64_t reach = (gen::ceil_div(size, w_.stride[side]) - 1) * w_.stride[side] + window;
      pad_both_ends(w_, side, std::max<int64_t>(0, reach - size), odd_last);
    }
  }

  /// The padding of a transposed convolution may be given by the output that it leaves.
  void crop_transposed(const std::string& automatic) {
    std::array<int, 2> wanted{w_.height * w_.stride[0], w_.width * w_.stride[1]};
    if (!read_sizes("output_shape", wanted) && !automatic.starts_with("SAME")) return;
    w_.pad = {};
    for (size_t side = 0; side < 2; ++side) {
      const int64_t excess = gen::sum_shape(w_)[2 + side] - wanted[side];
      if (excess < 0) {
        w_.output_pad[side] += checked_size(-excess, "padding");
      } else {
        pad_both_ends(w_, side, excess, automatic == "SAME_UPPER");
      }
    }
  }

  const Node& node_;
  const LayerKind& kind_;
  const Sizes& data_;
  const Sizes& weights_;
  const bool flat_ = data_.size() == 3;
  Workload w_;
};

/// One factor of a product: a stack of matrices, each with an axis that is summed and one that is kept.
struct Matrices {
  Slots slots;
  Sizes stack;
  int64_t summed = 1;
  int64_t kept = 1;
  int kept_axis = -1;  ///< A vector has none.

  Matrices(Slots where, const Sizes& shape, bool sums_last) : slots(where) {
    if (shape.empty()) throw InputError("a factor is a scalar");
    summed = shape.back();
    if (shape.size() == 1) return;
    const int last = static_cast<int>(shape.size()) - 1;
    stack.assign(shape.begin(), shape.end() - 2);
    summed = shape[sums_last ? last : last - 1];
    kept_axis = sums_last ? last - 1 : last;
    kept = shape[kept_axis];
  }
};

int size_times(int size, int64_t factor) { return layer_size(int64_t{size} * layer_size(factor)); }

/// The least factor of `size` that leaves at most `most`, or 1 when there is no small one.
int64_t fitting_factor(int64_t size, int64_t most) {
  constexpr int64_t kLargestStride = 64;
  for (int64_t factor = 1; factor <= kLargestStride; ++factor) {
    if (size % factor == 0 && size / factor <= most) return factor;
  }
  return 1;
}

/// Each row of the data is a pixel. An axis of the stack gives groups where both factors have it, and otherwise more
/// pixels or more filters.
Geometry read_product(const Node& node, const LayerKind& kind, const OnnxGraph& graph) {
  if (integer_attribute(node, "transBatchA") != 0 || integer_attribute(node, "transBatchB") != 0) {
    throw InputError("transposed batch axes are not supported");
  }
  Matrices left(kind.data, graph.input_shape(node, kind.data.value), integer_attribute(node, "transA") == 0);
  Matrices right(kind.weights, graph.input_shape(node, kind.weights.value), integer_attribute(node, "transB") != 0);
  if (left.summed != right.summed) {
    throw InputError(fmt::format("rows of {} do not fit columns of {}", left.summed, right.summed));
  }
  const size_t depth = std::max(left.stack.size(), right.stack.size());
  for (Sizes* stack : {&left.stack, &right.stack}) stack->insert(stack->begin(), depth - stack->size(), 1);

  const bool swapped = graph.input(node, kind.data.value).constant && !graph.input(node, kind.weights.value).constant;
  const Matrices& data = swapped ? right : left;
  const Matrices& weights = swapped ? left : right;
  Geometry result{{}, data.slots, weights.slots, {}, -1, weights.kept_axis};
  Workload& w = result.workload;
  w.height = layer_size(fitting_factor(data.kept, kLargestSize));
  w.width = layer_size(data.kept / w.height);
  w.filters = layer_size(weights.kept);
  for (size_t i = 0; i < depth; ++i) {
    const int64_t ours = data.stack[i];
    const int64_t theirs = weights.stack[i];
    if (ours != theirs && ours != 1 && theirs != 1) throw InputError("the batches of its factors do not fit");
    result.output.push_back(std::max(ours, theirs));
    w.filters = size_times(w.filters, theirs);
    int& grown = ours == theirs ? w.groups : w.height;
    grown = size_times(grown, ours);
  }
  // A stack of single rows is one row of pixels, which can be tiled.
  if (w.width == 1) std::swap(w.height, w.width);
  // A sum too long for the channels is spread over several rows, and so keeps every product.
  w.kernel[0] = w.stride[0] = layer_size(fitting_factor(data.summed, kLargestSize / w.groups));
  w.height = size_times(w.height, w.kernel[0]);
  w.channels = size_times(w.groups, data.summed / w.kernel[0]);
  for (const Matrices* factor : {&left, &right}) {
    if (factor->kept_axis < 0) continue;
    if (factor == &weights) result.channel_axis = static_cast<int>(result.output.size());
    result.output.push_back(factor->kept);
  }
  return result;
}

}  // namespace

Geometry read_geometry(const Node& node, const LayerKind& kind, const OnnxGraph& graph) {
  return kind.form == LayerKind::Form::product ? read_product(node, kind, graph)
                                               : Convolution(node, kind, graph).read();
}

}  // namespace convfuzz::importing
