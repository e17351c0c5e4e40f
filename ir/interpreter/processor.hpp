#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace convfuzz::ir {

/// The CPU that a module runs on, or its emulator. It tells the interpreter what a target intrinsic computes, by
/// running a **probe**: one call of it, compiled alone, on operands that the compiler cannot see. Any thread may ask.
class Processor {
 public:
  /// What LLVM itself declares of an intrinsic.
  struct Declaration {
    bool is_pure = false;  ///< Its result depends on nothing but its operands, and it does nothing else.
    /// For each operand, whether it must be a constant. Empty for an old name that LLVM turns into other code.
    std::vector<bool> immediates;
  };
  /// Runs a probe on the bytes of its operands. Gives `size` bytes from each compiler's code, on each CPU that the
  /// module may run on; none when no such CPU has the instruction.
  using Probe = std::function<std::vector<std::string>(std::string_view operands, size_t size)>;

  /// The most bytes of operands, and of results.
  static constexpr size_t kMostBytes = 4096;

  virtual ~Processor() = default;
  /// Nothing when no LLVM knows the intrinsic that this line declares.
  virtual std::optional<Declaration> look_up(const std::string& declaration) = 0;
  /// Compiles a module that defines `void @probe(i8* %operands, i8* %results)`. Null when no LLVM can.
  virtual Probe compile(const std::string& module) = 0;
};

}  // namespace convfuzz::ir
