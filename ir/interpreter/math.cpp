// The functions of libm, as calls and as intrinsics. No standard fixes the last bit of the inexact ones, and LLVM may
// fold or rewrite them, so a result is known only where every way of computing it that may be met gives the same.
#include <cmath>

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir::machine {
namespace {

struct Inexact {
  std::string_view name;
  Op op;
  long double (*precise)(long double, long double);
  double (*wide)(double, double);
  float (*single)(float, float);
  bool is_accurate;  ///< On each of our targets the C library is off by less than 0.85 of the last place.
};

template <class Function>
constexpr Inexact inexact(std::string_view name, Op op, bool is_accurate, Function function) {
  return {name, op, function, function, function, is_accurate};
}

constexpr Inexact kInexact[] = {
    inexact("exp", Op::exp, true, [](auto x, decltype(x)) { return std::exp(x); }),
    inexact("exp2", Op::exp2, true, [](auto x, decltype(x)) { return std::exp2(x); }),
    inexact("log", Op::log, true, [](auto x, decltype(x)) { return std::log(x); }),
    inexact("log2", Op::log2, true, [](auto x, decltype(x)) { return std::log2(x); }),
    inexact("sin", Op::sin, true, [](auto x, decltype(x)) { return std::sin(x); }),
    inexact("cos", Op::cos, true, [](auto x, decltype(x)) { return std::cos(x); }),
    inexact("pow", Op::pow, true, [](auto x, decltype(x) y) { return std::pow(x, y); }),
    inexact("log10", Op::log10, false, [](auto x, decltype(x)) { return std::log10(x); }),
    inexact("tanh", Op::tanh, false, [](auto x, decltype(x)) { return std::tanh(x); }),
    inexact("erf", Op::call, false, [](auto x, decltype(x)) { return std::erf(x); }),
    inexact("expm1", Op::call, false, [](auto x, decltype(x)) { return std::expm1(x); }),
    inexact("log1p", Op::call, false, [](auto x, decltype(x)) { return std::log1p(x); }),
    inexact("atan", Op::call, false, [](auto x, decltype(x)) { return std::atan(x); }),
};

constexpr std::pair<std::string_view, Op> kExactFunctions[] = {
    {"sqrt", Op::sqrt},    {"fabs", Op::fabs},   {"floor", Op::floor},   {"ceil", Op::ceil},
    {"trunc", Op::ftrunc}, {"round", Op::round}, {"rint", Op::rint},     {"nearbyint", Op::nearbyint},
    {"fmin", Op::minnum},  {"fmax", Op::maxnum}, {"fma", Op::fma},       {"copysign", Op::copysign},
    {"fmod", Op::frem},    {"lrint", Op::lrint}, {"lround", Op::lround}, {"roundeven", Op::roundeven},
};

/// Whether a function has that name, for doubles or with an "f" for floats.
bool is_named(Name function, std::string_view name) {
  const std::string_view rest = function.text().substr(std::min<size_t>(function.text().size(), 1));
  return rest.starts_with(name) && (rest.size() == name.size() || rest.substr(name.size()) == "f");
}

/// Whether `opt` may turn this power into one that is less accurate: exp10(y), or exp2(n * y) where that product
/// rounds.
bool is_rewritten_power(double base, double exponent, Type type) {
  int n = 0;
  if (std::frexp(base, &n) != 0.5) return base == 10;
  const double product = (n - 1) * exponent;
  return std::fma(n - 1, exponent, -product) != 0 || to_double(from_double(product, type), type) != product;
}

Cell apply_inexact(const Inexact& function, const Inputs& in, size_t lane) {
  const Type type = in.result().lane;
  const Cell a = in[0].at(lane), b = in[in.size() - 1].at(lane);
  const Cell open = with_fast_math(Cell::undef(type.bits), type, in.step.flags);
  if (a.poison || b.poison) return kPoison;
  const bool has_licence = (in.step.flags & (kApproximate | kReassociate | kNoSignedZeros | kFlushesSubnormals)) != 0;
  if (!a.known() || !b.known() || type.bits < 32 || has_licence) return open;
  const double x = to_double(a.bits, type), y = to_double(b.bits, type);
  if (function.op == Op::pow && in.machine.environment().optimized && is_rewritten_power(x, y, type)) return open;
  const long double precise = function.precise(x, y);
  const double ours =
      type.bits == 32 ? function.single(static_cast<float>(x), static_cast<float>(y)) : function.wide(x, y);
  if (!std::isfinite(ours) || !std::isfinite(x) || !std::isfinite(y)) return open;
  const long double place = std::ldexp(1.0L, std::ilogb(ours == 0 ? 1 : ours) - (type.bits == 32 ? 23 : 52) - 1);
  const long double error = ours == 0 ? (precise == 0 ? 0 : 1) : std::fabs(precise - ours) / place / 2;
  // LLVM turns some powers into other functions, so the same library is not enough for those.
  const bool is_same_call = in.machine.environment().native && function.op != Op::pow;
  // A sine and a cosine may become one sincos, which is off by up to 0.56 of the last place in its own way.
  const double margin = function.op == Op::sin || function.op == Op::cos ? 0.43 : 0.49;
  const bool is_settled = is_same_call ? error < margin : function.is_accurate && error < 0.07;
  return is_settled ? Cell{from_double(ours, type)} : open;
}

Lanes run_math(const Inputs& in) {
  const Name callee = in.step.source->callee;
  if (in.size() == 0 || !in.shape(0).lane.is_float() || callee.is_local())
    unsupported("this call of " + in.step.name());
  const auto* inexact = std::ranges::find_if(kInexact, [&](const Inexact& row) {
    return is_intrinsic(in.step.op) ? row.op == in.step.op : is_named(callee, row.name);
  });
  if (inexact == std::end(kInexact)) {
    Step step{in.step.source, std::ranges::find_if(kExactFunctions, [&](const auto& row) {
                                return is_named(callee, row.first);
                              })->second};
    step.arithmetic = find_arithmetic(step.op);
    step.flags = in.step.flags;
    step.result = in.step.result;
    step.shapes = in.step.shapes;
    if (static_cast<size_t>(step.arithmetic->operands) != in.size()) unsupported("this call of " + in.step.name());
    return apply_lanewise({in.machine, step, in.values});
  }
  Lanes result(in.result().cells);
  for (size_t lane = 0; lane < result.size(); ++lane) result[lane] = apply_inexact(*inexact, in, lane);
  return result;
}

}  // namespace

Handler find_math_function(Name name) {
  const bool is_known =
      std::ranges::any_of(kInexact, [&](const Inexact& row) { return is_named(name, row.name); }) ||
      std::ranges::any_of(kExactFunctions, [&](const auto& row) { return is_named(name, row.first); });
  return is_known && !name.is_local() ? run_math : nullptr;
}

Handler find_math_intrinsic(Op op) { return op >= Op::exp && op <= Op::pow ? run_math : nullptr; }

}  // namespace convfuzz::ir::machine
