#pragma once
#include "ir/calls/harness.hpp"
#include "ir/interpreter/interpreter.hpp"

namespace convfuzz::ir {

/// Programs that call the functions of a module that has no `main`, on inputs for which the interpreter knows what is
/// right. The first calls whole functions. The second calls what they do not reach, cut out of its place. Either may
/// be missing. Shares count vector instructions, or in a module that has none, all that compute or store.
Harness make_calls(const Module& module, const Environment& environment);

/// The share of those instructions that the module's own `main` runs, as far as the interpreter
/// follows it within a fraction of a second.
double share_run_by_main(const Module& module, const Environment& environment);

}  // namespace convfuzz::ir
