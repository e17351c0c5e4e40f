#include "ir/summary.hpp"

#include <set>

#include "ir/module.hpp"

namespace convfuzz::ir {

int count_instructions(std::string_view module, bool with_harness) {
  int count = 0;
  for (const Function& function : parse_module(module).functions) {
    if (!with_harness && function.is_harness()) continue;
    for_each_instruction(function,
                         [&](const Instruction& instruction) { count += instruction.is_debug_info() ? 0 : 1; });
  }
  return count;
}

bool defines_main(std::string_view module) {
  const Module parsed = parse_module(module);
  const Function* main = parsed.function("@main");
  return main != nullptr && main->is_defined();
}

std::vector<std::string> operations(std::string_view module) {
  std::set<std::string> names;
  for (const Function& function : parse_module(module).functions) {
    if (function.is_harness()) continue;
    for_each_instruction(function, [&](const Instruction& instruction) {
      const std::string intrinsic = instruction.intrinsic();
      if (!instruction.is_debug_info()) names.insert(intrinsic.empty() ? instruction.opcode : intrinsic);
    });
  }
  return {names.begin(), names.end()};
}

}  // namespace convfuzz::ir
