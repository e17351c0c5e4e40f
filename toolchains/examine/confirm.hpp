#pragma once
#include <span>

#include "toolchains/examine/warm_tools.hpp"

namespace convfuzz {

/// What the interpreter says of a kernel that has its own `main`.
ir::Interpretation meaning_of(const Kernel& program);

/// Whether it compiled, and gave the right result if the kernel has calls.
inline bool is_right(const Outcome& outcome, const Kernel& kernel) {
  return outcome.verdict == Verdict::ok && (!kernel.is_run() || outcome.executed());
}

/// One try with stock tools only, each in a fresh process. It leaves out the kernel's `calls`.
Outcome try_stock(const Toolchain& toolchain, const Kernel& kernel, Limits limits);

/// The verdict that may be reported: from stock tools, repeated to tell a flaky failure, and for a wrong result only
/// with a proof or a witness, which is looked for among `others` too. `suspected` asks for more tries before it is
/// called ok.
Outcome confirm(const Toolchain& toolchain, const Kernel& kernel, Limits limits, std::span<const Toolchain> others,
                bool suspected);
/// As `confirm`, for a failure that a worker has shown and that is yet to be minimized: one stock run that agrees will
/// do.
Outcome corroborate(const Signature& signature, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
                    std::span<const Toolchain> others);

/// The same verdict, from one compile with stock tools and a warm runner where those find nothing wrong.
Outcome examine(WarmTools& tools, const Toolchain& toolchain, const Kernel& kernel, Limits limits,
                std::span<const Toolchain> others);

/// Runs a failure again for the best stack that can be had: for an endless compile, what several samples share.
std::vector<std::string> take_stack(const Toolchain& toolchain, const Kernel& kernel, const Outcome& failure,
                                    Limits limits);

}  // namespace convfuzz
