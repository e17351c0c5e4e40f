#include "triage/cpus.hpp"

#include "tests/common.hpp"

namespace convfuzz::test {
namespace {

TEST(Cpus, NamesTheCpusOfWhatGoesWrongOnlyWhenLinked) {
  CONVFUZZ_NEEDS_LLVM(22);
  // The linker puts a program before the C library, and the runner loads it after that.
  const Kernel kernel{R"(declare i32 @mprotect()
define i32 @main() {
  %is_low = icmp ult i32 ()* @main, @mprotect
  %status = zext i1 %is_low to i32
  ret i32 %status
}
)",
                      {.triple = default_triple(host_arch())},
                      call_of_main()};
  ThreadPool pool(2);
  const Toolchain toolchain = llvm(22);
  const Failure failure = failure_of(pool.tools(), toolchain, kernel, try_stock(toolchain, kernel, {}).signature(), {});
  ASSERT_TRUE(failure.signature.is_wrong());
  ASSERT_TRUE(failure.needs_stock);
  EXPECT_THAT(find_cpus(pool, failure, kernel).failing, testing::Contains(testing::AnyOf("x86-64", "cortex-a53")));
}

}  // namespace
}  // namespace convfuzz::test
