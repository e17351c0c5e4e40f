#include "ir/interpreter/interpreter.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "ir/calls/harness.hpp"
#include "ir/text/facts.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

using Status = Interpretation::Status;

/// Runs instructions, separated by "|", of which the last defines the exit status `%r`.
Interpretation run_lines(std::string_view body, int vscale = 1) {
  return interpret_main(fmt::format("@g = global [8 x i8] c\"\\01\\02\\03\\04\\05\\06\\07\\08\", align 4\n"
                                    "@c = constant i32 7\ndefine i32 @main() {{\n{}\nret i32 %r\n}}\n",
                                    fmt::join(split(body, "|"), "\n")),
                        {vscale});
}

TEST(Interpreter, AgreesWithEveryKnownBugThatHasAMain) {
  int mains = 0;
  for (const fs::path& file : list_folder(fs::path(CONVFUZZ_SOURCE) / "tests/data/known-bugs")) {
    if (extension(file) != ".ll" || !facts_of(read_file(file)).has_main) continue;
    ++mains;
    const Interpretation run = interpret_main(read_file(file), {2});
    EXPECT_EQ(run.status, Status::returned) << file << run.reason;
    EXPECT_EQ(run.exit_code, 0) << file;
  }
  EXPECT_GE(mains, 5);
}

TEST(Interpreter, Computes) {
  const std::pair<std::string_view, int> examples[] = {
      {"%r = load i32, ptr getelementptr (i8, ptr @g, i64 4)", 0x08070605},
      {"%r = add i32 1, 2 | call void @llvm.dbg.value(metadata i32 %r, metadata !1, metadata !DIExpression())", 3},
      {"%b = bitcast <3 x i1> <i1 true, i1 false, i1 true> to i3 | %r = zext i3 %b to i32", 5},
      {"%n = bitcast i8 -109 to <2 x i4> | %e = extractelement <2 x i4> %n, i32 1 | %r = sext i4 %e to i32", -7},
      {"%m = mul i128 18446744073709551616, -3 | %h = ashr i128 %m, 64 | %r = trunc i128 %h to i32", -3},
      {"%s = call <vscale x 2 x i32> @llvm.stepvector.nxv2i32() |"
       "%r = call i32 @llvm.vector.reduce.add.nxv2i32(<vscale x 2 x i32> %s)",
       28},
      {"%p = getelementptr i8, ptr @g, i64 6 | %v = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr %p, "
       "<4 x i1> <i1 true, i1 true, i1 false, i1 false>, <4 x i8> zeroinitializer) | %r = bitcast <4 x i8> %v to i32",
       0x0807},
      {"%v = call <4 x i8> @llvm.masked.expandload.v4i8(ptr @g, <4 x i1> <i1 false, i1 true, i1 false, i1 true>, "
       "<4 x i8> splat (i8 9)) | %r = bitcast <4 x i8> %v to i32",
       0x02090109},
      {"call void @llvm.masked.compressstore.v2i8(<2 x i8> <i8 7, i8 9>, ptr @g, <2 x i1> <i1 false, i1 true>) |"
       "%r = load i32, ptr @g",
       0x04030209},
      {"%v = call <4 x i8> @llvm.experimental.vector.compress.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, "
       "<4 x i1> <i1 false, i1 true, i1 false, i1 true>, <4 x i8> splat (i8 9)) | %r = bitcast <4 x i8> %v to i32",
       0x09090402},
      {"%d = call { <2 x i16>, <2 x i16> } @llvm.vector.deinterleave2.v4i16(<4 x i16> <i16 1, i16 2, i16 3, i16 4>) |"
       "%o = extractvalue { <2 x i16>, <2 x i16> } %d, 1 | %r = bitcast <2 x i16> %o to i32",
       0x00040002},
      {"%v = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> splat (i8 -1), <16 x i8> splat (i8 127)) |"
       "%e = extractelement <8 x i16> %v, i32 7 | %r = sext i16 %e to i32",
       32767},
      {"%v = call <2 x i32> @llvm.aarch64.neon.sdot.v2i32.v8i8(<2 x i32> splat (i32 1), <8 x i8> splat (i8 -2), "
       "<8 x i8> splat (i8 3)) | %r = extractelement <2 x i32> %v, i32 1",
       -23},
      {"%p = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, <4 x i32> splat "
       "(i32 2)) |"
       "%r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %p)",
       8},
      {"%f = bitcast <4 x i32> <i32 0, i32 -1, i32 0, i32 0> to <4 x float> | %v = call <4 x float> "
       "@llvm.x86.avx2.gather.d.ps(<4 x float> undef, ptr @g, <4 x i32> splat (i32 2), <4 x float> %f, i8 2) |"
       "%e = extractelement <4 x float> %v, i32 1 | %r = bitcast float %e to i32",
       0x08070605},
      {"%d = call { <2 x i32>, <2 x i32> } @llvm.aarch64.neon.ld2r.v2i32.p0(ptr @g) |"
       "%o = extractvalue { <2 x i32>, <2 x i32> } %d, 1 | %r = extractelement <2 x i32> %o, i32 0",
       0x08070605},
      {"%d = call { <2 x i32>, <2 x i32> } @llvm.aarch64.neon.ld2lane.v2i32.p0(<2 x i32> undef, <2 x i32> undef, i64 "
       "1, "
       "ptr @g) | %o = extractvalue { <2 x i32>, <2 x i32> } %d, 1 | call void @llvm.aarch64.neon.st2lane.v2i32.p0("
       "<2 x i32> %o, <2 x i32> %o, i64 1, ptr @g) | %r = load i32, ptr @g",
       0x08070605},
      {"%p = shl i32 1, 40 | %r = select i1 true, i32 4, i32 %p", 4},
      {"%r = and i32 undef, 0", 0},
      {"%f = fadd half 0xH6800, 0xH3C00 | %r = fptosi half %f to i32", 2048},
      {"%z = call float @llvm.maxnum.f32(float 0.0, float -0.0) | %s = fadd float %z, 2.5 | %r = fptosi float %s to "
       "i32",
       2},
  };
  for (const auto& [body, expected] : examples) {
    const Interpretation run = run_lines(body, 4);
    EXPECT_EQ(run.status, Status::returned) << body << ": " << run.reason;
    EXPECT_EQ(run.exit_code, expected) << body;
  }
}

