#pragma once
#include "ir/whole/callable.hpp"
#include "ir/whole/flow.hpp"

namespace convfuzz::ir {

enum class Noise {
  none,
  /// Each value that a right compiler may compute in another way is changed a little, and each that is poison or undef
  /// is replaced. How far the results then move is how far those of two right compilers may differ. See noise.hpp.
  added,
};

/// A copy of the module that calls the hooks of hooks.hpp, with the table of all its entries. `flow` is the module's.
std::string instrumented(const Callable& callable, const Flow& flow, const Environment& environment, Noise noise);

}  // namespace convfuzz::ir
