// The interpreter vouches for a random program, and never once one undefined or open thing is planted in it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "ir/interpreter/interpreter.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

/// Instructions, separated by "|", that define the i32 `%p`. Of each «sound;planted» pair the text has one side.
struct Plant {
  std::string_view body;
  std::string_view elsewhere;
};

constexpr std::string_view kStoresAndLoads = "%p = call i32 @f(ptr @g, ptr «@h;@g»)";

// clang-format off
constexpr Plant kPlants[] = {
    // Poison.
    {"%p = add «;nsw» i32 2147483647, 1"},
    {"%p = sub «;nuw» i32 1, 2"},
    {"%p = mul «;nsw» i32 65536, 65536"},
    {"%p = shl «;nuw» i32 -1, 1"},
    {"%p = shl i32 1, «31;32»"},
    {"%p = ashr «;exact» i32 5, 1"},
    {"%p = udiv «;exact» i32 7, 2"},
    {"%p = or «;disjoint» i32 3, 1"},
    {"%p = zext «;nneg» i8 -1 to i32"},
    {"%p = trunc «;nuw» i64 4294967297 to i32"},
    {"%c = icmp «;samesign» ult i32 1, -1 | %p = zext i1 %c to i32"},
    {"%w = add «;nuw» i128 -1, 2 | %p = trunc i128 %w to i32"},
    {"%p = fptoui float «1.0;-1.0» to i32"},
    {"%p = call i32 @llvm.abs.i32(i32 -2147483648, i1 «false;true»)"},
    {"%p = call i32 @llvm.ctlz.i32(i32 0, i1 «false;true»)"},
    {"%p = extractelement <2 x i32> <i32 1, i32 2>, i32 «1;2»"},
    {"%s = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> poison, <2 x i32> <i32 «1;2», i32 0> | %p = extractelement <2 x i32> %s, i32 0"},
    {"%p = freeze i32 «1;poison»"},
    {"%p = add i32 «1;undef», 1"},
    // Undefined at once.
    {"%p = sdiv i32 -2147483648, «1;-1»"},
    {"%p = urem i32 5, «3;0»"},
    {"call void @llvm.assume(i1 «true;false») | %p = add i32 0, 0"},
    {"%p = call i32 @f(i1 «true;poison»)", "define i32 @f(i1 %c) { | br i1 %c, label %a, label %a | a: | ret i32 1 | }"},
    {"%p = call i32 @f(i1 «true;false»)", "define i32 @f(i1 %c) { | br i1 %c, label %a, label %b | a: | ret i32 1 | b: | unreachable | }"},
    // Memory.
    {"%a = alloca i32 | «store i32 1, ptr %a;» | %p = load i32, ptr %a"},
    {"%q = getelementptr i8, ptr @g, i64 «4;8» | %p = load i32, ptr %q"},
    {"%q = getelementptr i8, ptr @g, i64 1 | %p = load i32, ptr %q, align «1;2»"},
    {"%q = getelementptr «;inbounds» i8, ptr @g, i64 -1 | %b = getelementptr i8, ptr %q, i64 1 | %p = load i32, ptr %b"},
    {"%e = getelementptr i8, ptr @g, i64 4 | %q = getelementptr «;nuw» i8, ptr %e, i64 -4 | %p = load i32, ptr %q"},
    {"store i32 1, ptr «@g;@c» | %p = add i32 0, 0"},
    {"store «i5;i8» 3, ptr @g | %n = load i5, ptr @g | %p = zext i5 %n to i32"},
    {"store «i8;i5» 3, ptr @g | %n = load i8, ptr @g | %p = zext i8 %n to i32"},
    {"%a = alloca i32 | call void @llvm.lifetime.start.p0(i64 4, ptr %a) | store i32 1, ptr %a | «;call void @llvm.lifetime.end.p0(i64 4, ptr %a)» | %p = load i32, ptr %a"},
    {"%a = call ptr @f() | %p = load i32, ptr %a", "define ptr @f() { | %a = alloca i32 | store i32 1, ptr %a | ret ptr «@g;%a» | }"},
    {"%q = getelementptr i8, ptr @g, i64 «4;2» | call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @g, i64 4, i1 false) | %p = load i32, ptr %q, align 2"},
    {"%m = call ptr @malloc(i64 4) | store i32 1, ptr %m | «;call void @free(ptr %m)» | %p = load i32, ptr %m", "declare ptr @malloc(i64) | declare void @free(ptr)"},
    {"%m = call ptr @malloc(i64 4) | call void @free(ptr %m) | call void @free(ptr «null;%m») | %p = add i32 0, 0", "declare ptr @malloc(i64) | declare void @free(ptr)"},
    {"%n = call i32 (ptr, ...) @printf(ptr @d, i32 1) | %p = add i32 «0;%n», 0", "@d = constant [3 x i8] c\"%d\\00\" | declare i32 @printf(ptr, ...)"},
    // Attributes.
    {"%p = call i32 @f(i32 «3;4»)", "define i32 @f(i32 range(i32 0, 4) %a) { | ret i32 %a | }"},
    {"%p = call range(i32 0, «5;4») i32 @llvm.umax.i32(i32 4, i32 1)"},
    {"%p = call i32 @f(i32 «1;undef»)", "define i32 @f(i32 noundef %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(ptr null)", "define i32 @f(ptr «;nonnull» %a) { | %c = icmp eq ptr %a, null | %r = zext i1 %c to i32 | ret i32 %r | }"},
    {"%p = call i32 @f(ptr @g)", "define i32 @f(ptr dereferenceable(«8;9») %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(ptr @g)", "define i32 @f(ptr align «4;64» %a) { | %r = load i32, ptr %a | ret i32 %r | }"},
    {"%p = call i32 @f(float 0.0)", "define i32 @f(float nofpclass(«nan;zero») %a) { | %r = fptosi float %a to i32 | ret i32 %r | }"},
    {"%p = call i32 @f(ptr @g)", "define i32 @f(ptr «;readonly» %a) { | store i32 1, ptr %a | ret i32 1 | }"},
    {"%p = call i32 @f(ptr @g)", "define i32 @f(ptr «;writeonly» %a) { | %r = load i32, ptr %a | ret i32 %r | }"},
    {"%p = call i32 @f()", "define i32 @f() memory(«read;none») { | %r = load i32, ptr @g | ret i32 %r | }"},
    {"%p = call i32 @f(ptr @g)", "define i32 @f(ptr %a) memory(argmem: readwrite) { | store i32 1, ptr «%a;@h» | ret i32 1 | }"},
    {"%q = call ptr @f(ptr @g) | %p = load i32, ptr %q", "define ptr @f(ptr «;captures(none)» %a) { | ret ptr %a | }"},
    {"%p = call i32 @f(i32 1)", "define i32 @f(i32 returned %a) { | ret i32 «%a;2» | }"},
    {"%p = call i32 @f()", "define i32 @f() «;noreturn» { | ret i32 1 | }"},
    {"%p = call «fastcc;» i32 @f()", "define fastcc i32 @f() { | ret i32 1 | }"},
    {"%p = call i32 @f()", "define i32 @f() vscale_range(«1;2»,2) { | %r = call i32 @llvm.vscale.i32() | ret i32 %r | }"},
    {kStoresAndLoads, "define i32 @f(ptr noalias %a, ptr %b) { | store i32 1, ptr %a | %r = load i32, ptr %b | ret i32 %r | }"},
    {"%p = call i32 @f(ptr sret(«i32;[3 x i32]») @g)", "define i32 @f(ptr sret(«i32;[3 x i32]») %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(ptr sret(«i32;i64») @g)", "define i32 @f(ptr sret(«i32;i64») %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(ptr byval(«i32;[3 x i32]») @g)", "define i32 @f(ptr byval(«i32;[3 x i32]») %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(ptr «byval(i32);» @g)", "define i32 @f(ptr byval(i32) %a) { | ret i32 1 | }"},
    {"%p = call i32 @f(i8 «zeroext;signext» -1)", "define i32 @f(i8 zeroext %a) { | %r = zext i8 %a to i32 | ret i32 %r | }"},
    {"%b = call «;signext» i8 @f() | %p = sext i8 %b to i32", "define i8 @f() { | ret i8 -1 | }"},
    {"%p = call i32 @f(i32 «;inreg» 1)", "define i32 @f(i32 %a) { | ret i32 %a | }"},
    {"%p = call i32 @f(i32 1)", "define i32 @f(i32 %a) speculatable { | %r = «add;udiv» i32 1, %a | ret i32 %r | }"},
    {"%x = call i32 @f(i32 «1;32») | %p = add i32 0, 0", "define i32 @f(i32 %a) nocreateundeforpoison { | %r = shl i32 1, %a | ret i32 %r | }"},
    // Names and forms that LLVM knows.
    {"%p = call i32 @«mine;abs»(i32 -1)", "define i32 @«mine;abs»(i32 %a) { | ret i32 %a | }"},
    {"%p = add i32 0, 0", "define void @«mine;sincosf»() { | ret void | }"},
    {"%p = add i32 0, 0", "define void @«mine;__divti3»() { | ret void | }"},
    {"%p = add i32 0, 0", "declare «;extern_weak» void @sincosf(float, ptr, ptr)"},
    {"%f = call float @«floorf;floor»(float 1.5) | %p = fptosi float %f to i32", "declare float @«floorf;floor»(float)"},
    {"%m = call ptr @malloc(«i64;i8» 4) | %p = add i32 0, 0", "declare ptr @malloc(«i64;i8»)"},
    {"%m = call ptr @calloc(i64 1, i64 4) | %p = load i32, ptr %m", "declare ptr @calloc(i64, i64) allocsize(0«, 1;»)"},
    {"call void @llvm.memset.p0i8.i64(ptr @g, i8 0, i64 8, i32 «4;16», i1 false) | %p = load i32, ptr @g"},
    {"%p = add i32 0, 0", "!llvm.module.flags = !{!0} | !0 = !{i32 1, !\"«PIC Level;override-stack-alignment»\", i32 2}"},
    {"%p = add i32 0, 0", "target datalayout = \"e-m:e-i64:64-i32:«32;64»-n8:16:32:64-S128\""},
    {"%p = add i32 0, 0", "target datalayout = \"e-p:64:64:64«;:32»\""},
    {"%a = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, <4 x i32> splat (i32 2)) |"
     "%b = call <2 x i32> @llvm.vector.partial.reduce.add.v2i32.v4i32(<2 x i32> zeroinitializer, <4 x i32> splat (i32 2)) |"
     "%d = sub <2 x i32> %a, %b | %p = «call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %d);extractelement <2 x i32> %d, i32 1»"},
    // Lifetimes.
    {"%a = alloca i32 | store i32 1, ptr %a | %p = load i32, ptr %a | «;call void @llvm.lifetime.start.p0(i64 4, ptr %a)»"},
    {"%p = call i32 @f()", "define i32 @f() { | %a = alloca i32 | store i32 1, ptr %a | %r = load i32, ptr %a | ret i32 %r | never: |"
     "%b = bitcast ptr %a to ptr | «;call void @llvm.lifetime.start.p0(ptr %b)» | ret i32 0 | }"},
    // Atomics and assembly.
    {"%p = atomicrmw add ptr «@g;@c», i32 1 seq_cst"},
    {"%p = load atomic i32, ptr @g acquire, align «4;2»"},
    {"%x = cmpxchg «;weak» ptr @h, i32 3, i32 4 seq_cst seq_cst | %p = load i32, ptr @h"},
    {"%p = call i32 asm \"«;incl $0»\", \"=r,0\"(i32 1)"},
    {"%p = call i32 asm \"\", \"=r,«0;r»\"(i32 1)"},
    {"call void asm \"\", \"=*m,*m\"(ptr elementtype(i32) @g, ptr elementtype(i32) «@g;@h») | %p = load i32, ptr @g"},
    // Metadata.
    {kStoresAndLoads, "define i32 @f(ptr %a, ptr %b) { | store i32 1, ptr %a | %r = load i32, ptr %b, !invariant.load !0 | ret i32 %r | } | !0 = !{}"},
    {kStoresAndLoads, "define i32 @f(ptr %a, ptr %b) { | %r = load i32, ptr %b, !invariant.load !0 | store i32 1, ptr %a | ret i32 %r | } | !0 = !{}"},
    {"store i32 1, ptr «@g;@h» | %p = load i32, ptr @h, !invariant.load !0", "!0 = !{}"},
    {"%p = call i32 @f()", "define i32 @f() { | e: | br label %l | l: | %i = phi i32 [ 0, %e ], [ %n, %l ] | %q = getelementptr i32, ptr @g, i32 «%i;0» |"
     "%r = load i32, ptr %q, !llvm.access.group !2 | store i32 %i, ptr %q, !llvm.access.group !2 | %n = add i32 %i, 1 | %c = icmp eq i32 %n, 2 |"
     "br i1 %c, label %x, label %l, !llvm.loop !0 | x: | ret i32 %r | } | !0 = distinct !{!0, !1} | !1 = !{!\"llvm.loop.parallel_accesses\", !2} | !2 = distinct !{}"},
    {"br label %l, !llvm.loop !0 | l: | %p = add i32 0, 0", "!0 = distinct !{!0, !1} | !1 = !{!\"llvm.loop.«unroll.disable;never_heard_of»\"}"},
    {"%p = load i32, ptr @c, !range !0", "!0 = !{i32 0, i32 «8;7»}"},
    {"%a = alloca ptr | store ptr «@g;null», ptr %a | %q = load ptr, ptr %a, !nonnull !0 | %c = icmp eq ptr %q, null | %p = zext i1 %c to i32", "!0 = !{}"},
    {kStoresAndLoads, "define i32 @f(ptr %a, ptr %b) { | store float 1.0, ptr %a, !tbaa !3 | %r = load i32, ptr %b, !tbaa !4 | ret i32 %r | } |"
     "!0 = !{!\"root\"} | !1 = !{!\"float\", !0, i64 0} | !2 = !{!\"int\", !0, i64 0} | !3 = !{!1, !1, i64 0} | !4 = !{!2, !2, i64 0}"},
    {kStoresAndLoads, "define i32 @f(ptr %a, ptr %b) { | store i32 1, ptr %a, !alias.scope !2 | %r = load i32, ptr %b, !noalias !2 | ret i32 %r | } |"
     "!0 = distinct !{!0} | !1 = distinct !{!1, !0} | !2 = !{!1}"},
    // Floats.
    {"%f = fmul «;ninf» float 0x47E0000000000000, 4.0 | %p = bitcast float %f to i32"},
    {"%f = fsub «;nnan» float 0x7FF0000000000000, 0x7FF0000000000000 | %i = bitcast float %f to i32 | %p = and i32 %i, 0"},
    {"%f = fmul «;nsz» float 0.0, -1.0 | %p = bitcast float %f to i32"},
    {"%f = fdiv «;arcp» float 1.0, 3.0 | %p = bitcast float %f to i32"},
    {"%f = fdiv float «1.0;0.0», 0.0 | %p = bitcast float %f to i32"},
    {"%f = call float @llvm.maxnum.f32(float «1.0;0.0», float -0.0) | %p = bitcast float %f to i32"},
    {"%f = call float @llvm.«fma;fmuladd».f32(float 4097.0, float 4097.0, float -16777216.0) | %p = bitcast float %f to i32"},
    {"%m = fmul «;contract» float 4097.0, 4097.0 | %f = fadd «;contract» float %m, -16777216.0 | %p = bitcast float %f to i32"},
    {"%a = fadd «;reassoc» float 16777216.0, -16777216.0 | %f = fadd «;reassoc» float %a, 0.5 | %p = bitcast float %f to i32"},
    {"%f = call «;reassoc» float @llvm.vector.reduce.fadd.v3f32(float 0.0, <3 x float> <float 0.5, float 0.5, float 8388608.0>) | %p = bitcast float %f to i32"},
    {"%p = call i32 @f()", "define i32 @f() «;\"denormal-fp-math\"=\"preserve-sign\"» { | %f = fmul float 0x3810000000000000, 0.5 | %r = bitcast float %f to i32 | ret i32 %r | }"},
    {"%p = call i32 @f()", "define i32 @f() \"unsafe-fp-math\"=\"«false;true»\" { | %f = fdiv float 1.0, 3.0 | %r = bitcast float %f to i32 | ret i32 %r | }"},
    // Addresses.
    {"%e = getelementptr i8, ptr «@g;@h», i64 1 | %c = icmp ult ptr @g, %e | %p = zext i1 %c to i32"},
    {"%e = getelementptr i8, ptr @g, i64 «4;8» | %c = icmp eq ptr %e, @h | %p = zext i1 %c to i32"},
    {"%c = icmp eq ptr @a, @b | %p = zext i1 %c to i32", "@a = private «;unnamed_addr» constant i32 1 | @b = private «;unnamed_addr» constant i32 1"},
    {"%a = ptrtoint ptr @g to i64 | %l = and i64 %a, «3;4095» | %p = trunc i64 %l to i32"},
    // What is not modelled.
    {"%p = call i32 @f()", "define i32 @f() «nounwind;never_heard_of» { | ret i32 1 | }"},
    {"%p = call i32 @f()", "define i32 @f() «;\"never-heard-of\"=\"1\"» { | ret i32 1 | }"},
    {"%p = load i32, ptr @g, !«nontemporal;never.heard.of» !0", "!0 = !{i32 1}"},
    {"%p = call «;cc 77» i32 @f()", "define «;cc 77» i32 @f() { | ret i32 1 | }"},
    {"«;call void @never_heard_of()» | %p = add i32 0, 0", "declare void @never_heard_of()"},
};
// clang-format on

