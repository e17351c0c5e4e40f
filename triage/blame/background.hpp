#pragma once
#include <unordered_map>

#include "toolchains/coverage/tracer.hpp"

namespace convfuzz {

/// For the blocks that everyday code runs on one architecture, the share of its compiles that do. A fault is
/// seldom there, or it would have been met long ago. The first call for a library takes seconds.
std::unordered_map<uint32_t, double> usual_blocks(Tracer& tracer, Arch arch, Limits limits);

}  // namespace convfuzz
