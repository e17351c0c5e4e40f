#pragma once
#include "toolchains/compile/stock.hpp"

// Kernels that are checked by programs that convfuzz wrote around them.
namespace convfuzz {

/// Tries each of the kernel's programs, up to the first that goes wrong. One that does not compile or link is
/// convfuzz's own shortfall, and says nothing about the kernel.
Execution run_programs(const Kernel& kernel, const std::function<Outcome(const Kernel& program)>& attempt);

/// How much of a kernel an execution has checked.
struct Reach {
  double share = 0;      ///< What ran within calls of whole functions, and was compared.
  std::string left_out;  ///< What kept the rest from running, for people.
  double in_parts = 0;   ///< The further share that ran only in pieces compiled apart.
};
Reach reach_of(const Kernel& kernel, const Execution& execution);

/// The whole program that went wrong.
inline Kernel failing_program(const Kernel& kernel, const Execution& execution) {
  return kernel.has_programs() ? kernel.program(execution.program) : kernel.as_program(true);
}

}  // namespace convfuzz
