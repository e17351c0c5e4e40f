#pragma once
#include "ir/model/instruction.hpp"

// The model keeps atomics and inline assembly as text, so that no edit changes them. This reads that text.
namespace convfuzz::ir {

/// An atomic access, a fence or a call of inline assembly.
struct Special {
  Instruction plain;        ///< Its opcode, typed operands, alignment and attributes. Orderings are left out.
  std::string operation;    ///< The "add" of an atomicrmw, the "weak" of a cmpxchg, or the text of the assembly.
  std::string constraints;  ///< Of the assembly.
};

/// Nothing for any other instruction.
std::optional<Special> read_special(const Instruction& verbatim);
/// The type in an attribute such as `byval(i32)`. Old versions leave it to the type of the `pointer`.
std::optional<Type> pointee_of(const Attribute& attribute, Type pointer);

}  // namespace convfuzz::ir
