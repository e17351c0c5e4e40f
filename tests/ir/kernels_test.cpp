// What the interpreter needs in order to follow the kernels of real compilers.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "ir/calls/replay.hpp"
#include "ir/interpreter/machine.hpp"
#include "targets/flags.hpp"

namespace convfuzz::ir {
namespace {

using Status = Interpretation::Status;

/// "|" stands for a new line.
Module module_of(const std::string& text) { return parse_module(boost::replace_all_copy(text, "|", "\n")); }

Interpretation run_body(std::string_view body, std::string_view elsewhere = "", const Environment& environment = {}) {
  return interpret_main(
      module_of(fmt::format("@g = global i32 12 | {} | define i32 @main() {{ | {} | ret i32 %r | }}", elsewhere, body)),
      environment);
}

TEST(Kernels, AtomicsAndEmptyAssemblyCompute) {
  const std::pair<std::string_view, int> examples[] = {
      {"%r = atomicrmw or ptr @g, i32 3 seq_cst", 12},
      {"%o = atomicrmw volatile or ptr @g, i32 3 syncscope(\"singlethread\") monotonic, align 4 | fence acquire |"
       "%r = load atomic i32, ptr @g acquire, align 4",
       15},
      {"%o = atomicrmw nand ptr @g, i32 6 seq_cst | %r = load i32, ptr @g", ~4},
      {"%o = atomicrmw umax ptr @g, i32 -2 seq_cst | %r = load i32, ptr @g", -2},
      {"store atomic i32 5, ptr @g release, align 4 | %r = atomicrmw xchg ptr @g, i32 6 seq_cst", 5},
      {"%o = cmpxchg ptr @g, i32 12, i32 7 acq_rel monotonic | %r = load i32, ptr @g", 7},
      {"%o = cmpxchg ptr @g, i32 11, i32 7 seq_cst seq_cst | %b = extractvalue { i32, i1 } %o, 1 |"
       "%v = load i32, ptr @g | %r = select i1 %b, i32 0, i32 %v",
       12},
      {"br label %l | l: | %o = cmpxchg weak ptr @g, i32 12, i32 7 seq_cst seq_cst | %b = extractvalue { i32, i1 } %o, "
       "1"
       "| br i1 %b, label %x, label %l | x: | %r = load i32, ptr @g",
       7},
      {R"(call void asm sideeffect "", "*m,~{memory}"(ptr elementtype(i32) @g) | %r = load i32, ptr @g)", 12},
      {R"(%1 = tail call { i32, <2 x i16> } asm "", "=r,=x,1,0,~{flags}"(<2 x i16> splat (i16 1), i32 9) nounwind |)"
       "%r = extractvalue { i32, <2 x i16> } %1, 0",
       9},
  };
  for (const auto& [body, expected] : examples) {
    const Interpretation run = run_body(body);
    EXPECT_EQ(run.status, Status::returned) << body << ": " << run.reason;
    EXPECT_EQ(run.exit_code, expected) << body;
  }
}

TEST(Kernels, AssemblyKeepsTheAttributesOfItsGroup) {
  EXPECT_THAT(
      module_of(R"(define void @f() { | call void asm "", ""() #3 | ret void | } | attributes #3 = { nounwind })")
          .text(),
      testing::HasSubstr("() nounwind"));
}

TEST(Kernels, ACalleeChangesOnlyItsCopyOfAByvalArgument) {
  const Interpretation run =
      run_body("%v = call i32 @f(ptr byval(i32) @g) | %w = load i32, ptr @g | %r = add i32 %v, %w",
               "define i32 @f(ptr byval(i32) %a) { | %r = load i32, ptr %a | store i32 100, ptr %a | ret i32 %r | }");
  EXPECT_EQ(run.exit_code, 24) << run.reason;
}

TEST(Kernels, AHarnessMayFillWhatAKernelReadsAsInvariantUnlessItIsInlined) {
  const auto status = [](std::string_view attribute, bool optimized) {
    return run_body(fmt::format("store i32 0, ptr @g | %r = call i32 @f() {} | store i32 1, ptr @g", attribute),
                    "define i32 @f() { | %r = load i32, ptr @g, !invariant.load !0 | ret i32 %r | } | !0 = !{}",
                    {.optimized = optimized})
        .status;
  };
  EXPECT_EQ(status("", false), Status::returned);
  EXPECT_EQ(status("noinline", true), Status::returned);
  EXPECT_EQ(status("", true), Status::undefined);
}

TEST(Kernels, AnInductionThatMayBeRegroupedMustStartAtItsStartPlusNoSteps) {
  const auto status = [](std::string_view start, std::string_view sum) {
    const std::string first = fmt::format(
        "define i32 @first() {{ | e: | br label %l | l: | %s = phi float [ {}, %e ], [ %t, %l ] | %t = {} |"
        "br i1 false, label %l, label %x | x: | %r = bitcast float %s to i32 | ret i32 %r | }}",
        start, sum);
    return run_body("%r = call i32 @first()", first, {.optimized = true}).status;
  };
  EXPECT_EQ(status("3.0", "fadd reassoc float %s, 0x7FF0000000000000"), Status::undefined);
  EXPECT_EQ(status("3.0", "fadd reassoc float %s, 2.0"), Status::returned);
  EXPECT_EQ(status("3.0", "fadd float %s, 0x7FF0000000000000"), Status::returned);
  EXPECT_EQ(status("-0.0", "fadd reassoc float %s, 2.0"), Status::undefined);
  EXPECT_EQ(status("0.0", "fadd reassoc float %s, 2.0"), Status::returned);
  EXPECT_EQ(status("-0.0", "fadd float %s, 2.0"), Status::returned);
}

TEST(Kernels, ALaneMaskUpToZeroHasNoLane) {
  const Interpretation ran = run_body(
      "%m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 0) | %b = bitcast <4 x i1> %m to i4 |"
      "%r = zext i4 %b to i32",
      "declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)");
  EXPECT_EQ(ran.status, Status::returned);
  EXPECT_EQ(ran.exit_code, 0);
}

TEST(Kernels, AHintToVectorizeLetsOptReorderASum) {
  const auto sum = [](std::string_view hint) {
    return fmt::format(
        "define float @add(float %a, float %b) {{ | %r = fadd float %a, %b | ret float %r | }} |"
        "define float @alone(float %a) {{ | ret float %a | }} |"
        "define i32 @sum() {{ | e: | br label %l | l: | %s = phi float [ 16777216.0, %e ], [ %t, %l ] |"
        "%i = phi i1 [ true, %e ], [ false, %l ] | %t = call float @add(float %s, float 1.0) |"
        "br i1 %i, label %l, label %x, !llvm.loop !0 | x: | %r = fptosi float %t to i32 | ret i32 %r | }} |"
        "!0 = distinct !{{!0, !1}} | !1 = !{{{}}} | !2 = !{{!\"llvm.loop.vectorize.width\", i32 4}}",
        hint);
  };
  const std::pair<std::string_view, bool> hints[] = {
      {R"(!"llvm.loop.vectorize.enable", i1 true)", true}, {R"(!"llvm.loop.vectorize.enable", i1 false)", false},
      {R"(!"llvm.loop.vectorize.width", i32 8)", true},    {R"(!"llvm.loop.vectorize.width", i32 1)", false},
      {R"(!"llvm.loop.unroll.followup_all", !2)", true},   {R"(!"llvm.loop.unroll.count", i32 4)", false}};
  const Environment with_opt{.optimized = true};
  for (const auto& [hint, reorders] : hints) {
    const Module module = module_of(sum(hint));
    EXPECT_EQ(may_reorder_floats(module, *module.function(Name("@sum")), with_opt), reorders) << hint;
    EXPECT_FALSE(may_reorder_floats(module, *module.function(Name("@sum")), {})) << hint;
    EXPECT_FALSE(may_reorder_floats(module, *module.function(Name("@alone")), with_opt)) << hint;
    EXPECT_EQ(run_body("%r = call i32 @sum()", sum(hint), with_opt).status,
              reorders ? Status::undefined : Status::returned)
        << hint;
  }
}

TEST(Kernels, AHintToVectorizeLetsOptReorderQuotients) {
  constexpr std::string_view divide =
      "define i32 @divide() { | e: | br label %l | l: | %s = phi float [ 100.0, %e ], [ %t, %l ] |"
      "%t = fdiv float %s, 3.0 | br i1 false, label %l, label %x, !llvm.loop !0 | x: | %r = fptosi float %t to i32 |"
      "ret i32 %r | } | !0 = distinct !{!0, !1} | !1 = !{!\"llvm.loop.vectorize.enable\", i1 true}";
  EXPECT_EQ(run_body("%r = call i32 @divide()", divide, {.optimized = true}).status, Status::undefined);
  EXPECT_EQ(run_body("%r = call i32 @divide()", divide).status, Status::returned);
}

TEST(Kernels, WhatOptRewritesIsOpenOnlyUnderOpt) {
  const auto status = [](std::string_view call, bool optimized) {
    return run_body(fmt::format("%d = call double {} | %w = bitcast double %d to i64 | %h = lshr i64 %w, 32 |"
                                "%r = trunc i64 %h to i32",
                                call),
                    "declare double @fmax(double, double)", {.optimized = optimized})
        .status;
  };
  for (const std::string_view call : {"@llvm.pow.f64(double 10.0, double 3.0)", "@fmax(double -0.0, double -1.0)"}) {
    EXPECT_EQ(status(call, false), Status::returned) << call;
    EXPECT_EQ(status(call, true), Status::undefined) << call;
  }
  EXPECT_EQ(status("@llvm.pow.f64(double 8.0, double 2.0)", true), Status::returned);
  // 3 * x rounds for each of these.
  int known_without_opt = 0;
  for (Bits x = 0x403F000000000001; x < 0x403F000000000100; x += 2) {
    const std::string call = fmt::format("@llvm.pow.f64(double 8.0, double 0x{:X})", x);
    known_without_opt += status(call, false) == Status::returned ? 1 : 0;
    EXPECT_EQ(status(call, true), Status::undefined) << call;
  }
  EXPECT_GT(known_without_opt, 0);
}

TEST(Kernels, TheOldNameOfFaddpAddsFloats) {
  EXPECT_EQ(run_body("%v = call <2 x float> @llvm.aarch64.neon.addp.v2f32(<2 x float> <float 1.0, float 2.0>, "
                     "<2 x float> zeroinitializer) | %e = extractelement <2 x float> %v, i32 0 |"
                     "%r = fptosi float %e to i32")
                .exit_code,
            3);
}

TEST(Kernels, AllOfWhatMainReturnsCounts) {
  EXPECT_TRUE(run_body("%r = add i32 0, 0").vouches());
  EXPECT_FALSE(run_body("%r = add i32 0, 256").vouches());
}

TEST(Kernels, TheSignOfAZeroIsComparedWhereItIsKnown) {
  // The harness is written for a kernel that gives -0, and runs with one that gives +0.
  const auto passes = [](std::string_view flags) {
    const auto kernel = [&](std::string_view factor) {
      return module_of(
          fmt::format("define float @k(float %a) {{ | %r = fmul {} float %a, {} | ret float %r | }}", flags, factor));
    };
    const Module module = kernel("-1.0");
    const Call call =
        replay(module, module.functions[0], {{std::string(4, '\0')}}, Layout::tight, {}, SIZE_MAX).value();
    EXPECT_FALSE(is_partly_open(call));
    return interpret_main(kernel("1.0").text() + emit_calls(module.functions[0], {&call, 1}, Layout::tight), {})
        .vouches();
  };
  EXPECT_FALSE(passes(""));
  EXPECT_TRUE(passes("nsz"));
}

TEST(Kernels, OnlyPassesThatKeepTheMeaningAreHarmless) {
  const auto of = [](const std::string& flag) { return environment_of(Configuration{.opt = {flag}}); };
  for (const char* flag : {"-O3", "-gvn", "-passes=default<O3>", "-passes=function(sroa<modify-cfg>,loop-mssa(licm))"})
    EXPECT_EQ(of(flag).unmodelled, "");
  for (const char* flag : {"-passes=instcombine,msan", "-passes=function(bounds-checking<trap>)", "-disable-verify"})
    EXPECT_EQ(of(flag).unmodelled, flag);
  EXPECT_EQ(of("-force-vector-width=4").flags, kReassociate);
}

/// What a function gives for two objects of 64 bytes that lie at 0x7f0000001010 and 0x7f0000002000.
std::optional<Bits> on_placed_objects(std::string_view body) {
  const Module module = module_of(
      fmt::format("define i64 @f(ptr noalias nocapture %a, ptr nocapture %b) {{ | %x = ptrtoint ptr %a to i64 |"
                  "%y = ptrtoint ptr %b to i64 | {} | ret i64 %r | }}",
                  body));
  const Environment environment;
  machine::Choices choices;
  machine::Machine runner(module, environment, choices);
  std::vector<machine::Lanes> arguments;
  for (const Bits position : {0x7f0000001010UL, 0x7f0000002000UL}) {
    machine::Object& object = runner.memory.allocate(machine::Object::Home::global, 64, 1);
    object.position = position;
    arguments.push_back({{object.address}});
  }
  machine::Cell result = machine::kPoison;
  machine::attempt([&] {
    result = runner.call(module.functions[0], arguments).at(0);
    return 0;
  });
  EXPECT_FALSE(choices.advance()) << body;
  return result.known() ? std::optional(result.bits) : std::nullopt;
}

TEST(Kernels, RealAddressesAreKnownNumbers) {
  EXPECT_EQ(on_placed_objects("%r = sub i64 %y, %x"), 0xff0);
  EXPECT_EQ(on_placed_objects("%r = and i64 %x, 63"), 16);
  EXPECT_EQ(on_placed_objects("%c = icmp ult ptr %a, %b | %r = zext i1 %c to i64"), 1);
  EXPECT_EQ(on_placed_objects("%e = getelementptr i8, ptr %a, i64 9000 | %c = icmp ult ptr %e, %b |"
                              "%r = zext i1 %c to i64"),
            0);
  // An integer that is made from a noalias pointer is still based on it, also after a stay in memory.
  EXPECT_EQ(on_placed_objects("%u = add i64 %x, 31 | %d = and i64 %u, -32 | %m = alloca i64 | store i64 %d, ptr %m |"
                              "%l = load i64, ptr %m | %p = inttoptr i64 %l to ptr | store i64 7, ptr %p, align 32 |"
                              "%q = getelementptr i8, ptr %a, i64 16 | %r = load i64, ptr %q"),
            7);
  EXPECT_EQ(on_placed_objects("store i64 7, ptr %a, align 32 | %r = add i64 0, 0"), std::nullopt);
  EXPECT_EQ(on_placed_objects("%u = add i64 %x, 4080 | %p = inttoptr i64 %u to ptr | store i64 7, ptr %p |"
                              "%r = add i64 0, 0"),
            std::nullopt);
}

TEST(Kernels, ACallerSetsTheBudgetOfMemory) {
  const Module module;
  const Environment environment;
  machine::Choices choices;
  for (const size_t budget : {1000, 3000}) {
    machine::Machine runner(module, environment, choices);
    runner.memory.budget = budget;
    const Interpretation run =
        machine::attempt([&] { return static_cast<int>(runner.memory.allocate({}, 2000, 1).size); });
    EXPECT_EQ(run.status == Status::returned, budget == 3000);
  }
}

}  // namespace
}  // namespace convfuzz::ir
