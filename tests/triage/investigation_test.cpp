#include "triage/investigation.hpp"

#include "tests/common.hpp"
#include "toolchains/examine/confirm.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz {
namespace {

TEST(Investigation, AHangIsNotShrunkToOneInAnotherPass) {
  CONVFUZZ_NEEDS_LLVM(22);
  const Scratch scratch;
  const std::vector<Toolchain> two_hangs = choose_toolchains(test::faulty_toolchain(scratch, R"sh(
    [[ $ir == *sdiv* ]] && pass=Division || pass=Anything
    echo "0. Running pass '$pass' on function '@marked'" >&2
    while :; do :; done)sh"));
  const Kernel input{"define i32 @marked(i32 %a) {\n  %q = sdiv i32 %a, 3\n  %r = add i32 %q, %a\n  ret i32 %r\n}\n",
                     {.triple = "x86_64-linux-gnu"}};
  const Limits limits{0.2};
  const Toolchain& llvm = two_hangs.front();
  ThreadPool pool(1);
  Investigation investigation(pool, input, {{&llvm, try_stock(llvm, input, limits)}}, two_hangs, limits);
  EXPECT_EQ(investigation.run({}).outcome.symptom.pass, "Division");
  EXPECT_THAT(investigation.result().ir.text(),
              testing::AllOf(testing::HasSubstr("sdiv"), testing::Not(testing::HasSubstr("add"))));
}

}  // namespace
}  // namespace convfuzz