TEST(Interpreter, TrustsNothingThatLlvmMayComputeOtherwise) {
  for (const std::string_view body : {
           "%r = add nsw i32 2147483647, 1",
           "%r = mul nuw i32 -1, 2",
           "%r = lshr exact i32 3, 1",
           "%r = or disjoint i32 3, 1",
           "%r = zext nneg i8 -1 to i32",
           "%r = trunc nsw i64 2147483648 to i32",
           "%r = shl i32 1, 32",
           "%unused = sdiv i32 1, 0 | %r = add i32 0, 0",
           "%r = and i32 poison, 0",
           "%r = freeze i32 poison",
           "%p = alloca i32 | %r = load i32, ptr %p",
           "%p = getelementptr i8, ptr @g, i64 6 | %r = load i32, ptr %p, align 1",
           "%p = getelementptr i8, ptr @g, i64 2 | %r = load i32, ptr %p, align 4",
           ("%p = getelementptr inbounds i8, ptr @g, i64 9 | %q = getelementptr i8, ptr %p, i64 -9 | "
            "%r = load i32, ptr %q"),
           "store i32 1, ptr @c | %r = add i32 0, 0",
           "%n = load i4, ptr @g | %r = zext i4 %n to i32",
           "br i1 undef, label %next, label %next | next: | %r = add i32 0, 0",
           "%v = shufflevector <1 x i32> <i32 1>, <1 x i32> undef, <1 x i32> <i32 undef> | %r = bitcast <1 x i32> %v "
           "to i32",
           "%f = fdiv float 0.0, 0.0 | %r = bitcast float %f to i32",
           "%n = bitcast i32 -1 to float | %f = fadd float %n, 1.0 | %r = bitcast float %f to i32",
           "%signalling = bitcast i32 2139095041 to float | %r = bitcast float %signalling to i32",
           "%f = fadd reassoc float 16777216.0, 1.0 | %r = fptosi float %f to i32",
           "%f = fdiv arcp float 6.0, 3.0 | %r = fptosi float %f to i32",
           "%f = call float @llvm.minnum.f32(float 0.0, float -0.0) | %r = bitcast float %f to i32",
           "%r = call i32 @llvm.smul.fix.i32(i32 3, i32 1, i32 1)",
           "%a = ptrtoint ptr @g to i64 | %r = trunc i64 %a to i32",
           "%p = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, "
           "<4 x i32> splat (i32 2)) | %r = extractelement <2 x i32> %p, i32 0",
           // Nearly every way to spread the total gives false.
           "%p = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, "
           "<4 x i32> splat (i32 2)) | %s = add <2 x i32> %p, %p | %c = icmp eq <2 x i32> %s, splat (i32 78) |"
           "%o = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %c) | %r = zext i1 %o to i32",
       }) {
    EXPECT_EQ(run_lines(body).status, Status::undefined) << body;
  }
}

