#pragma once
#include "ir/interpreter/interpreter.hpp"

namespace convfuzz::ir {

/// The share of a module that its own `main` runs, as far as the interpreter follows it within a fraction of a second.
double share_run_by_main(const Module& module, const Environment& environment);

}  // namespace convfuzz::ir
