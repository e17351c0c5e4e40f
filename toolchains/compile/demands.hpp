#pragma once
#include <span>

#include "toolchains/compile/stock.hpp"

// What a kernel asks of its CPU. `llc` ends with a fatal error where the CPU lacks it, and that is no bug.
namespace convfuzz {

/// It compiles for just those CPUs that can have such code as the kernel: 64-bit ones, and if need be with SVE or SME.
ir::Code least_demand_of(const Kernel& kernel);

/// A function for each target intrinsic that `code` calls, with nothing else in it.
ir::Code intrinsics_alone(const ir::Code& code);

/// Scalable vectors, or the name of a target's intrinsic, if the kernel has such a thing that breaks every toolchain
/// even alone.
std::optional<std::string> unmet_demand(const Kernel& kernel, std::span<const Toolchain> toolchains, Limits limits);

}  // namespace convfuzz
