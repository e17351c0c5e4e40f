#pragma once
#include "ir/model/module.hpp"

// The functions that LLVM knows by their names, whatever a module says of them.
namespace convfuzz::ir::machine {

/// Whether LLVM, or the start of a program, may call it where the module does not.
bool is_called_unasked(Name name);
/// Whether LLVM may replace a call of it by what the C library's function does.
bool is_known_to_llvm(Name name);
/// Throws unless the declaration of a function of the C library has that function's types.
void check_prototype(const Function& declaration);
/// Throws unless those of `attributes` that describe an allocator are true of that function.
void check_allocator(Name function, const Attributes& attributes);

}  // namespace convfuzz::ir::machine
