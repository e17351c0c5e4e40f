#pragma once
#include "ir/text/code.hpp"

namespace convfuzz {

/// A program runs at one SVE width. Of a module whose functions allow no width in common, this gives one for each width
/// that some function needs, with the functions that allow it. Any other module is given as it is.
std::vector<ir::Code> split_by_width(const ir::Code& code);

}  // namespace convfuzz