std::string one_side(std::string_view text, bool planted) {
  constexpr std::string_view open = "«", close = "»";
  std::string result;
  for (size_t begin = 0; (begin = text.find(open)) != std::string_view::npos;) {
    const size_t middle = text.find(';', begin), end = text.find(close, begin);
    result.append(text.substr(0, begin));
    result.append(planted ? text.substr(middle + 1, end - middle - 1)
                          : text.substr(begin + open.size(), middle - begin - open.size()));
    text.remove_prefix(end + close.size());
  }
  return boost::replace_all_copy(result.append(text), "|", "\n");
}

/// Random steps from `%p` to `%r`, none of which loses a bit.
std::string carry(Random& random) {
  constexpr std::string_view steps[] = {
      "{1} = add i32 {0}, {2}",
      "{1} = xor i32 {2}, {0}",
      "{1} = call i32 @llvm.fshl.i32(i32 {0}, i32 {0}, i32 {2})",
      "{1} = select i1 true, i32 {0}, i32 {2}",
      "{1} = call i32 @same(i32 {0})",
      "{1} = freeze i32 {0}",
      "{1}.a = alloca i32\nstore i32 {0}, ptr {1}.a\n{1} = load i32, ptr {1}.a",
      "{1}.w = sext i32 {0} to i128\n{1} = trunc i128 {1}.w to i32",
      "{1}.v = insertelement <3 x i32> zeroinitializer, i32 {0}, i32 1\n{1} = call i32 "
      "@llvm.vector.reduce.add.v3i32(<3 x i32> {1}.v)",
      "{1}.b = bitcast i32 {0} to <4 x i8>\n{1}.s = shufflevector <4 x i8> {1}.b, <4 x i8> poison, <4 x i32> <i32 2, "
      "i32 0, i32 3, i32 1>\n{1} = bitcast <4 x i8> {1}.s to i32",
  };
  std::string text, last = "%p";
  for (auto left = random.below(6); left > 0; --left) {
    const std::string next = fmt::format("%s{}", left);
    text += fmt::format(fmt::runtime(steps[random.below(std::size(steps))]), last, next, random.below(100'000)) + "\n";
    last = next;
  }
  return text + fmt::format("%r = add i32 {}, 0\n", last);
}

std::string program(const Plant& plant, bool planted, const std::string& steps) {
  return fmt::format(
      "@g = global [2 x i32] [i32 1, i32 2], align 4\n@h = global i32 3\n@c = constant i32 7\n{}\n"
      "define i32 @same(i32 %a) {{\nret i32 %a\n}}\ndefine i32 @main() {{\n{}\n{}ret i32 %r\n}}\n",
      one_side(plant.elsewhere, planted), one_side(plant.body, planted), steps);
}

TEST(Interpreter, NeverVouchesForWhatIsPlanted) {
  Random random(1);
  for (const Plant& plant : kPlants) {
    for (int turn = 0; turn < 20; ++turn) {
      const std::string steps = carry(random);
      const Interpretation sound = interpret_main(program(plant, false, steps), {});
      const Interpretation planted = interpret_main(program(plant, true, steps), {});
      EXPECT_EQ(sound.status, Interpretation::Status::returned) << sound.reason << "\n" << program(plant, false, steps);
      EXPECT_NE(planted.status, Interpretation::Status::returned) << program(plant, true, steps);
      if (sound.status != Interpretation::Status::returned || planted.status == Interpretation::Status::returned) break;
      EXPECT_TRUE(!contains(program(plant, true, ""), "heard") || contains(planted.reason, "heard")) << planted.reason;
    }
  }
}

TEST(Interpreter, TakesItsLicencesFromFlagsToo) {
  const std::string fusable = program(
      {"%m = fmul float 4097.0, 4097.0 | %f = fadd float %m, -16777216.0 | %r = bitcast float %f to i32"}, false, "");
  EXPECT_EQ(interpret_main(fusable, {}).status, Interpretation::Status::returned);
  EXPECT_EQ(interpret_main(fusable, {.flags = kContract}).status, Interpretation::Status::undefined);
  EXPECT_THAT(interpret_main(fusable, {.unmodelled = "-odd-flag"}).reason, testing::HasSubstr("-odd-flag"));
}

}  // namespace
}  // namespace convfuzz::ir
