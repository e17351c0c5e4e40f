#pragma once
#include <map>
#include <span>

#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// "File.cpp:120" for each address that the build's debug information places. It takes `addr2line`.
std::map<uint32_t, std::string> source_lines(const Toolchain& toolchain, std::span<const uint32_t> addresses);

}  // namespace convfuzz
