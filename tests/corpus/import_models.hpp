#pragma once
#define ONNX_ML 1
#define ONNX_NAMESPACE onnx
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <onnx/defs/parser.h>

#include "corpus/import/import.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/layout.hpp"
#include "support/text.hpp"

// Models written in ONNX's text syntax, and short descriptions of what they import as.
namespace convfuzz {

/// `constants` without elements become weights whose elements are not in the file. The output is called y.
inline onnx::ModelProto parse_model(std::string_view inputs, std::string_view constants, std::string_view nodes,
                                    int opset = 14) {
  const std::string text = fmt::format(
      R"(<ir_version: 8, opset_import: ["" : {}, "com.microsoft" : 1]> g ({}) => (float[] y) <{}> {{ {} }})", opset,
      inputs, constants.empty() ? "float unused" : constants, nodes);
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, text.c_str());
  EXPECT_TRUE(status.IsOK()) << status.ErrorMessage();
  onnx::GraphProto& graph = *model.mutable_graph();
  for (const onnx::ValueInfoProto& info : graph.value_info()) {
    if (std::ranges::count(graph.initializer(), info.name(), [](const auto& each) { return each.name(); }) > 0)
      continue;
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(info.name());
    tensor.set_data_type(info.type().tensor_type().elem_type());
    for (const auto& size : info.type().tensor_type().shape().dim()) tensor.add_dims(size.dim_value());
  }
  graph.clear_value_info();
  for (onnx::ValueInfoProto& output : *graph.mutable_output()) output.clear_type();
  return model;
}

inline Import import_model(const onnx::ModelProto& model, const InputShapes& shapes = {}) {
  return import_onnx(model.SerializeAsString(), "model.onnx", parse_targets("x86"), shapes);
}

inline Import import_graph(std::string_view inputs, std::string_view constants, std::string_view nodes,
                           int opset = 14) {
  return import_model(parse_model(inputs, constants, nodes, opset));
}

inline std::string element_name(Element element) { return split(gen::kElementNames)[static_cast<size_t>(element)]; }

/// Each operation with its operand or a rounded constant, and the type that it converts to.
inline std::string describe_chain(const Workload& w) {
  std::vector<std::string> words;
  Element element = w.accumulator;
  for (const Fused& fused : w.after) {
    const gen::FusedKind& kind = *gen::find_fused(fused.name);
    std::string word = fused.name;
    if (fused.operand != Fused::Operand::constant) {
      word += ":" + split("constant channel tensor scalar folded")[static_cast<size_t>(fused.operand)];
    } else if (kind.second != gen::FusedKind::Second::none) {
      word += fmt::format(":{:.4g}", std::ldexp(fused.value, -fused.shift));
    }
    element = gen::element_after(fused, element);
    words.push_back(kind.result == gen::FusedKind::Result::same ? word : word + ">" + element_name(element));
  }
  return fmt::to_string(fmt::join(words, " "));
}

/// Such as "u8-128*i8 1x16x14x14 8x16x3x3 relu": the types less their zero points, the input, the weights, the chain.
inline std::vector<std::string> describe_layers(const Import& found) {
  const auto factor = [](Element element, int zero) {
    return element_name(element) + (zero == 0 ? "" : fmt::format("{:+}", -zero));
  };
  std::vector<std::string> layers;
  for (const Import::Record& record : found.records) {
    const Workload& w = record.subject.workload;
    layers.emplace_back(trim(fmt::format("{}*{} {} {} {}", factor(w.input, w.input_zero),
                                         factor(w.weight, w.weight_zero), fmt::join(gen::input_shape(w), "x"),
                                         fmt::join(gen::weight_shape(w), "x"), describe_chain(w))));
  }
  for (const Import::Skipped& skipped : found.skipped) layers.push_back("skipped " + skipped.reason);
  return layers;
}

}  // namespace convfuzz
