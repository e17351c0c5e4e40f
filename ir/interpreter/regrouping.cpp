#include "ir/interpreter/regrouping.hpp"

#include <bit>
#include <cfloat>
#include <cmath>

namespace convfuzz::ir::machine {
namespace {

struct Format {
  int precision;
  int least_exponent;  ///< Of a normal number.
};

Format format_of(Type type) {
  switch (type.kind) {
    case Type::Kind::half: return {11, -14};
    case Type::Kind::bfloat: return {8, -126};
    case Type::Kind::single: return {24, -126};
    default: return {53, -1022};
  }
}

constexpr int kCoarsest = 2000;
constexpr History kRounded{HUGE_VALF};

History bounded(double bound, int grain) {
  if (!(bound < FLT_MAX) || grain < -kCoarsest) return kRounded;
  const auto near = std::max(static_cast<float>(bound), FLT_TRUE_MIN);
  return {near < bound ? std::nextafter(near, HUGE_VALF) : near, static_cast<int16_t>(grain)};
}

}  // namespace

bool is_subnormal(Bits bits, Type type) {
  const double number = to_double(bits, type);
  return number != 0 && std::ilogb(number) < format_of(type).least_exponent && !std::isnan(number);
}

History history_of(Cell cell, Type type) {
  if (cell.history.bound != 0) return cell.history;
  const double size = std::fabs(to_double(cell.bits, type));
  if (size == 0 || !std::isfinite(size)) return bounded(size, kCoarsest);
  const int exponent = std::ilogb(size) - 52;
  return bounded(size, exponent + std::countr_zero(static_cast<Bits>(std::ldexp(size, -exponent))));
}

History history_of_sum(History a, History b) { return bounded(double{a.bound} + b.bound, std::min(a.grain, b.grain)); }

/// Any of the factors may be left out of an intermediate product, which counts as multiplying by 1.
History history_of_product(History a, History b) {
  return bounded(double{std::max(a.bound, 1.0F)} * std::max(b.bound, 1.0F),
                 std::min<int>(a.grain, 0) + std::min<int>(b.grain, 0));
}

bool is_exact_in_any_order(History history, Type type) {
  const auto [precision, least_exponent] = format_of(type);
  return history.grain >= least_exponent &&
         history.bound < std::ldexp(1.0, std::min(history.grain + precision, 1 - least_exponent));
}

History history_after(Op op, Type from, std::span<const Cell> operands, bool exact) {
  const auto of = [&](size_t index) { return history_of(operands[index], from); };
  switch (op) {
    case Op::fadd:
    case Op::fsub: return history_of_sum(of(0), of(1));
    case Op::fmul: return exact ? history_of_product(of(0), of(1)) : History{HUGE_VALF, 0, true};
    case Op::fma:
    case Op::fmuladd: return history_of_sum(history_of_product(of(0), of(1)), of(2));
    case Op::fneg:
    case Op::fabs:
    case Op::copysign:
    case Op::fpext: return operands[0].history;
    case Op::fptrunc: return exact ? operands[0].history : History();
    case Op::fdiv:
    case Op::sqrt: return kRounded;
    default: return {};
  }
}

}  // namespace convfuzz::ir::machine
