#include "triage/blame/failure.hpp"

#include "ir/edit/edit.hpp"
#include "support/text.hpp"

namespace convfuzz {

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
