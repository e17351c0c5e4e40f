#pragma once
#include "ir/interpreter/interpreter.hpp"
#include "ir/text/code.hpp"

namespace convfuzz {

/// Decides which candidates still fail. Passes only propose; the oracle owns the compilers and the cache.
class Oracle {
 public:
  virtual ~Oracle() = default;
  /// The index of the first module that still fails in the same way. IR that does not parse or verify does not.
  /// The module that is chosen becomes the best result so far.
  virtual std::optional<size_t> first_failing(std::span<const ir::Code> modules) = 0;
  /// The candidates from now on are those of the pass with that name.
  virtual void begin(std::string_view /*pass*/) {}
  /// How many candidates it can try at once. The result of shrinking must not depend on it.
  virtual size_t width() const = 0;
  /// True once time is up; shrinking then returns what it has.
  virtual bool exhausted() const = 0;
};

/// Shrinks a module that fails to compile. The input has one instruction to a line, as LLVM prints it. The result
/// has tidy names, and is in the dialect that every LLVM from 6 reads wherever the oracle accepts that.
ir::Code shrink_ir(const ir::Code& module, Oracle& oracle);

/// Shrinks a module whose `main` returns non-zero once compiled. Every candidate is whole, has a `main`, and is
/// shown by the interpreter to return 0 without undefined behaviour. Where it cannot follow the module or any part of
/// it that fails, the module is shrunk only if the oracle `has_reference`: a version that must stay right.
ir::Code shrink_wrong_ir(const ir::Code& module, const ir::Environment& environment, Oracle& oracle,
                         bool has_reference = false);

}  // namespace convfuzz
