#pragma once
#include "ir/interpreter/interpreter.hpp"
#include "ir/text/code.hpp"

namespace convfuzz::ir {

/// Pieces that were cut out of a module, with a `main` that calls each on inputs for which the interpreter knows what
/// is right. They are other machine code than the module's own, so they may find a bug and never earn a pass.
struct Parts {
  Code program;
  size_t instructions = 0;  ///< Of those that a share counts, whose results it compares.
};

/// Cuts out the blocks that are `wanted`. A function of which all are is tried in one piece first.
std::optional<Parts> make_parts(const Module& module, const Environment& environment,
                                const std::function<bool(const Function&, const Block&)>& wanted);

}  // namespace convfuzz::ir
