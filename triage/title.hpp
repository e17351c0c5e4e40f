#pragma once
#include "kernel/kernel.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {

constexpr size_t kLongestTitle = 100;

/// One line that names the bug.
std::string title_of(const Kernel& reproducer, const Outcome& failure, bool is_in_opt);

}  // namespace convfuzz