TEST(Interpreter, GivesUpOnWhatItCannotRun) {
  for (const std::string_view body :
       {"%r = call i32 @rand()", "%r = call i32 @main()", "%r = add i32 %nowhere, 1",
        "%p = alloca [900000000 x i8] | %r = add i32 0, 0",
        "br label %again | again: | %r = add <99999 x i8> undef, undef | br label %nowhere"}) {
    EXPECT_EQ(run_lines(body).status, Status::unsupported) << body;
  }
}

TEST(Interpreter, SurvivesDamagedText) {
  const std::string whole = read_file(fs::path(CONVFUZZ_SOURCE) / "tests/data/known-bugs/a64_sve256_partial_sum.ll");
  EXPECT_TRUE(rc::check([&](uint16_t at, uint8_t length) {
    const Interpretation run = interpret_main(std::string(whole).erase(at % whole.size(), length % 9U), {2});
    RC_ASSERT(run.reason.empty() == (run.status == Status::returned));
  }));
}

TEST(Harness, MainJudgesAsTheRunnerDoes) {
  const auto bytes = rc::gen::container<std::string>(4, rc::gen::element<char>(0, 0, 0, -128, 1));
  EXPECT_TRUE(rc::check([&](bool guarded) {
    const Buffer buffer{*bytes, 0, 1, *bytes, *rc::gen::element(0, 2, 4)};
    const Interpretation run =
        interpret_main("define void @conv2d(i8* %p) {\nret void\n}\n" + emit_main({"conv2d", {buffer}}, guarded), {});
    RC_ASSERT(run.status == Status::returned);
    RC_ASSERT((run.exit_code == 0) == as_expected(buffer, buffer.bytes));
  }));
  EXPECT_TRUE(as_expected({"", 0, 1, std::string("\0\x80", 2), 2}, std::string(2, '\0')));
  EXPECT_FALSE(as_expected({"", 0, 1, std::string("\0\x80", 2), 0}, std::string(2, '\0')));
}

TEST(Harness, AGuardCatchesAReadPastTheEnd) {
  const std::string kernel =
      "define void @conv2d(i8* %p) {\n%q = getelementptr i8, i8* %p, i64 4\n%x = load i8, i8* %q\nret void\n}\n";
  EXPECT_THAT(interpret_main(kernel + emit_main({"conv2d", {{"abcd"}}}, true), {}).reason,
              testing::HasSubstr("protected"));
}

}  // namespace
}  // namespace convfuzz::ir
