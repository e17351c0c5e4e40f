#pragma once
#include "corpus/store/finding.hpp"

namespace convfuzz {

/// Markdown that can be filed with LLVM as it stands.
std::string report_of(const Finding& finding, const Kernel& reproducer);

// What the report and the scripts share.
std::string emulator_line(const Configuration& configuration);
std::string object_flag(const Configuration& configuration);

}  // namespace convfuzz
