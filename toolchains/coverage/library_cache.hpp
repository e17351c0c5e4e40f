#pragma once
#include <functional>

#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// The numbers that `compute` gives for one build of a toolchain. They are kept between runs, as `kind`.
std::vector<uint32_t> cached_numbers(const Toolchain& toolchain, std::string_view kind,
                                     const std::function<std::vector<uint32_t>()>& compute);

inline std::string_view as_bytes(const std::vector<uint32_t>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(uint32_t)};
}

}  // namespace convfuzz
