#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::gen {

/// Gives each instruction of the first function a source line, and each counter, sum and loaded value a variable, as
/// TVM does. The metadata is numbered from 1.
void describe_for_debugger(ir::Module& module);

}  // namespace convfuzz::gen
