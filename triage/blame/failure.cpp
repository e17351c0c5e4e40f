#include "triage/blame/failure.hpp"

#include "ir/edit/edit.hpp"
#include "support/text.hpp"

namespace convfuzz {

Outcome Failure::screen(const Kernel& variant, const std::string& option, const std::string& disabled) const {
  const Limits within = needs_stock || toolchain.library.empty() ? limits.at_most(2 * brief().seconds) : brief();
  if (!needs_stock || !disabled.empty()) return tools.screen(toolchain, variant, within, option, disabled);
  Kernel flagged = variant;
  if (!option.empty()) flagged.configuration.flags.push_back(option);
  return try_stock(toolchain, flagged, within);
}

Failure failure_of(WarmTools& tools, const Toolchain& toolchain, Kernel kernel, Signature signature, Limits limits) {
  Failure failure{tools, toolchain, std::move(kernel), std::move(signature), limits};
  failure.needs_stock = !failure.signature.is_endless() && !failure.shows(failure.kernel);
  return failure;
}

Kernel kernel_alone(const Kernel& program) {
  if (!program.harness) return program;
  const ir::Module module = ir::without_harness(ir::parse_module(program.ir.text()));
  const auto is_exported = [](const ir::Function& function) {
    return function.is_defined() && !has(function.result_attributes, ir::Attribute("internal"));
  };
  if (std::ranges::none_of(module.functions, is_exported)) return {program.ir, program.configuration};
  return {ir::Code(module), program.configuration};
}

}  // namespace convfuzz
