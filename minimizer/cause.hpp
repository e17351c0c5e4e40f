#pragma once
#include "corpus/finding.hpp"
#include "toolchains/lab.hpp"

namespace convfuzz {

/// The cause of a failure of LLVM `major`, from its signature and its minimized reproducer.
Cause cause_of(const Subject& reproducer, const std::string& signature, int major);
/// One line that names the bug.
std::string title_of(const Subject& reproducer, const Outcome& failure);

}  // namespace convfuzz
