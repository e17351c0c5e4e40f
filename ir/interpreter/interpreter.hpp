#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

class Processor;

/// What the way in which a module is compiled and run adds to its meaning.
struct Environment {
  int vscale = 1;
  Flags flags = 0;         ///< What every float operation may assume, as with `-fp-contract=fast`.
  bool optimized = false;  ///< `opt` runs, whose data layout is not the target's unless the module says so.
  bool native = false;     ///< It runs on this CPU, and so with the interpreter's own libm.
  std::string unmodelled;  ///< A flag whose meaning is not known.
  /// Runs the target intrinsics that the interpreter has no meaning for. It may be null.
  std::shared_ptr<Processor> processor;
};

struct Interpretation {
  enum class Status {
    returned,
    undefined,    ///< Undefined behaviour, or a result that LLVM may legally compute in another way.
    unsupported,  ///< Something that the interpreter does not know, or more work than its budget.
  };

  Status status = Status::unsupported;
  int exit_code = 0;   ///< All 32 bits of what `main` returns. A program that traps has kTrapped.
  std::string reason;  ///< Why it did not return.
  size_t work = 0;     ///< In the units of its budget: about one for each lane.

  static constexpr int kTrapped = 134;
  /// Whether every right compiler makes a program of it whose `main` returns 0.
  bool vouches() const { return status == Status::returned && exit_code == 0; }
};

/// Runs `main` without LLVM, as a witness that the module is right and its compiled code is at fault. It is a closed
/// world: an attribute, a kind of metadata, a convention or a callee that it does not model stops it, by name.
Interpretation interpret_main(const Module& module, const Environment& environment);
Interpretation interpret_main(std::string_view module, const Environment& environment);

/// Whether a loop's hint, an attribute or a flag lets LLVM reorder float operations that carry no flag themselves, in
/// `function` or in what it calls. A flag whose meaning is not known counts as one that does.
bool may_reorder_floats(const Module& module, const Function& function, const Environment& environment);

/// Whether it means the same with no other function beside it, and is of a kind that the interpreter knows.
bool is_self_contained(const Instruction& instruction);
/// Whether the interpreter has this function of the C library.
bool is_library_function(Name name);

}  // namespace convfuzz::ir
