#include "minimizer/cause.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/catalogue.hpp"

namespace convfuzz {
namespace {

const Configuration kPlainX86;
const Configuration kPlainArm{.triple = "aarch64-linux-gnu"};
const Configuration kSve{.triple = "aarch64-linux-gnu", .features = {"+sve"}};

Cause cause(const std::string& signature, const Configuration& configuration, std::string_view body, int major = 22) {
  return cause_of({fmt::format("define void @f() {{\n{}\n  ret void\n}}\n", body), configuration}, signature, major);
}

bool joins(const Cause& known, const Cause& met) {
  Catalogue catalogue;
  catalogue.add(known, "known");
  return catalogue.find(met).has_value();
}

constexpr std::string_view kPartial =
    "  %r = call <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v3i32(<1 x i32> %a, <3 x i32> %b)";
constexpr std::string_view kOddMask = "  %m = bitcast i13 %a to <13 x i1>";
const std::string kWiden = "fatal: Do not know how to widen the result of this operator!";
const std::string kSplit = "fatal: Do not know how to split this operator's operand!";

TEST(Cause, OneOperationInTheTypeLegalizerIsOneBugOnBothArchitectures) {
  EXPECT_TRUE(joins(cause(kWiden, kPlainX86, kPartial), cause(kSplit, kPlainArm, kPartial)));
  EXPECT_FALSE(joins(cause(kWiden, kPlainX86, kPartial), cause(kSplit, kPlainX86, kOddMask)));
}

TEST(Cause, AnyOperationOnAnUnsupportedTypeIsOneBug) {
  EXPECT_TRUE(joins(cause(kWiden, kSve, "  %r = add <vscale x 2 x i5> %a, %a"),
                    cause(kSplit, kSve, "  %r = zext <vscale x 4 x i4> %a to <vscale x 4 x i8>")));
  const auto on_bfloat = [](int major) {
    return joins(cause(kWiden, kPlainX86, "  %r = fadd bfloat %a, %a", major),
                 cause(kSplit, kPlainX86, "  %r = fpext bfloat %a to float", major));
  };
  EXPECT_TRUE(on_bfloat(14));
  EXPECT_FALSE(on_bfloat(22));
}

TEST(Cause, WrongCodeNeverHidesBehindACrash) {
  const Cause wrong = cause("wrong", kPlainX86, kOddMask);
  const Cause crash = cause("crash: segmentation fault", kPlainX86, kOddMask);
  EXPECT_TRUE(joins(wrong, crash));
  EXPECT_FALSE(joins(crash, wrong));
}

TEST(Cause, SimilarOperationsOnAnotherKindOfTargetAreAnotherBug) {
  const Cause known = cause("wrong", kPlainArm, "  %r = trunc <3 x i64> %a to <3 x i8>");
  constexpr std::string_view larger = "  %s = add <3 x i64> %a, %a\n  %r = trunc <3 x i64> %s to <3 x i8>";
  EXPECT_TRUE(joins(known, cause("wrong", kPlainArm, larger)));
  EXPECT_FALSE(joins(known, cause("wrong", {.triple = kPlainArm.triple, .level = 0}, larger)));
}

}  // namespace
}  // namespace convfuzz
