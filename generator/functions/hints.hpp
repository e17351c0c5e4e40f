#pragma once
#include "generator/functions/steps.hpp"

namespace convfuzz::functions {

/// What a pragma says of a loop: a width, an interleave count, tail folding and the like. Adds its node to the module.
/// Equal hints have the same number in every module, so modules can be joined.
ir::Attachment draw_loop_hint(ir::Module& module, const Dialect& dialect, Dice random);

}  // namespace convfuzz::functions
