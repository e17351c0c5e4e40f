#include "minimizer/shrink_ir.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "ir/calls/harness.hpp"
#include "ir/interpreter/interpreter.hpp"
#include "ir/model/module.hpp"
#include "support/text.hpp"
#include "tests/common.hpp"

namespace convfuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class PredicateOracle : public Oracle {
 public:
  explicit PredicateOracle(std::function<bool(const std::string&)> fails, size_t width = 1, int budget = 100'000)
      : fails_(std::move(fails)), width_(width), budget_(budget) {}

  std::optional<size_t> first_failing(std::span<const ir::Code> modules) override {
    for (size_t index = 0; index < modules.size(); ++index) {
      ++attempts;
      bytes += modules[index].text().size();
      if (fails_(modules[index].text())) return index;
    }
    return std::nullopt;
  }
  size_t width() const override { return width_; }
  bool exhausted() const override { return attempts >= budget_; }

  int attempts = 0;
  size_t bytes = 0;

 private:
  std::function<bool(const std::string&)> fails_;
  size_t width_;
  int budget_;
};

std::string shrunk(const std::string& module, Oracle& oracle) { return shrink_ir(module, oracle).text(); }
std::string shrunk_wrong(const std::string& module, Oracle& oracle) {
  return shrink_wrong_ir(module, {2}, oracle).text();
}
int size_of(const std::string& module) { return ir::facts_of(module).instructions; }

std::string ir_fixture(std::string_view name) { return read_file(fs::path(CONVFUZZ_SOURCE) / "tests/data" / name); }

std::function<bool(const std::string&)> mentions(const std::string& part) {
  return [part](const std::string& module) { return contains(module, part); };
}

/// Stands for a compiler that reads `right` as `wrong`. Every candidate must be right as it is written.
std::function<bool(const std::string&)> miscompiles(const std::string& right, const std::string& wrong) {
  return [=](std::string module) {
    const ir::Interpretation witness = ir::interpret_main(module, {2});
    EXPECT_TRUE(witness.status == ir::Interpretation::Status::returned && witness.exit_code == 0) << module;
    const size_t at = module.find(right);
    if (at == std::string::npos) return false;
    const ir::Interpretation run = ir::interpret_main(module.replace(at, right.size(), wrong), {2});
    return run.exit_code != 0 || contains(run.reason, "protected");
  };
}

/// One function of `blocks` blocks, with a `udiv` in one of them.
std::string long_function(int blocks) {
  std::string text = "define i32 @long(i32 %x0, i32* %p) {\n";
  for (int at = 0; at < blocks; ++at) {
    text += fmt::format(
        "b{0}:\n%l{0} = load i32, i32* %p\n%m{0} = {2} i32 %l{0}, %x{0}\n%x{1} = add i32 %m{0}, {0}\n"
        "%c{0} = icmp eq i32 %x{1}, 0\nbr i1 %c{0}, label %exit, label %b{1}\n",
        at, at + 1, at == blocks * 2 / 3 ? "udiv" : "mul");
  }
  return text + fmt::format("b{0}:\nret i32 %x{0}\nexit:\nret i32 0\n}}\n", blocks);
}

TEST(ShrinkIr, FindsTheOneInstructionOfTheFoundingBug) {
  PredicateOracle oracle(mentions("sext <8 x i8>"));
  const std::string result = shrunk(ir_fixture("unreduced/tvm_7799_conv2d.ll"), oracle);
  EXPECT_EQ(result,
            "define <8 x i32> @f(<8 x i8> %a0) {\n  %v0 = sext <8 x i8> %a0 to <8 x i32>\n  ret <8 x i32> %v0\n}\n");
  EXPECT_LT(oracle.attempts, 100);
}

TEST(ShrinkIr, KeepsAnyPredicateAtAnyWidth) {
  const std::string module = ir_fixture("unreduced/x86_int4_hang.ll");
  const std::set<std::string_view> names = test::operations(module);
  const std::vector all(names.begin(), names.end());
  EXPECT_TRUE(rc::check([&](uint8_t first, uint8_t second, uint8_t width) {
    const auto fails = [&](const std::string& candidate) {
      const auto left = test::operations(candidate);
      return has(left, all[first % all.size()]) && has(left, all[second % all.size()]);
    };
    PredicateOracle narrow(fails), wide(fails, width % 7U + 2);
    const std::string result = shrunk(module, narrow);
    RC_ASSERT(fails(result));
    RC_ASSERT(size_of(result) <= 12);
    RC_ASSERT(shrunk(module, wide) == result);
  }));
}

TEST(ShrinkIr, WorkGrowsLinearly) {
  PredicateOracle small(mentions("udiv")), large(mentions("udiv"));
  EXPECT_EQ(size_of(shrunk(long_function(500), small)), 2);
  EXPECT_EQ(size_of(shrunk(long_function(5000), large)), 2);
  EXPECT_LT(large.bytes, 15 * small.bytes);
  EXPECT_LT(large.attempts, 2 * small.attempts);
}

TEST(ShrinkIr, KeepsALoopThatTheFailureNeeds) {
  PredicateOracle oracle(mentions("phi <4 x i32>"));
  const std::string result = shrunk(ir_fixture("unreduced/x86_avx512_O0.ll"), oracle);
  EXPECT_LE(size_of(result), 6) << result;
  CONVFUZZ_NEEDS_LLVM(14);
  EXPECT_EQ(test::complaint(14, result), "");
}

TEST(ShrinkIr, ChangesAFunctionAndItsCallsTogether) {
  PredicateOracle oracle([](const std::string& text) {
    return contains(text, "define coldcc") && contains(text, "call coldcc") && contains(text, "call i8 @used(");
  });
  const std::string small = shrunk(R"(define coldcc i8 @cold(i64 %idle, i8 %a, double %spare) {
  ret i8 %a
}
define i8 @used(i8 %a) {
  ret i8 %a
}
define fastcc i8 @other(i8 %a) {
  ret i8 %a
}
define i8 @f(i64 %x, i8 %y) {
  %a = call coldcc i8 @cold(i64 %x, i8 %y, double 1.0)
  %b = call fastcc i8 @other(i8 %a)
  %c = call i8 @used(i8 %b)
  ret i8 %c
}
)",
                                   oracle);
  EXPECT_THAT(small, Not(testing::ContainsRegex("i64|double|@other")));
}

