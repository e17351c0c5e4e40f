#pragma once
#include "generator/cases/expression.hpp"

namespace convfuzz::gen {

constexpr int kFormulas = 1 << 20;

/// A short function of `x` and `y`, such as a user of Halide or TVM fuses into a layer. `fused.form` says which. The
/// result has the type of `x`.
Expr formula(Expr x, Expr y, const Fused& fused);

}  // namespace convfuzz::gen
