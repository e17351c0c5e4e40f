#pragma once
#include "generator/cases/expression.hpp"

namespace convfuzz::gen {

/// One kind of fused operation.
struct FusedKind {
  enum class Domain : uint8_t { integers, floats, both };
  /// What `Fused::value` means, so that a useful one is drawn. All but `none` and `constant` may be a tensor.
  enum class Second : uint8_t { none, constant, level, factor, count };
  /// What `Fused::type` may be.
  enum class Result : uint8_t { same, integer, real, any };

  std::string_view name;
  int weight;  ///< How often it is drawn.
  Domain domain;
  int forms;
  Second second;
  bool shifts;  ///< Whether it reads `Fused::shift` on integers.
  Result result;
  /// `y` is the second operand, in the type of `x`. The result must be defined for every `x` and `y`.
  Expr (*build)(Expr x, Expr y, const Fused& fused);
  int varying = 62;  ///< The percentage of drawn second operands that are not one constant.

  bool takes(Element element) const {
    return domain == Domain::both || (domain == Domain::floats) == is_float(element);
  }
  bool gives(Element element) const { return result == Result::any || (result == Result::real) == is_float(element); }
};

std::span<const FusedKind> fused_kinds();
/// Null for an unknown name.
const FusedKind* find_fused(std::string_view name);

/// The type of what `fused`, which must be known, makes of an `element`.
Element element_after(const Fused& fused, Element element);
Element element_after(std::span<const Fused> chain, Element element);
/// Why the operation cannot be applied to an `element`.
std::optional<std::string> fused_refusal(const Fused& fused, Element element);

/// A valid chain as one program. Input 0 is the value, and input i + 1 is an element of `operands[i]`.
struct Chain {
  struct Operand {
    Fused fused;
    Element element;
  };

  Program program;
  std::vector<Operand> operands;
  Element result;
};

Chain compile_chain(std::span<const Fused> chain, Element element);
/// Its inputs are the elements of one window, row by row.
Program compile_pool(const Workload& workload, Element element);

}  // namespace convfuzz::gen
