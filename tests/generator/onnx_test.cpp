#define ONNX_ML 1
#define ONNX_NAMESPACE onnx
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include <bit>
#include <map>

#include "generator/cases/reference.hpp"
#include "support/files.hpp"

// The reference against the test vectors of Debian's libonnx-testdata.
namespace convfuzz::gen {
namespace {

const fs::path kVectors = "/usr/share/libonnx-testdata/data";

template <class Message>
Message read_message(const fs::path& path) {
  Message message;
  EXPECT_TRUE(message.ParseFromString(read_file(path))) << path;
  return message;
}

Element element_of(const onnx::TensorProto& tensor) {
  static const std::map<int, Element> elements{{onnx::TensorProto::FLOAT, Element::f32},
                                               {onnx::TensorProto::UINT8, Element::u8},
                                               {onnx::TensorProto::INT8, Element::i8},
                                               {onnx::TensorProto::INT32, Element::i32}};
  return elements.at(tensor.data_type());
}

Elements elements_of(const onnx::TensorProto& tensor) {
  Elements elements;
  for (int64_t i = 0; bytes_for(i, element_of(tensor)) < std::ssize(tensor.raw_data()); ++i) {
    elements.push_back(element_at(tensor.raw_data(), i, element_of(tensor)));
  }
  return elements;
}

float real_of(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

/// One model of a single node, as a workload and its tensors.
struct Vector {
  onnx::NodeProto node;
  std::vector<onnx::TensorProto> inputs;
  Workload w;
  Tensors tensors;

  Vector(const onnx::GraphProto& graph, const fs::path& data) : node(graph.node(0)) {
    int files = 0;
    for (const std::string& name : node.input()) {
      const auto stored =
          std::ranges::find_if(graph.initializer(), [&](const auto& each) { return each.name() == name; });
      inputs.push_back(stored != graph.initializer().end()
                           ? *stored
                           : read_message<onnx::TensorProto>(data / fmt::format("input_{}.pb", files++)));
    }
  }

  const onnx::AttributeProto* attribute(const std::string& name) const {
    const auto found = std::ranges::find_if(node.attribute(), [&](const auto& each) { return each.name() == name; });
    return found == node.attribute().end() ? nullptr : &*found;
  }

  void read_list(const std::string& name, std::span<int> values) const {
    if (const auto* found = attribute(name)) std::ranges::copy(found->ints(), values.begin());
  }

  int zero_point(size_t input) const {
    return input < inputs.size() ? static_cast<int>(elements_of(inputs[input])[0]) : 0;
  }

  /// Padding that ONNX leaves to be worked out from the shape of the output.
  void infer_padding(const onnx::TensorProto& output) {
    const auto* automatic = attribute("auto_pad");
    if (automatic == nullptr && attribute("output_shape") == nullptr) return;
    for (int side = 0; side < 2; ++side) {
      const int64_t wanted = output.dims(2 + side);
      const int64_t window = (w.kernel[side] - 1) * w.dilation[side] + 1;
      const auto total = static_cast<int>(w.kind == Workload::Kind::transposed
                                              ? sum_shape(w)[2 + side] - wanted
                                              : (wanted - 1) * w.stride[side] + window - input_shape(w)[2 + side]);
      if (total < 0) w.output_pad[side] -= total;
      if (total <= 0) continue;
      w.pad[side] = automatic != nullptr && automatic->s() == "SAME_UPPER" ? total / 2 : total - total / 2;
      w.pad[side + 2] = total - w.pad[side];
    }
  }

  /// ONNX keeps transposed weights as channels x filters of one group.
  void transpose_weights() {
    const Elements stored = tensors.weights;
    const int taps = w.kernel[0] * w.kernel[1];
    const int channels = w.channels / w.groups;
    const int filters = w.filters / w.groups;
    for (int i = 0; i < std::ssize(stored); ++i) {
      const int channel = i / taps / filters;
      const int filter = channel / channels * filters + i / taps % filters;
      tensors.weights[(filter * channels + channel % channels) * taps + i % taps] = stored[i];
    }
  }

  /// A case has one zero point for all filters, and a ConvInteger may have one for each.
  void centre_weights() {
    w.weight_zero = zero_point(3);
    const Elements zeros = inputs.size() > 3 ? elements_of(inputs[3]) : Elements();
    if (zeros.size() < 2) return;
    w.weight = Element::i16;
    w.weight_zero = 0;
    for (size_t i = 0; i < tensors.weights.size(); ++i)
      tensors.weights[i] = (tensors.weights[i] - zeros[i * zeros.size() / tensors.weights.size()]) & 0xffff;
  }

  void requantize() {
    w.input_zero = zero_point(2);
    w.weight_zero = zero_point(5);
    const auto scale = [&](size_t input) { return real_of(elements_of(inputs[input])[0]); };
    tensors.after.emplace_back(w.filters, std::bit_cast<uint32_t>(scale(1) * scale(4) / scale(6)));
    w.after = {{"convert", Element::f32},
               {.name = "quantize", .type = Element::i32, .form = 13, .operand = Fused::Operand::channel},
               {.name = "add", .value = zero_point(7)},
               {"saturate", element_of(inputs[7])}};
  }

  void translate(const onnx::TensorProto& output) {
    const onnx::TensorProto& weights = inputs[node.op_type() == "QLinearConv" ? 3 : 1];
    const auto extent = [](const onnx::TensorProto& tensor, int i) { return static_cast<int>(tensor.dims(i)); };
    w = {.kind = node.op_type() == "ConvTranspose" ? Workload::Kind::transposed : Workload::Kind::direct,
         .batch = extent(inputs[0], 0),
         .channels = extent(inputs[0], 1),
         .height = extent(inputs[0], 2),
         .width = extent(inputs[0], 3),
         .filters = extent(output, 1),
         .groups = attribute("group") != nullptr ? static_cast<int>(attribute("group")->i()) : 1,
         .kernel = {extent(weights, 2), extent(weights, 3)},
         .input = element_of(inputs[0]),
         .weight = element_of(weights),
         .accumulator = is_float(element_of(weights)) ? Element::f32 : Element::i32};
    read_list("strides", w.stride);
    read_list("dilations", w.dilation);
    read_list("pads", w.pad);
    read_list("output_padding", w.output_pad);
    infer_padding(output);
    tensors = {elements_of(inputs[0]), elements_of(weights)};
    if (w.kind == Workload::Kind::transposed) transpose_weights();
    if (node.op_type() == "QLinearConv") {
      requantize();
    } else if (node.op_type() == "ConvInteger") {
      w.input_zero = zero_point(2);
      centre_weights();
    } else if (inputs.size() > 2) {
      w.after = {{.name = "add", .operand = Fused::Operand::channel}};
      tensors.after = {elements_of(inputs[2])};
    }
  }
};

TEST(Reference, MatchesTheOnnxVectors) {
  if (!fs::exists(kVectors)) GTEST_SKIP() << "libonnx-testdata is not installed";
  std::map<std::string, int> checked{{"Conv", 0}, {"ConvInteger", 0}, {"QLinearConv", 0}, {"ConvTranspose", 0}};
  for (const char* suite : {"node", "pytorch-converted"}) {
    for (const fs::path& folder : list_folder(kVectors / suite)) {
      const onnx::GraphProto graph = read_message<onnx::ModelProto>(folder / "model.onnx").graph();
      if (graph.node_size() != 1 || !checked.contains(graph.node(0).op_type())) continue;
      const auto output = read_message<onnx::TensorProto>(folder / "test_data_set_0/output_0.pb");
      if (output.dims_size() != 4) continue;
      SCOPED_TRACE(folder);
      Vector vector(graph, folder / "test_data_set_0");
      vector.translate(output);
      const Elements actual = reference(vector.w, vector.tensors, {.required = false}).value();
      const Elements expected = elements_of(output);
      ASSERT_EQ(actual.size(), expected.size());
      if (element_of(output) != Element::f32) {
        EXPECT_EQ(actual, expected);
      }
      for (size_t i = 0; i < actual.size() && element_of(output) == Element::f32; ++i) {
        ASSERT_NEAR(real_of(actual[i]), real_of(expected[i]), 1e-5);
      }
      ++checked[graph.node(0).op_type()];
    }
  }
  EXPECT_GE(checked["Conv"], 15);
  EXPECT_GE(checked["ConvInteger"], 2);
  EXPECT_GE(checked["QLinearConv"], 1);
  EXPECT_GE(checked["ConvTranspose"], 8);
}

}  // namespace
}  // namespace convfuzz::gen
