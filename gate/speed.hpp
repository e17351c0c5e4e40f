#pragma once
#include "toolchains/examine/warm_tools.hpp"

// How fast a kernel's code is. Its hot code is the innermost loops of each function, or all of one that has no loop.
namespace convfuzz {

struct Speed {
  int instructions = 0;  ///< Of the hot code,
  int spills = 0;        ///< and those of them that store or reload a register for want of more.
  double cycles = 0;     ///< For one round of each loop, by llvm-mca. 0 when that is unknown.
  double seconds = 0;    ///< For one call on this CPU. 0 when that is unknown.
};

/// The instructions of each loop in the commented assembly that `llc` writes. The harness is left out.
std::vector<std::vector<std::string_view>> hot_loops(std::string_view assembly);

/// The speed of the old code and of the new. Where their hot code is the same nothing is measured.
std::array<Speed, 2> measure_speeds(WarmTools& tools, std::array<const Kernel*, 2> kernels,
                                    std::array<const Toolchain*, 2> toolchains,
                                    std::array<std::string_view, 2> assembly, Limits limits);

/// The evidence that `to` is clearly slower. A model errs and a clock is noisy, so two signs must agree, unless the
/// clock alone shows far more than noise does.
std::optional<std::string> lost_speed(const Speed& from, const Speed& to);

}  // namespace convfuzz
