// The interpreter asks the CPU, or qemu, for the target intrinsics that it has no meaning for.
#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "support/text.hpp"
#include "tests/common.hpp"
#include "toolchains/intrinsics/processor.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz::test {
namespace {

using Meaning = ir::Interpretation;

const Configuration kNehalem{.cpu = "nehalem"};
const Configuration kNeon{.triple = "aarch64-linux-gnu", .features = {"+crc"}};
const Configuration kSve256{.triple = "aarch64-linux-gnu", .features = {"+sve"}, .qemu_cpu = "max,sve256=on"};

/// Instructions, separated by "|", of which the last defines the exit status `%r`.
Kernel main_of(std::string_view body, const Configuration& configuration) {
  const std::string text = fmt::format("define i32 @main() {{ | {} | ret i32 %r | }}", body);
  return {ir::Code(boost::replace_all_copy(text, "|", "\n")), configuration};
}

Meaning ask(std::string_view body, const Configuration& configuration) {
  const Kernel kernel = main_of(body, configuration);
  return ir::interpret_main(kernel.ir.text(), environment_of(kernel));
}

/// One lane of a vector of floats, as an integer.
std::string lane_of(std::string_view call, int lane, std::string_view flags = "") {
  return fmt::format(
      "%v = call {} <4 x float> {} | %e = extractelement <4 x float> %v, i32 {} | %r = fptosi float %e to i32", flags,
      call, lane);
}

constexpr std::string_view kPairSums =
    "@llvm.x86.sse3.hadd.ps(<4 x float> <float 1.0, float 2.0, float 0.0, float undef>, "
    "<4 x float> <float poison, float 0.0, float 30.0, float 40.0>)";

TEST(Intrinsics, TheCpuSaysWhatTheyCompute) {
  CONVFUZZ_NEEDS_LLVM(22);
  const std::tuple<std::string, Configuration, int> examples[] = {
      {"%r = call i32 @llvm.x86.sse42.crc32.32.8(i32 0, i8 1)", kNehalem, static_cast<int>(0xF26B8303)},
      // An immediate, with two values.
      {lane_of("@llvm.x86.sse41.round.ps(<4 x float> splat (float 2.5), i32 9)", 0), kNehalem, 2},
      {lane_of("@llvm.x86.sse41.round.ps(<4 x float> splat (float 2.5), i32 10)", 0), kNehalem, 3},
      // A mask that looks like a NaN.
      {"%v = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> zeroinitializer, <4 x float> splat (float 1.0), i8 1) |"
       "%b = bitcast <4 x float> %v to <4 x i32> | %r = extractelement <4 x i32> %b, i32 2",
       kNehalem, -1},
      // A struct.
      {"%s = call { i8, i32 } @llvm.x86.addcarry.32(i8 1, i32 -1, i32 5) | %r = extractvalue { i8, i32 } %s, 1",
       kNehalem, 5},
      // An old name, which LLVM turns into plain code.
      {"%v = call <8 x i16> @llvm.x86.sse2.padds.w(<8 x i16> splat (i16 30000), <8 x i16> splat (i16 30000)) |"
       "%e = extractelement <8 x i16> %v, i32 1 | %r = sext i16 %e to i32",
       kNehalem, 32767},
      {"%r = call i32 @llvm.aarch64.crc32cb(i32 0, i32 1)", kNeon, static_cast<int>(0xF26B8303)},
      // A constant that the declaration does not ask for.
      {"%v = call <2 x i32> @llvm.aarch64.neon.vsli.v2i32(<2 x i32> splat (i32 -1), <2 x i32> splat (i32 2), i32 4) |"
       "%r = extractelement <2 x i32> %v, i32 1",
       kNeon, 47},
      // Predicates, at the emulated width.
      {"%v = call <vscale x 4 x i32> @llvm.aarch64.sve.index.nxv4i32(i32 1, i32 1) |"
       "%p = icmp ugt <vscale x 4 x i32> %v, splat (i32 2) |"
       "%s = call i64 @llvm.aarch64.sve.uaddv.nxv4i32(<vscale x 4 x i1> %p, <vscale x 4 x i32> %v) | %r = trunc i64 %s "
       "to i32",
       kSve256, 33},
  };
  for (const auto& [body, configuration, expected] : examples) {
    const Meaning meaning = ask(body, configuration);
    EXPECT_EQ(meaning.status, Meaning::Status::returned) << body << ": " << meaning.reason;
    EXPECT_EQ(meaning.exit_code, expected) << body;
  }
}

TEST(Intrinsics, AnUndefinedLaneSpoilsOnlyWhatItHasAPartIn) {
  CONVFUZZ_NEEDS_LLVM(22);
  EXPECT_EQ(ask(lane_of(kPairSums, 0), kNehalem).exit_code, 3);
  EXPECT_EQ(ask(lane_of(kPairSums, 1), kNehalem).status, Meaning::Status::undefined);
  EXPECT_EQ(ask(lane_of(kPairSums, 2), kNehalem).status, Meaning::Status::undefined);
  EXPECT_EQ(ask(lane_of(kPairSums, 3), kNehalem).exit_code, 70);
  // With these data no value of the lane changes the result, but poison does.
  EXPECT_EQ(
      ask("%r = call i32 @llvm.x86.sse41.ptestz(<2 x i64> <i64 poison, i64 0>, <2 x i64> zeroinitializer)", kNehalem)
          .status,
      Meaning::Status::undefined);
  const auto magnitude = [](std::string_view active) {
    return ask(fmt::format("%v = call <vscale x 4 x i32> @llvm.aarch64.sve.abs.nxv4i32(<vscale x 4 x i32> undef, "
                           "<vscale x 4 x i1> splat (i1 {}), <vscale x 4 x i32> splat (i32 -5)) |"
                           "%r = extractelement <vscale x 4 x i32> %v, i32 0",
                           active),
               kSve256);
  };
  EXPECT_EQ(magnitude("true").exit_code, 5);
  EXPECT_EQ(magnitude("false").status, Meaning::Status::undefined);
}

TEST(Intrinsics, WhatCompilersMayChooseStaysOpen) {
  CONVFUZZ_NEEDS_LLVM(22);
  const std::pair<std::string, Configuration> examples[] = {
      {lane_of(kPairSums, 0, "reassoc"), kNehalem},
      {lane_of("@llvm.x86.sse.rcp.ps(<4 x float> splat (float 0.125))", 0), kNehalem},
      {"%v = call <4 x float> @llvm.x86.sse3.hsub.ps(<4 x float> splat (float 0x7FF0000000000000), <4 x float> "
       "zeroinitializer) |"
       "%e = extractelement <4 x float> %v, i32 0 | %r = bitcast float %e to i32",
       kNehalem},
      {"%v = call <vscale x 4 x i32> @llvm.aarch64.sve.sabd.u.nxv4i32(<vscale x 4 x i1> zeroinitializer, "
       "<vscale x 4 x i32> zeroinitializer, <vscale x 4 x i32> zeroinitializer) | %r = extractelement <vscale x 4 x "
       "i32> %v, i32 0",
       kSve256},
  };
  for (const auto& [body, configuration] : examples)
    EXPECT_EQ(ask(body, configuration).status, Meaning::Status::undefined) << body;
}

TEST(Intrinsics, WhatCannotBeAskedIsNamed) {
  CONVFUZZ_NEEDS_LLVM(22);
  const auto reason = [](std::string_view body, const Configuration& configuration) {
    const Kernel kernel = main_of(body, configuration);
    ir::Environment environment = environment_of(kernel);
    environment.processor = make_processor(configuration, {launcher(kernel, true).words}, {llvm(22)});
    const Meaning meaning = ir::interpret_main(kernel.ir.text(), environment);
    return meaning.status == Meaning::Status::unsupported ? meaning.reason : "";
  };
  using testing::HasSubstr;
  EXPECT_THAT(reason("%t = call i64 @llvm.x86.rdtsc() | %r = trunc i64 %t to i32", kNehalem),
              HasSubstr("rdtsc, which is not pure"));
  EXPECT_THAT(reason("%r = call i32 @llvm.x86.never.heard.of(i32 1)", kNehalem), HasSubstr("no LLVM here knows"));
  const std::string extract = "%r = call i32 @llvm.x86.bmi.pext.32(i32 12, i32 6)";
  EXPECT_THAT(reason(extract, kNehalem), HasSubstr("does not compile alone"));
  EXPECT_THAT(reason(extract, {.cpu = "haswell", .qemu_cpu = "Nehalem"}), HasSubstr("lack"));
  // The process that died of it is replaced.
  EXPECT_EQ(reason("%r = call i32 @llvm.x86.sse42.crc32.32.8(i32 0, i8 1)", {.cpu = "haswell", .qemu_cpu = "Nehalem"}),
            "");
}

TEST(Intrinsics, ABrokenCompilerIsNotBelieved) {
  CONVFUZZ_NEEDS_LLVM(22);
  CONVFUZZ_NEEDS_LLVM(19);
  const Scratch scratch;
  const auto wrapper = [&](const std::string& name, std::string_view filter) {
    Toolchain toolchain = llvm(22);
    fs::create_directories(scratch / name);
    fs::create_symlink(toolchain.tool("opt"), scratch / name / "opt");
    write_file(scratch / name / "llc", fmt::format("#!/bin/sh\n{} | '{}' \"$@\"\n", filter, toolchain.llc.string()));
    toolchain.llc = scratch / name / "llc";
    fs::permissions(toolchain.llc, fs::perms::owner_all);
    return toolchain;
  };
  const Toolchain broken = wrapper("broken", "sed s/hadd/hsub/"), sound = wrapper("sound", "cat");
  const Kernel kernel = main_of(lane_of(kPairSums, 0), kNehalem);
  const auto judged_by = [&](std::vector<Toolchain> compilers) {
    ir::Environment environment;
    environment.processor = make_processor(kNehalem, {launcher(kernel).words}, std::move(compilers));
    return ir::interpret_main(kernel.ir.text(), environment);
  };
  EXPECT_EQ(judged_by({broken}).exit_code, -1);
  EXPECT_EQ(judged_by({broken, llvm(19)}).exit_code, 3);
  EXPECT_EQ(judged_by({broken, sound}).status, Meaning::Status::undefined);
}

TEST(Intrinsics, ThreadsComeAndGo) {
  CONVFUZZ_NEEDS_LLVM(22);
  std::array<int, 4> results{};
  for (const size_t first : {0, 2}) {
    const auto work = [&](size_t index) { results.at(index) = ask(lane_of(kPairSums, 3), kNehalem).exit_code; };
    const std::jthread one(work, first), other(work, first + 1);
  }
  EXPECT_THAT(results, testing::Each(70));
}

}  // namespace
}  // namespace convfuzz::test
