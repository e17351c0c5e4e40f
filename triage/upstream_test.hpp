#pragma once
#include "corpus/store/finding.hpp"
#include "triage/blame/failure.hpp"

namespace convfuzz {

/// The finding's kernel as a test in the style of llvm/test, which fails while the bug is there.
std::string upstream_test(const Failure& failure, const Finding& finding, bool ends_after_opt);

}  // namespace convfuzz
