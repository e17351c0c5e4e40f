#pragma once
#include "ir/calls/rehearsal.hpp"

namespace convfuzz::ir {

/// How much one function may be given.
struct Allowance {
  size_t work = 0;   ///< Of the interpreter, in all.
  size_t calls = 0;  ///< Beyond those that reach more of it.
  size_t bytes = 0;  ///< Of those calls.
};

struct Found {
  std::vector<Invocation> invocations;
  std::unordered_set<const Instruction*> compared;  ///< Those with a known result that reaches an output.
  size_t work = 0;
};

/// Looks for calls that run as much of `function` as can be: first by sizes and by the rehearsals' hints, then by
/// chance. Then it repeats them on other data. The result depends on nothing but the arguments.
Found find_calls(const Stage& stage, const Function& function, Allowance allowance,
                 const std::function<bool(const Instruction&)>& matters);

}  // namespace convfuzz::ir
