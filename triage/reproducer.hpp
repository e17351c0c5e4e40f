#pragma once
#include "corpus/store/store.hpp"

namespace convfuzz {

/// repro.ll, repro.sh, bisect.sh and report.md.
Files reproducer_files(const Finding& found, const Kernel& reproducer);

}  // namespace convfuzz
