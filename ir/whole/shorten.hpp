#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// The module with at most that many rounds in each loop that counts to a constant, or down from one. It computes
/// something else, with the same instructions, in a call that is small enough to be written out.
Module with_shorter_loops(Module module, int inner_rounds, int outer_rounds);

}  // namespace convfuzz::ir
