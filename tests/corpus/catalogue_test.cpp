#include "corpus/store/catalogue.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace convfuzz {
namespace {

const Configuration kPlainX86;
const Configuration kPlainArm{.triple = "aarch64-linux-gnu"};
const Signature kWrong{Signature::Kind::wrong};
const Signature kEndless{Signature::Kind::endless};
const Signature kWiden{Signature::Kind::fatal, "Do not know how to widen the result of this operator!"};

Cause cause(const Signature& signature, const Configuration& configuration, std::string_view body) {
  return cause_of({fmt::format("define void @f() {{\n{}\n  ret void\n}}\n", body), configuration}, signature);
}

bool joins(const Cause& known, const Cause& met) {
  Catalogue catalogue;
  catalogue.add(known, "known");
  return catalogue.find(met).has_value();
}

constexpr std::string_view kNarrowing = "  %r = trunc <3 x i64> %a to <3 x i8>";
constexpr std::string_view kNarrowedSum = "  %s = add <3 x i64> %a, %a\n  %r = trunc <3 x i64> %s to <3 x i8>";

TEST(Catalogue, OneMessageOnUnusualOperationsIsABugForEach) {
  const Cause extension = cause(kWiden, kPlainX86, "  %r = fpext <3 x bfloat> %a to <3 x float>");
  EXPECT_TRUE(joins(extension, cause(kWiden, kPlainX86,
                                     "  %s = fadd <5 x bfloat> %a, %a\n  %r = fpext <5 x bfloat> %s to <5 x float>")));
  EXPECT_FALSE(joins(extension, cause(kWiden, kPlainX86, "  %r = fdiv <3 x bfloat> %a, %a")));
  EXPECT_FALSE(joins(extension, cause(kWiden, kPlainArm, "  %r = fpext <3 x bfloat> %a to <3 x float>")));
}

TEST(Catalogue, WhichNodeCannotBeSelectedFirstIsChance) {
  const auto unselected = [](const std::string& node, std::string_view body) {
    return cause({Signature::Kind::fatal, "Cannot select: " + node}, kPlainArm, body);
  };
  constexpr std::string_view quotient = "  %r = fdiv half %a, %a", remainder = "  %r = frem half %a, %a";
  EXPECT_TRUE(joins(unselected("fdiv", quotient), unselected("fmul", quotient)));
  EXPECT_TRUE(joins(unselected("load", quotient), unselected("store", remainder)));
  EXPECT_FALSE(joins(unselected("fdiv", quotient), unselected("frem", remainder)));
  EXPECT_FALSE(joins(unselected("fdiv", quotient), unselected("fmul", "  %r = fdiv bfloat %a, %a")));
  EXPECT_FALSE(joins(unselected("truncate", kNarrowing), unselected("bitcast", kNarrowing)));
}

TEST(Catalogue, ANeighbourThatChanceHasKeptIsTheSameBug) {
  const Cause known = cause(kWrong, kPlainArm, kNarrowing);
  EXPECT_TRUE(joins(known, cause(kWrong, kPlainArm, kNarrowedSum)));
  EXPECT_FALSE(joins(known, cause(kWrong, kPlainArm, "  %r = mul <3 x i64> %a, %a")));
}

TEST(Catalogue, WrongCodeThatNeedsACallingConventionIsThatConventionsBug) {
  const auto under = [](std::string_view convention, std::string_view body) {
    return cause_of({fmt::format("define {} void @f() {{\n{}\n  ret void\n}}\n", convention, body), kPlainX86}, kWrong);
  };
  const Cause known = under("coldcc", kNarrowing);
  EXPECT_TRUE(joins(known, under("coldcc", "  %r = fdiv <4 x float> %a, %a")));
  EXPECT_FALSE(joins(known, under("preserve_mostcc", kNarrowing)));
  EXPECT_FALSE(joins(known, under("", kNarrowing)));
}

TEST(Catalogue, AnotherSymptomOrSettingIsAnotherBug) {
  const Cause known = cause(kWrong, kPlainArm, kNarrowing);
  EXPECT_FALSE(joins(known, cause(kEndless, kPlainArm, kNarrowing)));
  EXPECT_FALSE(joins(cause(kWiden, kPlainArm, kNarrowing), known));
  const Cause unoptimized = cause(kWrong, {.triple = kPlainArm.triple, .level = 0}, kNarrowing);
  EXPECT_FALSE(joins(known, unoptimized));
  EXPECT_NE(known.id(), unoptimized.id());
}

TEST(Catalogue, BlameOutweighsTheOperations) {
  const auto blamed = [](std::string_view body, const Blame& blame) {
    Cause made = cause(kWrong, kPlainArm, body);
    made.blame = blame;
    return made;
  };
  constexpr std::string_view product = "  %r = mul <3 x i64> %a, %a";
  const Cause known = blamed(kNarrowing, {"22", {1, 2, 3, 4}});
  EXPECT_TRUE(joins(known, blamed(product, {"22", {2, 3, 4, 9}})));
  EXPECT_FALSE(joins(known, blamed(kNarrowedSum, {"22", {7, 8, 9}})));
  EXPECT_FALSE(joins(known, blamed(product, {"21", {1, 2, 3, 4}}))) << "addresses of another library say nothing";
  EXPECT_TRUE(joins(known, blamed(kNarrowedSum, {"21", {7, 8, 9}})));
}

TEST(Catalogue, ABugOfOptIsOneOnAllTargetsAndNeverOneOfLlc) {
  std::string lanes;
  for (int lane = 0; lane < kBloatedForOpt; ++lane) lanes += fmt::format("  %r{} = trunc i64 %a to i8\n", lane);
  Cause on_x86 = cause(kWrong, {.opt = {"-passes=slp-vectorizer"}}, lanes), on_arm = on_x86;
  EXPECT_FALSE(joins(cause(kWrong, kPlainX86, kNarrowing), on_x86));
  on_arm.arch = Arch::aarch64;
  on_arm.blame = on_x86.blame = {"22", {1, 2, 3}};
  EXPECT_TRUE(joins(on_x86, on_arm));
  on_arm.setting.optimized = on_x86.setting.optimized = false;
  EXPECT_FALSE(joins(on_x86, on_arm));
}

TEST(Catalogue, AMessageOnAnOlderVersionIsTheSameBug) {
  Cause hang = cause(kEndless, kPlainArm, kNarrowing);
  hang.aliases = {kWiden};
  EXPECT_TRUE(joins(hang, cause(kWiden, kPlainArm, kNarrowedSum)));
}

}  // namespace
}  // namespace convfuzz
