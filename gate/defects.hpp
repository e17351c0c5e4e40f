#pragma once
#include "toolchains/compile/stock.hpp"

namespace convfuzz {

/// Reads the code that both toolchains make of a kernel, for what a run on this host may not show: an instruction that
/// the kernel's CPU lacks or, when the old code `has_run`, a call of a function that neither the kernel nor any library
/// has. Says what only the new code has of these, or nothing. `assembly` is that of the old code and of the new.
std::string find_defect(std::array<const Kernel*, 2> kernels, std::array<const Toolchain*, 2> toolchains,
                        std::array<std::string_view, 2> assembly, bool has_run, Limits limits);

}  // namespace convfuzz
