#pragma once
#include "kernel/kernel.hpp"
#include "toolchains/compile/toolchain.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {

enum class Emit { assembly, object };

struct Job {
  const Kernel& kernel;
  Emit emit = Emit::assembly;
  bool symbolize = false;  ///< Names more frames of a stack, and takes a tenth of a second more.
  const char* watch = "";  ///< For a worker with breakpoints: one of the protocol's, or nothing.
  std::string option;      ///< One more flag for `llc`, which libLLVM itself must define.
};

/// Runs `opt`, if the configuration asks for it, and `llc`, each in a fresh process.
Outcome compile_stock(const Toolchain& toolchain, const Job& job, Limits limits);
/// Runs the `opt` stage alone. The output is IR text.
Outcome optimize_stock(const Toolchain& toolchain, const Job& job, Limits limits);
/// What the kernel's flags or attributes ask for that the toolchain does not know, or nothing.
std::optional<std::string> lacks(const Toolchain& toolchain, const Kernel& kernel);
/// Turns an outcome into `unsupported` where the toolchain only lacks something that the kernel uses.
void excuse(Outcome& outcome, const Toolchain& toolchain, const Kernel& kernel);

}  // namespace convfuzz
