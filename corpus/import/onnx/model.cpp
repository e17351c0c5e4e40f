#include <climits>

#include "corpus/import/onnx/layer.hpp"
#include "corpus/import/onnx/shapes.hpp"
#include "generator/cases/generator.hpp"
#include "support/error.hpp"

namespace convfuzz {
namespace importing {
namespace {

class ModelImporter {
 public:
  ModelImporter(const onnx::ModelProto& model, std::span<const Target> targets) : model_(model), targets_(targets) {}

  Import run() {
    find_functions_with_layers();
    add_graph(model_.graph(), nullptr);
    for (const onnx::ValueInfoProto& input : model_.graph().input()) result_.inputs.push_back(input.name());
    // Before IR version 4 the weights are listed as inputs too.
    for (const onnx::TensorProto& tensor : model_.graph().initializer()) std::erase(result_.inputs, tensor.name());
    return std::move(result_);
  }

 private:
  bool hides_layers(const Node& node) const { return functions_.contains({node.domain(), node.op_type()}); }

  void find_functions_with_layers() {
    for (bool grew = true; grew;) {
      grew = false;
      for (const onnx::FunctionProto& function : model_.functions()) {
        const auto counts = [&](const Node& node) { return is_layer(node) || hides_layers(node); };
        if (std::ranges::any_of(function.node(), counts)) {
          grew = functions_.emplace(function.domain(), function.name()).second || grew;
        }
      }
    }
  }

  void add_layer(const Node& node, const OnnxGraph& graph) {
    try {
      if (hides_layers(node)) throw InputError("it calls a function that has layers; inline the model's functions");
      const OnnxLayer layer = read_layer(node, graph, taken_);
      std::vector<Import::Record> records;
      for (const Target& target : targets_) {
        Draft draft = layer.draft;
        draft.line = position_;
        draft.subject.configuration = usual_configuration(target);
        schedule_as_usual(draft.subject);
        records.push_back(finish(std::move(draft)));
      }
      result_.records.insert(result_.records.end(), records.begin(), records.end());
      result_.layers.push_back({multiply_adds(layer.draft.subject.workload), true});
      taken_.insert(layer.nodes.begin(), layer.nodes.end());
    } catch (const InputError& error) {
      const std::string name = node.name().empty() ? "" : fmt::format(" '{}'", node.name());
      result_.skipped.push_back({position_, fmt::format("{}{}: {}", kind_of(node), name, error.what())});
      result_.layers.push_back({count_multiply_adds(node, graph)});
    }
  }

  // Protobuf refuses a message that nests over 100 deep, which bounds the recursion.
  void add_graph(const onnx::GraphProto& proto, const OnnxGraph* outer) {
    const OnnxGraph graph(proto, outer);
    for (const Node& node : proto.node()) {
      ++position_;
      if (is_layer(node) || hides_layers(node)) add_layer(node, graph);
      for (const onnx::AttributeProto& each : node.attribute()) {
        if (each.has_g()) add_graph(each.g(), &graph);
      }
    }
    for (const Node& node : proto.node()) {
      // What is computed from constants alone is a weight or a shape, and no kernel runs for it.
      if (!taken_.contains(&node) && (is_layer(node) || !graph.output(node).constant))
        ++result_.left_out[kind_of(node)];
    }
  }

  const onnx::ModelProto& model_;
  std::span<const Target> targets_;
  std::set<std::pair<std::string, std::string>> functions_;  ///< The domain and name of each that has layers.
  NodeSet taken_;
  Import result_;
  size_t position_ = 0;
};

}  // namespace
}  // namespace importing

Import import_onnx(std::string_view bytes, const std::string& file, std::span<const Target> targets,
                   const InputShapes& shapes) {
  onnx::ModelProto model;
  if (bytes.size() > INT_MAX || !model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      !model.has_graph()) {
    throw InputError(file + ": not an ONNX model");
  }
  try {
    importing::infer_shapes(model, shapes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  }
  return importing::ModelImporter(model, targets).run();
}

}  // namespace convfuzz
