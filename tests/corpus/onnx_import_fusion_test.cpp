#include "generator/cases/generator.hpp"
#include "tests/corpus/import_models.hpp"

namespace convfuzz {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Pair;

struct Following {
  const char* nodes;  ///< They read c, the layer's result.
  const char* chain;
  const char* left_out = "";
};

void expect_chain(const Import& found, const Following& expected) {
  SCOPED_TRACE(expected.nodes);
  ASSERT_EQ(found.records.size(), 1) << describe_layers(found).at(0);
  EXPECT_EQ(describe_chain(found.records[0].subject.workload), expected.chain);
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : found.left_out) kinds.insert(kinds.end(), count, kind);
  EXPECT_EQ(kinds, split(expected.left_out));
  EXPECT_EQ(decode(encode(found.records[0].subject), "case.json"), found.records[0].subject);
  EXPECT_TRUE(make_harness(found.records[0].subject)) << "it cannot be run";
}

TEST(OnnxFusion, FloatNodesAfterALayer) {
  const Following rows[] = {
      {"y = Relu(c)", "relu"},
      {"y = Clip(c, zero, six)", "relu6"},
      {"k = Constant<value = float {6.0}>() y = Clip(c, zero, k)", "relu6"},
      {"y = Clip(c, zero)", "relu"},
      {"y = Clip(c, , six)", "min:6"},
      {"y = Clip<min = -1.0, max = 1.5>(c)", "max:-1 min:1.5"},
      {"y = Clip(c, bound, six)", "max:scalar min:6"},
      {"y = LeakyRelu<alpha = 0.1>(c)", "leaky_relu:0.1"},
      {"y = PRelu(c, planes)", "leaky_relu:channel"},
      {"y = HardSwish(c)", "hard_swish"},
      {"h = HardSigmoid<alpha = 0.16666667>(c) y = Mul(c, h)", "hard_swish"},
      {"y = HardSigmoid(c)", "multiply:0.2 add:0.5 clamp:1"},
      {"n = BatchNormalization(c, b, b, b, b) y = Relu(n)", "multiply:channel add:channel relu"},
      {"s = Add(other, c) y = Relu(s)", "add:tensor relu"},
      {"y = Sum(c, other, planes)", "add:tensor add:channel"},
      {"m = Mul(c, planes) d = Div(m, six) y = Sub(d, bound)", "multiply:channel divide:6 subtract:scalar"},
      {"d = Dropout(c) y = Relu(d)", "relu"},
      {"t = Transpose<perm = [0, 2, 3, 1]>(c) s = Add(t, b) y = Relu(s)", "add:channel relu", "Transpose"},
      {"y = QuantizeLinear(c, six)", "quantize:0.1667>u8"},
      {"y = Cast<to = 10>(c)", "convert>f16"},
      // Nothing is fused past a value that is needed twice, or a node that no operation computes.
      {"r = Relu(c) y = Add(r, c)", "", "Add Relu"},
      {"y = Relu(c) z = Abs(y)", "relu", "Abs"},
      {"s = Sigmoid(c) y = Relu(s)", "", "Relu Sigmoid"},
      {"y = Add(c, larger)", "", "Add"},
      {"y = Div(six, c)", "", "Div"}};
  for (const Following& row : rows) {
    expect_chain(import_graph("float[1,4,6,6] x, float[1,8,6,6] other, float[2,8,6,6] larger, float bound",
                              "float[8,4,1,1] w, float[8] b, float[8,1,1] planes, float zero = {0}, float six = {6}",
                              std::string("c = Conv(x, w) ") + row.nodes),
                 row);
  }
}

TEST(OnnxFusion, HalfPrecisionLayers) {
  const Import found = import_graph("float16[1,4,6,6] x", "float16[8,4,1,1] w, float16[8] b",
                                    "c = Conv(x, w, b) n = BatchNormalization(c, b, b, b, b) y = LeakyRelu(n)");
  EXPECT_THAT(describe_layers(found),
              ElementsAre("f16*f16 1x4x6x6 8x4x1x1 add:channel multiply:channel add:channel leaky_relu:0.01"));
}

TEST(OnnxFusion, OneOfTwoLayersGetsTheirSum) {
  const Import found =
      import_graph("float[1,4,6,6] x", "float[8,4,1,1] w", "a = Conv(x, w) b = Conv(x, w) s = Add(a, b) y = Relu(s)");
  EXPECT_THAT(describe_layers(found),
              ElementsAre("f32*f32 1x4x6x6 8x4x1x1 add:tensor relu", "f32*f32 1x4x6x6 8x4x1x1"));
  EXPECT_THAT(found.left_out, IsEmpty());
}