TEST(ShrinkIr, KeepsDeadCodeAndUnusedGlobalsThatTheFailureNeeds) {
  PredicateOracle oracle(
      [](const std::string& module) { return contains(module, "@needed") && contains(module, "udiv"); });
  const std::string result = shrunk(
      "@needed = global i8 0\n@other = global i8 0\ndefine void @f(i8 %a) {\n%b = mul i8 %a, 3\n%c = udiv i8 %b, "
      "3\nret void\n}\n",
      oracle);
  EXPECT_THAT(result, Not(HasSubstr("@other")));
  EXPECT_THAT(test::operations(result), ElementsAre("ret", "udiv"));
}

TEST(ShrinkIr, ShrinksLanesAndElementsWithTheirIntrinsics) {
  PredicateOracle oracle(mentions("llvm.maxnum"));
  EXPECT_THAT(shrunk(ir_fixture("known-bugs/x86_f16_relu6.ll"), oracle),
              HasSubstr("declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)"));
}

TEST(ShrinkIr, EndsInADialectThatLlvm6Reads) {
  PredicateOracle oracle(mentions("llvm.masked.store"));
  const std::string result = shrunk(ir_fixture("unreduced/x86_int4_hang.ll"), oracle);
  EXPECT_THAT(result, Not(HasSubstr("ptr")));
  CONVFUZZ_NEEDS_LLVM(6);
  EXPECT_EQ(test::complaint(6, result), "");
}

TEST(ShrinkIr, ReturnsItsInputWhenNothingElseFailsOrTimeIsUp) {
  const std::string module = ir_fixture("known-bugs/x86_f16_relu6.ll");
  PredicateOracle strict([&](const std::string&candidate) { return candidate == module; }), late(mentions(""), 1, 0);
  EXPECT_EQ(shrunk(module, strict), module);
  EXPECT_EQ(shrunk(module, late), module);
  EXPECT_EQ(late.attempts, 0);
}

