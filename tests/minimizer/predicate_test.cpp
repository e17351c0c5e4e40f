#include "minimizer/predicate.hpp"

#include "minimizer/stages.hpp"
#include "tests/common.hpp"
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {
namespace {

// Without SVE, LLVM 14 cannot select vscale at all, which is the user's mistake and no bug.
TEST(Predicate, KeepsTheFeatureThatTheIrNeeds) {
  CONVFUZZ_NEEDS_LLVM(14);
  const Toolchain llvm = test::llvm(14);
  const std::string ir =
      "declare i32 @llvm.vscale.i32()\ndefine i32 @f() {\n  %n = call i32 @llvm.vscale.i32()\n  ret i32 %n\n}\n";
  const Kernel with_sve{ir, {.triple = "aarch64-linux-gnu", .features = {"+sve"}}};
  const Kernel without{ir, {.triple = "aarch64-linux-gnu"}};
  const Outcome refused = try_stock(llvm, without, {});
  ASSERT_EQ(refused.verdict, Verdict::fatal);
  ThreadPool pool(1);
  EXPECT_FALSE(Predicate(pool, {{&llvm, refused.signature()}}, with_sve, {}).holds(without));
}

TEST(Stages, DropOptWhenLlcIsAtFault) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Toolchain llvm = test::llvm(22);
  const Kernel subject{read_file(test::data("unreduced/a64_sve_subvector.ll")),
                       {.triple = "aarch64-linux-gnu", .features = {"+sve", "+bf16"}, .opt = {"-O3"}}};
  ThreadPool pool(1);
  Predicate predicate(pool, {{&llvm, {Signature::Kind::fatal, "Cannot select: extract_subvector"}}}, subject, {});
  shrink_opt_stage(predicate);
  EXPECT_THAT(predicate.best().configuration.opt, testing::IsEmpty());
  EXPECT_EQ(try_stock(llvm, predicate.best(), {}).verdict, Verdict::fatal);
}

}  // namespace
}  // namespace convfuzz