TEST(OnnxFusion, AChainEndsWhereACaseIsFull) {
  std::string nodes = "v0 = Conv(x, w)";
  for (int i = 0; i < 20; ++i) nodes += fmt::format(" v{} = Abs(v{})", i + 1, i);
  const Import found = import_graph("float[1,4,6,6] x", "float[8,4,1,1] w", nodes);
  EXPECT_EQ(found.records.at(0).subject.workload.after.size(), 16);
  EXPECT_THAT(found.left_out, ElementsAre(Pair("Abs", 4)));
}

TEST(OnnxFusion, FusedConvHasItsResidualAndActivation) {
  const auto fused = [](std::string_view attributes) {
    return import_graph("float[1,4,6,6] x, float[1,8,6,6] z", "float[8,4,1,1] w, float[8] b",
                        fmt::format("y = com.microsoft.FusedConv<{}>(x, w, b, z)", attributes));
  };
  const Following rows[] = {
      {R"(activation = "Clip", activation_params = [0.0, 6.0])", "add:channel add:tensor relu6"},
      {R"(activation = "LeakyRelu", activation_params = [0.25])", "add:channel add:tensor leaky_relu:0.25"}};
  for (const Following& row : rows) expect_chain(fused(row.nodes), row);
  EXPECT_THAT(fused(R"(activation = "Tanh")").records.at(0).unhonoured,
              ElementsAre(Field(&Import::Unhonoured::knob, "activation")));
}

// The sums have a scale of 0.5 * 0.25, and results one of 0.5.
constexpr const char* kQuantizedInputs = "uint8[1,4,6,6] x, uint8[1,8,6,6] other, float[1,8,6,6] real";
constexpr const char* kQuantizedConstants =
    "int8[8,4,1,1] w, int32[8] b, float[8] bn, float half = {0.5}, float quarter = {0.25}, uint8 z = {100}, "
    "float[8] each = {0.25, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}, float[4] four = {1, 2, 3, 4}, uint8 u0 = {0}, "
    "int8 i0 = {0}, int8 iz = {-3}, float zero = {0}, float six = {6}";

Import import_quantized(const std::string& nodes) { return import_graph(kQuantizedInputs, kQuantizedConstants, nodes); }

TEST(OnnxQuantized, NodesAfterAQdqLayer) {
  const Following rows[] = {
      {"y = QuantizeLinear(c, half, i0)", "requantize:0.25>i8"},
      {"y = QuantizeLinear(c, half, z)", "requantize:0.25>i32 add:100 saturate>u8"},
      {"r = Relu(c) y = QuantizeLinear(r, half)", "relu requantize:0.25>u8"},
      {"r = Clip(c, zero, six) y = QuantizeLinear(r, half, iz)", "requantize:0.25>i32 clamp:12 add:-3 saturate>i8"},
      {"y = Identity(c)", "dequantize:0.125>f32"},
      {"n = BatchNormalization(c, bn, bn, bn, bn) r = Relu(n) y = QuantizeLinear(r, half, u0)",
       "dequantize:0.125>f32 multiply:channel add:channel relu quantize:2>u8"},
      {"o = DequantizeLinear(other, half, z) s = Add(c, o) r = Relu(s) y = QuantizeLinear(r, half, u0)",
       "add:tensor relu requantize:0.25>u8"},
      {"s = Add(c, real) y = QuantizeLinear(s, half, u0)", "dequantize:0.125>f32 add:tensor quantize:2>u8"},
      {"q = QuantizeLinear(c, half, i0) d = DequantizeLinear(q, half, i0) r = Relu(d) y = QuantizeLinear(r, quarter, "
       "u0)",
       "requantize:0.25>i8 convert>i32 relu requantize:2>u8"},
      {"q = QuantizeLinear(c, half, z) d = DequantizeLinear(q, half, z) o = DequantizeLinear(other, half, z) "
       "s = Add(d, o) y = QuantizeLinear(s, quarter, u0)",
       "requantize:0.25>i32 add:100 saturate>u8 convert>i32 subtract:100 add:tensor requantize:2>u8"},
      {"q = QuantizeLinear(c, half, u0) d = DequantizeLinear(q, half, u0) y = Sigmoid(d)", "requantize:0.25>u8",
       "DequantizeLinear Sigmoid"}};
  for (const Following& row : rows) {
    expect_chain(import_quantized(std::string("xf = DequantizeLinear(x, half, z) wf = DequantizeLinear(w, quarter, i0) "
                                              "c = Conv(xf, wf) ") +
                                  row.nodes),
                 row);
  }
}

