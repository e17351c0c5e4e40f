#pragma once
#include "ir/interpreter/interpreter.hpp"
#include "ir/whole/insertion.hpp"

// Bounds how far the results of right compilers may differ, by experiment. Wherever the IR lets a compiler round in
// another way, the value is multiplied by 1 plus or minus many roundings' worth. That error then goes through the
// kernel's own arithmetic, so it grows where a sum cancels or a threshold is near, and nowhere else.
namespace convfuzz::ir {

class NoiseMaker {
 public:
  NoiseMaker(const Module& module, const Function& function, const Environment& environment);

  /// Appends the instruction, with the noise that it is open to.
  void add(const Instruction& instruction, Insertion& out) const;
  /// Whether a right compiler may round it in another way.
  bool may_round_otherwise(const Instruction& instruction) const { return freedom_of(instruction) != Freedom::none; }

 private:
  enum class Freedom { none, product, operands, result, estimate };
  Freedom freedom_of(const Instruction& instruction) const;

  Flags flags_;  ///< That all its float operations have.
};

/// Whether that holds for any instruction of the module.
bool may_round_otherwise(const Module& module, const Environment& environment);

/// Takes those licences away, so that the interpreter can follow a call that computes with rounded numbers and say
/// whether it is defined.
void round_strictly(Module& module, Environment& environment);

}  // namespace convfuzz::ir
