#pragma once
#include <functional>
#include <span>

#include "ir/interpreter/trials.hpp"
#include "kernel/kernel.hpp"

// Starting a compile costs more than a small kernel does, so small kernels are compiled many to a module.
namespace convfuzz {

/// A kernel that can be one part of a module: a function `void (i8* memory)`, and what it must make of that memory.
class Part {
 public:
  /// Gives contents for the memory of that module's last function, all of one size, a multiple of 64 bytes.
  using Memories = std::function<std::vector<std::string>(const ir::Module&)>;

  Part(ir::Module code, Memories memories, const Configuration& configuration,
       std::shared_ptr<ir::Processor> asked = nullptr);

  const ir::Function& function() const { return module.functions.back(); }
  /// What the function does with each of the memories. Empty when no call is defined. The interpreter takes about as
  /// long as a compile, so it is not asked before this is.
  const std::vector<ir::Trial>& trials() const;
  /// In instructions.
  size_t size() const;

  /// The last function is the one to call. Those before it are what it calls.
  ir::Module module;
  /// Whether its blocks may lie in one function with those of other parts, which spares LLVM its work per function.
  bool may_share_function = false;
  std::shared_ptr<ir::Processor> processor;  ///< What the interpreter asks about its target intrinsics, if anything.

 private:
  Memories memories_;
  ir::Environment environment_;
  mutable std::optional<std::vector<ir::Trial>> trials_;
};

/// Parts in one module. Part N is the function `@tN`, or in a shared function the blocks whose labels start with `tN.`.
class Pack {
 public:
  struct Function {
    size_t number;                ///< It is `@tN`. Shared functions are numbered after the last part.
    std::vector<size_t> members;  ///< Indices of parts.
  };

  /// Takes the `chosen` ones of `parts`, up to `most_in_function` to a function.
  Pack(std::span<const Part* const> parts, std::span<const size_t> chosen, size_t most_in_function);

  const std::vector<Function>& functions() const { return functions_; }
  static std::string name_of(size_t number) { return "t" + std::to_string(number); }
  /// The module, with a function that makes the calls that `harness_for` describes.
  ir::Code code() const;
  /// Makes each trial of these members. Its one buffer holds their memories.
  ir::Harness harness_for(std::span<const size_t> members) const;
  /// Takes what that harness left in its buffer. Gives for each member the first trial that went wrong, if any did.
  std::vector<std::optional<size_t>> judge(std::span<const size_t> members, std::string_view buffer) const;

  /// One function by itself, as a store keeps it.
  Kernel kernel_of(const Function& function, const Configuration& configuration) const;
  /// The same with a `main` that makes one trial of a member. It has no harness if no such `main` can be written.
  Kernel program_of(const Function& function, const Configuration& configuration, size_t member, size_t trial) const;

 private:
  void add(const Function& function, ir::Module& module) const;

  std::span<const Part* const> parts_;
  std::vector<Function> functions_;
};

}  // namespace convfuzz
