#pragma once
#include "ir/whole/call.hpp"
#include "ir/whole/callable.hpp"
#include "ir/whole/flow.hpp"
#include "kernel/kernel.hpp"

namespace convfuzz {

/// A user's module, made ready to be called.
class CallSubject {
 public:
  explicit CallSubject(const Kernel& own);
  CallSubject(const CallSubject&) = delete;
  CallSubject& operator=(const CallSubject&) = delete;

  /// A call that only rounding keeps the interpreter from finishing is defined, with no known result.
  ir::Judgment judge(size_t entry, const ir::CallMemory& memory, size_t work) const;

  const Kernel kernel;  ///< As the user gave it.
  const ir::Environment environment;
  const ir::Callable callable;
  const ir::Flow flow;
  const bool may_round_otherwise;

 private:
  ir::Module strict_;
  ir::Environment strict_environment_;
};

/// A call that the instrumented copy has made.
struct MadeCall {
  size_t entry = 0;
  std::string exploration;  ///< That makes it again.
  ir::CallMemory memory;
  std::string rounds;  ///< As ir::Coverage takes them.
  uint64_t work = 0;
  bool overlaps = false;
  std::optional<ir::Judgment> judgment;  ///< When it is small enough to have gone to the interpreter first.

  size_t bytes() const;
};

}  // namespace convfuzz
