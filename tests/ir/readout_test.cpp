#include "ir/calls/readout.hpp"

#include <gmock/gmock.h>

namespace convfuzz::ir {
namespace {

TEST(Readout, LanesThatAreLeftOpenShowNoNumber) {
  const Readout readout(R"(@harness.expected0 = internal global [3 x i16] [i16 7, i16 0, i16 256]
@harness.checked0 = internal global [6 x i8] c"\FF\FF\00\00\00\FF"
define internal i32 @harness.differs.where() {
  ret i32 0
}
)");
  EXPECT_THAT(readout.describe(std::string("\7\0\0\0\0\2", 6)),
              testing::EndsWith("  expected: 7 any 0x100(mask:0xff00)\n  actual:   7 any 0x200(mask:0xff00)\n"
                                "  The first wrong lane is 2.\n"));
}

}  // namespace
}  // namespace convfuzz::ir
