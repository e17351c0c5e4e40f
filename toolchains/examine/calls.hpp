#pragma once
#include "toolchains/calls/suite.hpp"

// Kernels that are checked on calls that convfuzz makes.
namespace convfuzz {

/// What a toolchain's build does on the kernel's calls: first the whole ones, then those of its parts. The outcome is
/// one that may be reported, as that of `confirm` is.
Outcome run_calls(const Toolchain& toolchain, const Kernel& kernel, Limits limits, std::span<const Toolchain> others);

/// The seconds that each toolchain's build takes for the longest call of each function. They take turns, so that a busy
/// machine slows both alike, for as long as `wants_more` of the least times so far. Nothing unless this CPU runs both.
std::optional<std::array<double, 2>> time_calls(
    std::array<const Toolchain*, 2> toolchains, std::array<const Kernel*, 2> kernels, Limits limits,
    const std::function<bool(int turns, std::array<double, 2>)>& wants_more);

/// How much of a kernel its own `main` runs, as far as the interpreter follows it.
double share_run_by_main(const Kernel& kernel);

/// How much of a kernel an execution has checked.
Reach reach_of(const Kernel& kernel, const Execution& execution);

}  // namespace convfuzz
