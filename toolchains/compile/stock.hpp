#pragma once
#include <functional>

#include "kernel/kernel.hpp"
#include "toolchains/compile/toolchain.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {

/// `ir` ends a job after its `opt` stage.
enum class Emit { assembly, object, ir };

struct Job {
  const Kernel& kernel;
  Emit emit = Emit::assembly;
  bool symbolize = false;  ///< Names more frames of a stack, and takes a tenth of a second more.
  const char* watch = "";  ///< For a worker with breakpoints: one of the protocol's, or nothing.
  std::string option;      ///< One more flag for `llc`, which libLLVM itself must define.
  std::string disabled;    ///< For a worker or a fork: as the protocol's kDisabled.
};

/// Runs a tool with these flags on that input.
using ToolRunner =
    std::function<Exit(const fs::path& tool, std::vector<std::string> flags, std::string_view input, Limits)>;
Exit run_afresh(const fs::path& tool, std::vector<std::string> flags, std::string_view input, Limits limits);

/// Runs `opt`, if the configuration asks for it, and `llc`.
Outcome compile_stock(const Toolchain& toolchain, const Job& job, Limits limits, const ToolRunner& runner = run_afresh);
/// Runs the `opt` stage alone. The output is IR text.
Outcome optimize_stock(const Toolchain& toolchain, const Job& job, Limits limits,
                       const ToolRunner& runner = run_afresh);
/// Compiles its IR in the quickest way, which is `rejected` if that toolchain cannot read it.
Outcome try_reading(const Toolchain& toolchain, const Kernel& kernel, Limits limits);
/// What the kernel's flags or attributes ask for that the toolchain does not know, or nothing.
std::optional<std::string> lacks(const Toolchain& toolchain, const Kernel& kernel);
/// Turns an outcome into `unsupported` where the toolchain only lacks something that the kernel uses.
void excuse(Outcome& outcome, const Toolchain& toolchain, const Kernel& kernel);

}  // namespace convfuzz