// out[i] = (in[i] * 3 + 1) >> 1, three lanes at a time.
constexpr std::string_view kLoopKernel = R"(define void @conv2d(i8* noalias %in, i8* noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, i8* %in, i64 %i
  %source = bitcast i8* %from to <3 x i8>*
  %x = load <3 x i8>, <3 x i8>* %source, align 1
  %scaled = mul nsw <3 x i8> %x, <i8 3, i8 3, i8 3>
  %biased = add nsw <3 x i8> %scaled, <i8 1, i8 1, i8 1>
  %halved = ashr <3 x i8> %biased, <i8 1, i8 1, i8 1>
  %to = getelementptr inbounds i8, i8* %out, i64 %i
  %sink = bitcast i8* %to to <3 x i8>*
  store <3 x i8> %halved, <3 x i8>* %sink, align 1
  %next = add i64 %i, 3
  %done = icmp eq i64 %next, 24
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
)";

/// Only one lane of one iteration is negative.
std::string loop_with_main(bool guarded) {
  std::string input(24, 5), expected(24, 8);
  input[17] = -5;
  expected[17] = -7;
  return std::string(kLoopKernel) + ir::emit_main({"conv2d", {{input}, {std::string(24, 0), 0, 1, expected}}}, guarded);
}

TEST(ShrinkWrongIr, FindsTheIterationAndTheLaneThatGoWrong) {
  for (const bool guarded : {false, true}) {
    PredicateOracle narrow(miscompiles("ashr", "lshr")), wide(miscompiles("ashr", "lshr"), 5);
    const std::string result = shrunk_wrong(loop_with_main(guarded), narrow);
    EXPECT_THAT(test::operations(result), ElementsAre("ashr", "load", "ret", "store"));
    EXPECT_THAT(result, HasSubstr("ashr <2 x i8>"));
    EXPECT_THAT(result, Not(HasSubstr("@harness.expected1")));
    EXPECT_EQ(shrunk_wrong(loop_with_main(guarded), wide), result);
  }
}

TEST(ShrinkWrongIr, KeepsTheGuardThatAnOverreadNeeds) {
  const auto overreads = [](std::string module) {
    const size_t load = module.find("load <3 x i8>, "), line = module.rfind('\n', load);
    if (load == std::string::npos) return false;
    const std::string_view rest = lines(std::string_view(module).substr(load))[0].substr(15);
    const std::string pointer(rest.substr(0, rest.find(", align")));
    module.insert(line, "\n%stray = load <4 x i8>, " + pointer + ", align 1");
    return contains(ir::interpret_main(module, {2}).reason, "protected");
  };
  PredicateOracle oracle(overreads);
  const std::string result = shrunk_wrong(loop_with_main(true), oracle);
  EXPECT_TRUE(overreads(result));
  EXPECT_LE(ir::facts_of(result).kernel_instructions, 3) << result;
}

TEST(ShrinkWrongIr, ReplacesAUsersOwnMain) {
  PredicateOracle oracle(miscompiles("zext <4 x i8>", "sext <4 x i8>"));
  const std::string result = shrunk_wrong(ir_fixture("known-bugs/a64_doubled_tap_sum.ll"), oracle);
  EXPECT_EQ(ir::facts_of(result).kernel_instructions, 3) << result;
  CONVFUZZ_NEEDS_LLVM(6);
  EXPECT_EQ(test::complaint(6, result), "");
}

TEST(ShrinkWrongIr, NeverExposesTheLanesOfAPartialReduction) {
  PredicateOracle oracle(mentions("call <2 x i64> @llvm.experimental.vector.partial"));
  const std::string result = shrunk_wrong(ir_fixture("known-bugs/a64_sve256_partial_sum.ll"), oracle);
  EXPECT_THAT(test::operations(result), testing::IsSupersetOf({"add", "extractelement"})) << result;
}

TEST(ShrinkWrongIr, GivesItsInputOrWhatItCanVouchFor) {
  PredicateOracle oracle(mentions(""));
  for (const std::string_view body : {"%r = call i32 @rand()", "%r = shl i32 1, 32", "%r = add i32 1, 0"}) {
    const std::string module = fmt::format("define i32 @main() {{\n%dead = add i32 1, 1\n{}\nret i32 %r\n}}\n", body);
    const std::string result = shrunk_wrong(module, oracle);
    EXPECT_TRUE(result == module || ir::interpret_main(result, {}).vouches()) << result;
  }
}

}  // namespace
}  // namespace convfuzz
