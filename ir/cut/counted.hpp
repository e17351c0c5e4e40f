#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir {

/// The instructions of a function that a share counts: its vector instructions, or all its arithmetic if it has none.
std::function<bool(const Instruction&)> counted_in(const Function& function);

}  // namespace convfuzz::ir
