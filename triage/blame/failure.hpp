#pragma once
#include "toolchains/examine/confirm.hpp"

namespace convfuzz {

/// A small kernel, and the toolchain on which it is known to fail.
struct Failure {
  WarmTools& tools;
  const Toolchain& toolchain;
  Kernel kernel;
  Signature signature;
  Limits limits;

  /// Many times what a healthy compile of such a kernel takes. What lasts longer is taken for endless.
  Limits brief() const { return limits.at_most(slow_threshold(kernel.ir.text()) / (signature.is_endless() ? 25 : 2)); }
  Outcome screen(const Kernel& variant, const std::string& option = "") const {
    return tools.screen(toolchain, variant, toolchain.library.empty() ? limits.at_most(2 * brief().seconds) : brief(),
                        option);
  }
  bool is_like(const Outcome& outcome) const {
    // Where a crash shows depends on the build and on what the heap holds.
    return outcome.signature() == signature ||
           (signature.kind == Signature::Kind::crash && outcome.verdict == Verdict::crash);
  }
  bool shows(const Kernel& variant, const std::string& option = "") const { return is_like(screen(variant, option)); }
};

/// Without its harness, unless nothing of it would then be compiled.
Kernel kernel_alone(const Kernel& program);

}  // namespace convfuzz
