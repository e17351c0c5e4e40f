#include "corpus/import/import.hpp"

#include <gmock/gmock.h>

#include "generator/cases/generator.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace convfuzz {
namespace {

using enum Axis;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kFloatLayer =
    R"([["TENSOR", [1, 16, 12, 12], "float32"], ["TENSOR", [32, 16, 3, 3], "float32"], [1, 1], [1, 1, 1, 1], [1, 1], "float32"])";
constexpr const char* kX86Knobs =
    R"([["tile_ic", "sp", [-1, 4]], ["tile_oc", "sp", [2, 16]], ["tile_ow", "sp", [-1, 6]], ["unroll_kw", "ot", true]])";
constexpr const char* kArmTarget = "llvm -device=arm_cpu -mtriple=aarch64-linux-gnu -mattr=+neon";

std::string log_line(std::string_view knobs = kX86Knobs, std::string_view target = "llvm -mcpu=core-avx2",
                     std::string_view task = "conv2d_NCHWc.x86", std::string_view arguments = kFloatLayer) {
  return fmt::format(
      R"({{"input": ["{}", "{}", {}, {{}}], "config": {{"entity": {}}}, "result": [[Infinity], 0, 1, 2]}})"
      "\n",
      target, task, arguments, knobs);
}

Import::Record only_record(const Import& found) {
  for (const auto& [line, reason] : found.skipped) ADD_FAILURE() << line << ": " << reason;
  EXPECT_EQ(found.records.size(), 1);
  return found.records.at(0);
}

auto knob(const char* name) { return Field(&Import::Unhonoured::knob, name); }

TEST(TuningLog, X86KnobsBecomeChannelBlocksAndATile) {
  const auto [line, subject, unhonoured] = only_record(import_tuning_log(log_line()));
  EXPECT_EQ(subject.workload.input_layout, "NCHW4c");
  EXPECT_EQ(subject.workload.weight_layout, "OIHW4i16o");
  EXPECT_EQ(subject.schedule.vector, f);
  EXPECT_EQ(subject.schedule.lanes, 16);
  EXPECT_THAT(subject.schedule.tile, ElementsAre(1, 1, 1, 1, 6, 1, 1, 3));
  EXPECT_EQ(subject.configuration.cpu, "core-avx2");
  EXPECT_THAT(unhonoured, IsEmpty());
}

TEST(TuningLog, BothFormatsGiveTheSameCase) {
  const std::string old_format = fmt::format(
      R"({{"i": ["llvm -mcpu=core-avx2", "topi_x86_conv2d", [], {{}}, ["conv2d", [1, 16, 12, 12, "float32"], )"
      R"([32, 16, 3, 3, "float32"], [1, 1], [1, 1], [1, 1], "NCHW", "float32"], {{"e": {}, "t": "direct"}}], "v": 0.1}})",
      kX86Knobs);
  EXPECT_EQ(only_record(import_tuning_log(old_format)).subject, only_record(import_tuning_log(log_line())).subject);
}

TEST(TuningLog, Int8GetsTheTargetsDotProduct) {
  const char* layer =
      R"([["TENSOR", [1, 4, 12, 12, 4], "uint8"], ["TENSOR", [2, 4, 3, 3, 1, 16, 4], "int8"], 1, 1, 1, "NCHW4c", "int32"])";
  const Case subject =
      only_record(import_tuning_log(log_line(kX86Knobs, "llvm -mcpu=cascadelake", "conv2d_NCHWc_int8.x86", layer)))
          .subject;
  EXPECT_EQ(subject.workload.channels, 16);
  EXPECT_EQ(subject.workload.filters, 32);
  EXPECT_THAT(emit(subject).text(), HasSubstr("vpdpbusd"));
}

TEST(TuningLog, ArmAnnotationsChooseVectorTileAndLoop) {
  const char* knobs = R"([["tile_co", "sp", [8, 4]], ["tile_oh", "sp", [6, 2]], ["tile_ow", "sp", [4, 3]], )"
                      R"(["ann_reduce", "an", ["none", "unroll"]], ["ann_spatial", "an", ["none", "unroll", "vec"]]])";
  const Schedule s =
      only_record(import_tuning_log(log_line(knobs, kArmTarget, "conv2d_nchw_spatial_pack.arm_cpu"))).subject.schedule;
  EXPECT_EQ(s.algorithm, Schedule::Algorithm::spatial_pack);
  EXPECT_EQ(s.vector, f);
  EXPECT_EQ(s.lanes, 4);
  EXPECT_THAT(s.tile, ElementsAre(1, 1, 1, 1, 3, 1, 1, 3));
  EXPECT_EQ(s.block[y], 2);
  EXPECT_EQ(s.order.back(), y);
}

TEST(TuningLog, ArmTemplates) {
  const Import found = import_tuning_log(read_text(fs::path(CONVFUZZ_SOURCE) / "tests/data/tuning/arm_templates.log"));
  ASSERT_EQ(found.records.size(), 4);
  const Schedule& pack = found.records[0].subject.schedule;
  EXPECT_EQ(std::tuple(pack.vector, pack.lanes, pack.tile[x]), std::tuple(f, 8, 4));
  EXPECT_THAT(pack.order, ElementsAre(n, g, y, x, f, ry, rx, rc));
  EXPECT_THAT(found.records[0].unhonoured, ElementsAre(knob("compat")));

  const Schedule& depthwise = found.records[1].subject.schedule;
  EXPECT_EQ(std::tuple(depthwise.vector, depthwise.lanes), std::tuple(g, 8));
  EXPECT_THAT(depthwise.tile, ElementsAre(1, 1, 1, 2, 2, 1, 3, 3));
  EXPECT_EQ(depthwise.border, Schedule::Border::select);
  EXPECT_EQ(found.records[2].subject.schedule.vector, g);
  EXPECT_THAT(found.records[3].subject.workload.pad, ElementsAre(3, 3, 3, 3));
  for (size_t i = 1; i < 4; ++i) EXPECT_THAT(found.records[i].unhonoured, IsEmpty()) << i;
}

Import::Record arm_record(std::string_view task, std::string_view data, std::string_view kernel, std::string_view knobs,
                          std::string_view rest = R"(1, 1, 1, "float32")", std::string_view type = "float32") {
  const std::string arguments =
      fmt::format(R"([["TENSOR", {0}, "{2}"], ["TENSOR", {1}, "{2}"], {3}])", data, kernel, type, rest);
  return only_record(import_tuning_log(log_line(knobs, std::string(kArmTarget) + ",+dotprod", task, arguments)));
}

TEST(TuningLog, NhwcSpatialPackOrdersItsLoopsInBothVersions) {
  const auto order = [](std::string_view annotations) {
    const std::string knobs =
        fmt::format(R"([["tile_co", "sp", [-1, 8]], ["tile_oh", "sp", [-1, 2]], ["tile_ow", "sp", [-1, 4]], )"
                    R"(["reorder_conv", "re", [0, 1, 2, 3, 7, 4, 5, 6, 8, 9]], ["ann_spatial", "an", {}]])",
                    annotations);
    return arm_record("conv2d_nhwc_spatial_pack.arm_cpu", "[1, 8, 8, 8]", "[3, 3, 8, 16]", knobs)
        .subject.schedule.order;
  };
  EXPECT_THAT(order(R"(["none", "vec"])"), ElementsAre(n, g, f, y, ry, rx, rc, x));
  EXPECT_THAT(order(R"(["none", "none", "vec"])"), ElementsAre(n, g, f, x, ry, rx, y, rc));
}

TEST(TuningLog, NhwcDepthwiseKeepsItsTileAsLoopsUnlessUnrolled) {
  const char* knobs = R"([["tile_c", "sp", [-1, 4]], ["tile_h", "sp", [-1, 2]], ["tile_w", "sp", [-1, 4]], )"
                      R"(["unroll_tile", "ot", false], ["data_pad_strategy", "ot", 1]])";
  const Schedule s =
      arm_record("depthwise_conv2d_nhwc.arm_cpu", "[1, 8, 8, 16]", "[3, 3, 16, 1]", knobs).subject.schedule;
  EXPECT_EQ(std::tuple(s.vector, s.lanes, s.border), std::tuple(g, 4, Schedule::Border::stage));
  EXPECT_THAT(s.block, ElementsAre(0, 0, 0, 2, 4, 0, 0, 0));
  EXPECT_THAT(s.tile, testing::Each(1));
}

TEST(TuningLog, DepthwiseSpatialPackPermutesNineLoops) {
  const char* knobs =
      R"([["tile_co", "sp", [-1, 4]], ["tile_oh", "sp", [-1, 2]], ["tile_ow", "sp", [-1, 4]], )"
      R"(["reorder_0", "re", [0, 1, 2, 3, 4, 5, 8, 6, 7]], ["ann_spatial", "an", ["none", "vec", "none"]], )"
      R"(["reorder_1", "re", [0, 1, 2, 3, 4, 5, 6]], ["data_pad_inline", "ot", 1], ["conv_inline", "ot", 3]])";
  const auto [line, subject, unhonoured] =
      arm_record("depthwise_conv2d_nchw_spatial_pack.arm_cpu", "[1, 16, 8, 8]", "[16, 1, 3, 3]", knobs);
  EXPECT_THAT(std::span(subject.schedule.order).last(2), ElementsAre(g, y));
  EXPECT_EQ(subject.schedule.border, Schedule::Border::select);
  EXPECT_THAT(unhonoured, ElementsAre(knob("conv_inline")));
}

TEST(TuningLog, SamePadsByTheDilatedKernelLessOne) {
  const Workload w =
      arm_record("conv2d_nchw.x", "[1, 4, 16, 16]", "[8, 4, 4, 3]", "[]", R"(2, "SAME", [1, 2], "float32")")
          .subject.workload;
  EXPECT_THAT(w.pad, ElementsAre(2, 2, 1, 2));
}

TEST(TuningLog, PackedKernelsAreUnpacked) {
  for (const auto& [task, kernel] : {std::pair{"conv2d_nchw_spatial_pack.arm_cpu", "[3, 4, 3, 3, 8]"},
                                     std::pair{"conv2d_nchw_winograd.arm_cpu", "[6, 6, 3, 4, 8]"}}) {
    const Workload w = arm_record(task, "[1, 4, 8, 8]", kernel, "[]").subject.workload;
    EXPECT_EQ(std::tuple(w.filters, w.kernel), std::tuple(24, std::array{3, 3})) << task;
  }
}

TEST(TuningLog, QuantizedNhwcIsAMatrixProduct) {
  const Case subject = arm_record("conv2d_NHWC_quantized_interleaved_without_transform.arm_cpu", "[1, 8, 8, 8]",
                                  "[2, 18, 12, 4]", "[]", R"(1, 1, 1, "int32", [3, 3], 24)", "int8")
                           .subject;
  EXPECT_EQ(std::tuple(subject.workload.input_layout, subject.workload.filters), std::tuple("NHWC", 24));
  EXPECT_EQ(subject.schedule.algorithm, Schedule::Algorithm::im2col);
  EXPECT_EQ(subject.schedule.reduction, "sdot");
  EXPECT_THAT(subject.schedule.tile, ElementsAre(1, 1, 3, 1, 8, 1, 1, 1));
}

TEST(TuningLog, LayoutsAreThoseOfTheTemplate) {
  EXPECT_EQ(arm_record("conv2d_nhwc.x", "[1, 8, 8, 8]", "[3, 3, 8, 16]", "[]").subject.workload.input_layout, "NHWC");
  const Workload grouped =
      arm_record("group_conv2d_nchw.arm_cpu", "[1, 16, 12, 12]", "[32, 8, 3, 3]", kX86Knobs, R"(1, 1, 1, 2, "float32")")
          .subject.workload;
  EXPECT_EQ(std::tuple(grouped.groups, grouped.input_layout), std::tuple(2, "NCH4cW"));
}

TEST(TuningLog, GpuRecordsNeedATargetAndNameWhatIsLost) {
  const char* knobs =
      R"([["tile_f", "sp", [-1, 2, 4, 2]], ["tile_x", "sp", [3, 1, 1, -1]], ["tile_rc", "sp", [-1, 8]], )"
      R"(["auto_unroll_max_step", "ot", 64], ["unroll_explicit", "ot", 0], ["fuse_yx", "ot", 1]])";
  const std::string text = log_line(knobs, "cuda -model=v100", "conv2d_nchw.cuda");
  EXPECT_THAT(import_tuning_log(text).skipped, ElementsAre(Field(&Import::Skipped::reason, HasSubstr("--target"))));

  const auto [line, subject, unhonoured] = only_record(import_tuning_log(text, parse_targets("aarch64")));
  EXPECT_EQ(subject.configuration.arch(), Arch::aarch64);
  EXPECT_EQ(subject.schedule.vector, x);
  EXPECT_EQ(subject.schedule.lanes, 4);
  EXPECT_EQ(subject.schedule.tile[f], 2);
  EXPECT_THAT(subject.schedule.block, ElementsAre(0, 0, 16, 0, 0, 8, 0, 0));
  EXPECT_EQ(subject.schedule.unroll, 32);
  EXPECT_THAT(unhonoured, ElementsAre(knob("unroll_explicit"), knob("fuse_yx")));
}

TEST(TuningLog, HugeUnrollingIsCutAndReported) {
  const char* knobs = R"([["tile_f", "sp", [-1, 8]], ["tile_x", "sp", [-1, 4]], ["auto_unroll_max_step", "ot", 1500]])";
  const Import::Record record = only_record(import_tuning_log(log_line(knobs)));
  EXPECT_LE(ir::facts_of(emit(record.subject)).instructions, 4000);
  EXPECT_THAT(record.unhonoured, ElementsAre(knob("auto_unroll_max_step")));
}

TEST(TuningLog, ABadRecordCostsOnlyItself) {
  const std::pair<std::string, const char*> bad[] = {
      {log_line().substr(0, 90) + "\n", "not JSON"},
      {"{\"input\": 3}\n", "malformed"},
      {std::string(5000, '[') + "\n", "nest"},
      {std::string(100'000, '1') + "\n", "bytes"},
      {log_line(R"([["tile_x", "sp", [-1, -1]]])"), "tile_x"},
      {log_line(R"([["tile_x", "sp", [4, 0]]])"), "tile_x"},
      {log_line(kX86Knobs, kArmTarget, "dense_pack.x86"), "dense_pack"},
      {log_line(kX86Knobs, "llvm -mtriple=armv7l-linux-gnueabihf"), "armv7l"}};
  for (const auto& [text, reason] : bad) {
    const Import found = import_tuning_log("# a comment\r\n" + text + "\n" + log_line());
    EXPECT_THAT(found.records, ElementsAre(Field(&Import::Record::line, 4)));
    ASSERT_THAT(found.skipped, ElementsAre(Field(&Import::Skipped::line, 2)));
    EXPECT_THAT(found.skipped[0].reason, HasSubstr(reason));
    EXPECT_EQ(share_imported(found.layers), 0.5);
  }
}

TEST(TuningLog, TopHubLogs) {
  const fs::path folder = fs::path(CONVFUZZ_SOURCE) / "../shared/tvm-logs";
  if (!fs::exists(folder)) GTEST_SKIP() << "TVM's own logs are not in " << folder;
  const std::tuple<const char*, size_t, size_t> logs[] = {
      {"llvm_v0.03.log", 35, 0}, {"llvm_v0.04.log", 35, 0}, {"arm_cpu_v0.08.log", 700, 464}};
  for (const auto& [name, imported, skipped] : logs) {
    const Import found = import_tuning_log(read_text(folder / name));
    EXPECT_EQ(found.records.size(), imported) << name;
    EXPECT_EQ(found.skipped.size(), skipped) << name;
  }
}

}  // namespace
}  // namespace convfuzz
