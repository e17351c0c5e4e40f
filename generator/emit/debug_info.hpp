#pragma once
#include "generator/emit/builder.hpp"

namespace convfuzz::gen {

/// What goes after the attributes of a function that has been described.
constexpr std::string_view kSubprogram = " !dbg !4";

/// Gives each instruction a source line, and each counter, sum and loaded value a variable, as TVM does. The metadata
/// is numbered from 1.
void describe_for_debugger(Builder::Body& body);

}  // namespace convfuzz::gen