// ONNX defines the result as saturate(round(clip(sum * x_scale * w_scale) / y_scale) + y_zero_point).
TEST(OnnxQuantized, TheChainComputesWhatOnnxDefines) {
  const Import found = import_graph(
      "uint8[1,4,6,6] x",
      "int8[8,4,1,1] w, float a = {0.0173}, float b = {0.0041}, float s = {0.037}, uint8 z = {31}, float zero = {0}, "
      "float six = {6}",
      "xf = DequantizeLinear(x, a) wf = DequantizeLinear(w, b) c = Conv(xf, wf) r = Clip(c, zero, six) "
      "y = QuantizeLinear(r, s, z)");
  const gen::Chain chain = gen::compile_chain(found.records.at(0).subject.workload.after, Element::i32);
  std::vector<gen::Bits> space;
  for (int sum = -20'000; sum < 120'000; sum += 97) {
    const double real = std::clamp(sum * double{0.0173F} * double{0.0041F}, 0.0, 6.0);
    const std::vector<gen::Bits> inputs{ir::truncate(sum, 32)};
    ASSERT_EQ(chain.program.evaluate(inputs, false, space), std::nearbyint(real / double{0.037F}) + 31) << sum;
  }
}

TEST(OnnxQuantized, TiesRoundToEven) {
  const Import found = import_quantized(
      "xf = DequantizeLinear(x, half, z) wf = DequantizeLinear(w, quarter, i0) c = Conv(xf, wf) "
      "y = QuantizeLinear(c, half, iz)");
  const gen::Chain chain = gen::compile_chain(found.records.at(0).subject.workload.after, Element::i32);
  std::vector<gen::Bits> space;
  // A sum counts a quarter, and the zero point of -3 is added after the rounding.
  for (const auto& [sum, rounded] : {std::pair(2, 0), {6, 2}, {10, 2}, {-2, 0}, {-6, -2}, {11, 3}, {9000, 130}}) {
    const std::vector<gen::Bits> inputs{ir::truncate(sum, 32)};
    EXPECT_EQ(chain.program.evaluate(inputs, false, space), ir::truncate(rounded - 3, 8)) << sum;
  }
}

TEST(OnnxQuantized, ScalesForEachFilterAndABias) {
  const Import found = import_quantized(
      "xf = DequantizeLinear(x, half, z) wf = DequantizeLinear<axis = 0>(w, each) bf = DequantizeLinear<axis = 0>(b, "
      "each) "
      "c = Conv(xf, wf, bf) y = QuantizeLinear(c, half, u0)");
  EXPECT_THAT(describe_layers(found), ElementsAre("u8-100*i8 1x4x6x6 8x4x1x1 add:channel requantize:channel>u8"));
  EXPECT_THAT(found.records.at(0).unhonoured, IsEmpty());
  EXPECT_THAT(found.left_out, IsEmpty());
}

TEST(OnnxQuantized, WhatCannotBeSummedInIntegersSaysSo) {
  for (const char* nodes :
       {"wf = DequantizeLinear(w, half) xf = Cast<to = 1>(x) y = Conv(xf, wf)",
        "wf = DequantizeLinear<axis = 1>(w, four) xf = DequantizeLinear(x, half) y = Conv(xf, wf)"}) {
    const Import found = import_quantized(nodes);
    EXPECT_THAT(describe_layers(found), ElementsAre("f32*f32 1x4x6x6 8x4x1x1"));
    EXPECT_THAT(found.records.at(0).unhonoured, ElementsAre(Field(&Import::Unhonoured::knob, "quantization")));
  }
}

TEST(OnnxQuantized, WeightsBehindQuantizeAndTranspose) {
  const Import found = import_graph(
      "float[3,2,2] x", "float[2,4] w, float s = {0.5}, float[2] each = {1, 2}, int8[2] zs = {5, 5}, int8 z = {-7}",
      "xq = QuantizeLinear(x, s, z) xd = DequantizeLinear(xq, s, z) xf = Flatten(xd) "
      "wq = QuantizeLinear<axis = 0>(w, each, zs) wd = DequantizeLinear<axis = 0>(wq, each, zs) wt = Transpose(wd) "
      "c = MatMul(xf, wt) y = QuantizeLinear(c, s)");
  EXPECT_THAT(describe_layers(found), ElementsAre("i8+7*i8-5 1x4x1x3 2x4x1x1 requantize:channel>u8"));
  EXPECT_THAT(found.left_out, ElementsAre(Pair("Flatten", 1), Pair("QuantizeLinear", 1)));
}

