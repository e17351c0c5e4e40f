#pragma once
#include "generator/functions/steps.hpp"

namespace convfuzz::functions {

/// Makes a few small changes in one function of a module, from any producer. The module stays valid. Most changes
/// leave addresses and trip counts alone, so the calls that suited it mostly still do.
void mutate(ir::Module& module, ir::Name name, const Dialect& dialect, Dice random);

}  // namespace convfuzz::functions
