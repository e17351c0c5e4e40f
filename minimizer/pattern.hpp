#pragma once
#include "corpus/finding.hpp"
#include "toolchains/lab.hpp"

namespace convfuzz {

/// What a minimized reproducer needs of its target, in words that do not depend on how that was asked for.
std::string setting_of(const Subject& reproducer);

/// The `patterns` of a cause whose signature and setting are known. `operations` are the reproducer's, by family, and
/// `major` is the version that fails.
std::vector<std::string> patterns_of(const Subject& reproducer, const Cause& cause, std::vector<std::string> operations,
                                     int major);

}  // namespace convfuzz
