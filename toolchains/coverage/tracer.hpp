#pragma once
#include <fmt/format.h>

#include "toolchains/compile/warm_compiler.hpp"
#include "toolchains/coverage/coverage.hpp"
#include "toolchains/coverage/functions.hpp"

namespace convfuzz {

/// What one compile has run of LLVM, as addresses in its images.
struct Trace {
  Outcome outcome;
  std::vector<uint32_t> blocks;  ///< In the order in which they first ran.
  std::vector<uint32_t> stack;   ///< Innermost first, if it died or was stopped.
};

/// A worker that tells which blocks each compile runs. Each costs a breakpoint, so those that have nothing more to tell
/// are left out.
class Tracer {
 public:
  explicit Tracer(const Toolchain& toolchain);

  /// From now on it leaves out just what this kernel runs, which should do next to nothing.
  void start_afresh(const Kernel& empty, Limits limits);
  /// Has no blocks where no worker can compile the kernel, or where breakpoints do not work.
  Trace trace(const Kernel& kernel, Limits limits, const std::string& option = "", Emit emit = Emit::object);
  /// Only what still runs a quarter of a second into the compile.
  Trace trace_late(const Kernel& kernel, Limits limits);
  void leave_out(std::span<const uint32_t> blocks);
  void forget_left_out() { mark(std::exchange(left_out_, {}), 0); }

  const Toolchain& toolchain() const { return toolchain_; }
  const FunctionTable& functions() const { return functions_; }
  /// The same on every machine for one build of the library.
  std::string library_id() const { return fmt::format("{}/{}", toolchain_.version, addresses_.size()); }

 private:
  Trace run(const Job& job, Limits limits);
  void mark(std::span<const uint32_t> blocks, uint8_t seen);

  Toolchain toolchain_;
  Coverage coverage_;
  std::vector<uint32_t> addresses_;
  FunctionTable functions_;
  std::shared_ptr<uint8_t> seen_;
  std::vector<uint32_t> left_out_;
  WarmCompiler compiler_;
};

}  // namespace convfuzz
