#pragma once
#include <onnx/onnx_pb.h>

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "generator/cases/case.hpp"

// What an ONNX graph says about its values. Nothing here trusts the model to be well formed.
namespace convfuzz::importing {

using Node = onnx::NodeProto;
using Sizes = std::vector<int64_t>;

struct OnnxValue {
  int type = onnx::TensorProto::UNDEFINED;
  std::optional<Sizes> shape;   ///< Only when every size is known.
  bool constant = false;        ///< It does not depend on the elements of an input.
  std::vector<double> numbers;  ///< The elements of a small constant, where they can be worked out.
  const Node* producer = nullptr;
  std::vector<const Node*> readers;  ///< One for each use. The graph's outputs are read by null.
};

/// An index of a graph, which must outlive it. A graph inside a node also sees the values of `outer`.
class OnnxGraph {
 public:
  explicit OnnxGraph(const onnx::GraphProto& graph, const OnnxGraph* outer = nullptr);

  /// These three give an empty value for one that is absent.
  const OnnxValue& value(const std::string& name) const;
  const OnnxValue& input(const Node& node, int index) const;
  const OnnxValue& output(const Node& node) const;
  /// Throws InputError, which says what would help, when the input is missing or its shape is open.
  const Sizes& input_shape(const Node& node, int index) const;
  /// Where an axis of a view's input is in its output, or -1 when it is split or merged.
  int axis_after(const Node& view, int axis) const;

 private:
  void add_node(const Node& node);
  void add_reads(const onnx::GraphProto& inner, const Node& owner);

  const OnnxGraph* outer_;
  std::unordered_map<std::string, OnnxValue> values_;
  std::string open_inputs_;  ///< As the flags that would close them.
};

/// The operator, after its domain unless that is ONNX's own: "Conv", "com.microsoft.FusedConv".
std::string kind_of(const Node& node);
/// Whether the node passes the elements of its first input on, at most in another shape or order.
bool is_view(const Node& node);
bool has_input(const Node& node, int index);
/// An empty attribute when the node lacks it.
const onnx::AttributeProto& attribute(const Node& node, std::string_view name);
int64_t integer_attribute(const Node& node, std::string_view name, int64_t otherwise = 0);
double real_attribute(const Node& node, std::string_view name, double otherwise);

/// A float, since the sizes of a file may multiply to anything.
double count_elements(const Sizes& shape);
/// Nothing for a type that a case cannot hold.
std::optional<Element> element_of(int type);

}  // namespace convfuzz::importing