TEST(OnnxQuantized, GroupedDepthwiseAndTransposedLayers) {
  const std::array<const char*, 3> rows[] = {
      {"int8[8,2,3,3] w", "wf = DequantizeLinear<axis = 0>(w, each) c = Conv<group = 4>(xf, wf)", "8x2x3x3"},
      {"int8[8,1,3,3] w", "wf = DequantizeLinear<axis = 0>(w, each) c = Conv<group = 8, pads = [1, 1, 1, 1]>(xf, wf)",
       "8x1x3x3"},
      {"int8[8,8,2,2] w", "wf = DequantizeLinear(w, each) c = ConvTranspose<strides = [2, 2]>(xf, wf)", "8x8x2x2"}};
  for (const auto& [weights, nodes, shape] : rows) {
    const Import found = import_graph(
        "uint8[1,8,12,12] x", fmt::format("{}, float[8] each, float s = {{0.5}}, uint8 z = {{3}}", weights),
        fmt::format("d = DequantizeLinear(x, s, z) xf = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(d) {} "
                    "y = QuantizeLinear(c, s)",
                    nodes));
    EXPECT_THAT(describe_layers(found), ElementsAre(fmt::format("u8-3*i8 1x8x6x6 {} requantize:channel>u8", shape)));
    EXPECT_THAT(found.left_out, ElementsAre(Pair("MaxPool", 1)));
  }
}

TEST(OnnxQuantized, FourBitWeights) {
  onnx::ModelProto model = parse_model("uint8[1,4,6,6] x", "int8[8,4,1,1] w, float s = {0.5}",
                                       "xf = DequantizeLinear(x, s) wf = DequantizeLinear(w, s) y = Conv(xf, wf)", 21);
  for (onnx::TensorProto& tensor : *model.mutable_graph()->mutable_initializer()) {
    if (tensor.name() == "w") tensor.set_data_type(22);
  }
  EXPECT_THAT(describe_layers(import_model(model)), ElementsAre("u8*i4 1x4x6x6 8x4x1x1 dequantize:0.25>f32"));
}

TEST(OnnxQuantized, OperatorsThatAreQuantizedThemselves) {
  EXPECT_THAT(
      describe_layers(import_quantized("c = QLinearConv(x, half, z, w, each, i0, half, u0, b) "
                                       "y = com.microsoft.QLinearAdd(other, half, z, c, half, u0, quarter, u0)")),
      ElementsAre(
          "u8-100*i8 1x4x6x6 8x4x1x1 add:channel requantize:channel>u8 convert>i32 add:tensor requantize:2>u8"));
  const auto product = [](const char* nodes) {
    return describe_layers(
        import_graph("uint8[3,4] x, float[3,4] real",
                     "int8[4,8] w, int32[8] b, float[8] f, float s = {0.5}, uint8 z = {9}, int8 i = {2}", nodes));
  };
  const std::string layer = "u8-9*i8-2 1x4x1x3 8x4x1x1";
  EXPECT_THAT(product("y = MatMulInteger(x, w, z, i)"), ElementsAre(layer));
  EXPECT_THAT(product("y = QLinearMatMul(x, s, z, w, s, i, s, z)"),
              ElementsAre(layer + " requantize:0.5>i32 add:9 saturate>u8"));
  EXPECT_THAT(product("y = com.microsoft.QGemm(x, s, z, w, s, i, b)"),
              ElementsAre(layer + " add:channel dequantize:0.25>f32"));
  EXPECT_THAT(product("q, qs, qz = DynamicQuantizeLinear(real) m = MatMulInteger(q, w, qz) c = Cast<to = 1>(m) "
                      "k = Mul(qs, s) p = Mul(c, k) y = Add(p, f)"),
              ElementsAre("u8*i8 1x4x1x3 8x4x1x1 convert>f32 multiply:scalar add:channel"));
}

TEST(OnnxQuantized, AScaleOfZeroCostsOnlyItsLayer) {
  EXPECT_THAT(describe_layers(import_quantized("y = QLinearConv(x, zero, z, w, half, i0, half, u0)")),
              ElementsAre("skipped QLinearConv: x_scale is 0"));
}

}  // namespace
}  // namespace convfuzz
