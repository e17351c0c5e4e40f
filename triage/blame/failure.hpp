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
  /// A worker does not show it: the heap or a register holds something else there, and it runs no verifier.
  bool needs_stock = false;

  /// The same, for the thread that has `other`.
  Failure with(WarmTools& other) const { return {other, toolchain, kernel, signature, limits, needs_stock}; }
  /// Many times what a healthy compile of such a kernel takes. What lasts longer is taken for endless.
  Limits brief() const { return limits.at_most(slow_threshold(kernel.ir.text()) / (signature.is_endless() ? 25 : 2)); }
  /// The last two are as a Job has them.
  Outcome screen(const Kernel& variant, const std::string& option = "", const std::string& disabled = "") const;
  bool is_like(const Outcome& outcome) const { return outcome.fails_like(signature); }
  bool shows(const Kernel& variant, const std::string& option = "") const { return is_like(screen(variant, option)); }
};

/// Asks a worker once, to learn whether it `needs_stock`.
Failure failure_of(WarmTools& tools, const Toolchain& toolchain, Kernel kernel, Signature signature, Limits limits);

/// Without its harness, unless nothing of it would then be compiled.
Kernel kernel_alone(const Kernel& program);

}  // namespace convfuzz
