#include "generator/cases/fused.hpp"

#include <fmt/format.h>

#include <cmath>

namespace convfuzz::gen {

const FusedKind* find_fused(std::string_view name) {
  const auto kinds = fused_kinds();
  const auto found = std::ranges::find(kinds, name, &FusedKind::name);
  return found == kinds.end() ? nullptr : &*found;
}

Element element_after(const Fused& fused, Element element) {
  return find_fused(fused.name)->result == FusedKind::Result::same ? unpacked(element) : fused.type;
}

Element element_after(std::span<const Fused> chain, Element element) {
  for (const Fused& fused : chain) element = element_after(fused, element);
  return element;
}

std::optional<std::string> fused_refusal(const Fused& fused, Element element) {
  const FusedKind* kind = find_fused(fused.name);
  if (kind == nullptr) return fmt::format("no fused operation is called \"{}\"", fused.name);
  const auto because = [&](std::string_view cause) { return fmt::format("\"{}\" {}", fused.name, cause); };
  if (!kind->takes(element)) return because(is_float(element) ? "takes integers" : "takes floats");
  if (kind->result != FusedKind::Result::same && !kind->gives(fused.type)) {
    return because(is_float(fused.type) ? "gives an integer type" : "gives a float type");
  }
  if (fused.form < 0 || fused.form >= kind->forms) return because(fmt::format("has forms 0 to {}", kind->forms - 1));
  if (fused.shift < 0 || fused.shift > 63) return because("takes a shift from 0 to 63");
  if (fused.operand != Fused::Operand::constant && kind->second <= FusedKind::Second::constant) {
    return because("takes no tensor as its operand");
  }
  return std::nullopt;
}

Chain compile_chain(std::span<const Fused> chain, Element element) {
  Chain compiled{.result = element};
  Expr x = Expr::input(compiled.program, 0, element);
  for (const Fused& fused : chain) {
    Expr y = x.is_float() ? x.real(std::ldexp(fused.value, -fused.shift)) : x.number(fused.value);
    if (fused.operand != Fused::Operand::constant) {
      compiled.operands.push_back({fused, unpacked(compiled.result)});
      y = Expr::input(compiled.program, compiled.operands.size(), compiled.result);
    }
    compiled.result = element_after(fused, compiled.result);
    x = find_fused(fused.name)->build(x, y, fused).as(is_signed(compiled.result));
  }
  compiled.program.result = x.node;
  return compiled;
}

Program compile_pool(const Workload& workload, Element element) {
  Program program;
  const bool average = workload.pool == Workload::Pool::average;
  const int count = workload.pool_window[0] * workload.pool_window[1];
  Expr result;
  for (int i = 0; i < count; ++i) {
    Expr x = Expr::input(program, i, element);
    if (average && !x.is_float()) x = x.doubled();
    if (i == 0) {
      result = x;
    } else if (average) {
      result = result + x;
    } else {
      result = workload.pool == Workload::Pool::max ? maximum(result, x, 0) : minimum(result, x, 0);
    }
  }
  if (average && result.is_float()) result = result / result.number(count);
  if (average && !result.is_float()) {
    const Expr rounded = result + count / 2;
    result = (rounded / result.number(count)).resized(type_of(element).bits);
  }
  program.result = result.node;
  return program;
}

}  // namespace convfuzz::gen
