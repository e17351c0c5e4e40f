#pragma once
#include <span>

#include "toolchains/lab.hpp"

namespace convfuzz {

/// One try with stock tools only, each in a fresh process.
Outcome try_stock(const Toolchain& toolchain, const Subject& subject, Limits limits, bool symbolize = false);

/// The verdict that may be reported: from stock tools, repeated to tell a flaky failure, and for a wrong result only
/// with a witness, which is looked for among `others` too. `suspected` asks for more tries before it is called ok.
Outcome confirm(const Toolchain& toolchain, const Subject& subject, Limits limits, std::span<const Toolchain> others,
                bool suspected);
/// As `confirm`, for a failure that a worker has shown and that is yet to be minimized: one stock run that agrees will
/// do.
Outcome corroborate(const std::string& signature, const Toolchain& toolchain, const Subject& subject, Limits limits,
                    std::span<const Toolchain> others);

/// The same verdict at the speed of a worker, where that finds nothing wrong.
Outcome examine(Lab& lab, const Toolchain& toolchain, const Subject& subject, Limits limits,
                std::span<const Toolchain> others);

/// Runs a failure again for the best stack that can be had: for an endless compile, what several samples share.
std::vector<std::string> take_stack(const Toolchain& toolchain, const Subject& subject, const Outcome& failure,
                                    Limits limits);

}  // namespace convfuzz
