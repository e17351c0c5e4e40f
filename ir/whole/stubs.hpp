#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// Whether a call of this function, which the module only declares, may go to the C library: it computes, copies or
/// allocates, and does nothing else.
bool is_harmless_library_function(Name name);

/// The module with a definition for every other function and variable that it only declares. Those functions get names
/// of the harness, since the compiler may know the old ones, and weak linkage, so that no caller learns what they do.
/// One that may write memory keeps its last numeric arguments in variables, and takes a pointer that it returns from a
/// table. Any other gives its first argument if that is of floats, and else zero.
Module with_stubs(Module module);

}  // namespace convfuzz::ir
