#include "ir/model/arithmetic.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

namespace convfuzz::ir {
namespace {

Lane lane_of(Op op, Type from, Type to, std::vector<Bits> operands) {
  return find_arithmetic(op)->apply(from, to, operands);
}

constexpr Type kByte = Type::integer(8);

TEST(Arithmetic, EveryShortFloatSurvivesARoundTrip) {
  for (const Type type : {Type::f16(), Type::bf16()}) {
    for (Bits bits = 0; bits <= 0xffff; ++bits) {
      const double number = to_double(bits, type);
      ASSERT_TRUE(std::isnan(number) || from_double(number, type) == bits) << bits;
    }
  }
}

TEST(Arithmetic, RoundsTiesToEvenAndOverflowsToInfinity) {
  EXPECT_EQ(to_double(from_double(2049, Type::f16()), Type::f16()), 2048);
  EXPECT_EQ(to_double(from_double(2051, Type::f16()), Type::f16()), 2052);
  EXPECT_EQ(from_double(65520, Type::f16()), 0x7c00U);
}

TEST(Arithmetic, SaysWhatIsUndefined) {
  EXPECT_FALSE(lane_of(Op::sdiv, kByte, kByte, {0x80, 0xff}).defined);
  EXPECT_FALSE(lane_of(Op::urem, kByte, kByte, {1, 0}).defined);
  EXPECT_FALSE(lane_of(Op::shl, kByte, kByte, {1, 8}).defined);
  EXPECT_FALSE(lane_of(Op::abs, kByte, kByte, {0x80, 1}).defined);
  EXPECT_FALSE(lane_of(Op::fptosi, Type::f32(), kByte, {from_double(128, Type::f32())}).defined);
  EXPECT_EQ(lane_of(Op::fptosi_sat, Type::f32(), kByte, {from_double(128, Type::f32())}).bits, 127U);
}

TEST(Arithmetic, SaysWhatWasRounded) {
  const Type real = Type::f32();
  EXPECT_TRUE(lane_of(Op::fadd, real, real, {from_double(1 << 23, real), from_double(1, real)}).exact);
  EXPECT_FALSE(lane_of(Op::fadd, real, real, {from_double(1 << 24, real), from_double(1, real)}).exact);
  const std::vector<Bits> cancelling{from_double(4097, real), from_double(4097, real), from_double(-(1 << 24), real)};
  EXPECT_TRUE(lane_of(Op::fma, real, real, cancelling).exact);
  EXPECT_FALSE(lane_of(Op::fmuladd, real, real, cancelling).exact);
  const Lane fixed = lane_of(Op::smul_fix, kByte, kByte, {0xfd, 1, 1});
  EXPECT_EQ(to_signed(fixed.bits, 8), -2);
  EXPECT_FALSE(fixed.exact);
}

TEST(Arithmetic, IdentitiesHoldAtEveryWidth) {
  EXPECT_TRUE(rc::check([](uint64_t first, uint64_t second, uint8_t width) {
    const Type type = Type::integer(width % 64 + 1);
    const Bits a = truncate(first, type.bits), b = truncate(second, type.bits);
    const auto of = [&](Op op, std::vector<Bits> x) { return lane_of(op, type, type, std::move(x)).bits; };
    RC_ASSERT(of(Op::add, {of(Op::smin, {a, b}), of(Op::smax, {a, b})}) == of(Op::add, {a, b}));
    RC_ASSERT(of(Op::usub_sat, {a, b}) == of(Op::sub, {of(Op::umax, {a, b}), b}));
    RC_ASSERT(of(Op::fshr, {of(Op::fshl, {a, a, b}), of(Op::fshl, {a, a, b}), b}) == a);
    RC_ASSERT(of(Op::ctlz, {a, 0}) == of(Op::cttz, {of(Op::bitreverse, {a}), 0}));
  }));
}

TEST(Arithmetic, WritesLiteralsAsLlvmReadsThem) {
  EXPECT_EQ(literal(0xfd, kByte), "-3");
  EXPECT_EQ(literal(1, Type::integer(1)), "true");
  EXPECT_EQ(literal(from_double(1, Type::f16()), Type::f16()), "0xH3C00");
  EXPECT_EQ(literal(from_double(-6, Type::f32()), Type::f32()), "-6.0");
  EXPECT_EQ(literal(from_double(0.1, Type::f32()), Type::f32()), "0x3FB99999A0000000");
}

}  // namespace
}  // namespace convfuzz::ir
