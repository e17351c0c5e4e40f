#pragma once
#include "corpus/store/finding.hpp"
#include "triage/blame/failure.hpp"

// What a reproducer means to maintainers.
namespace convfuzz {

/// `confirmed` is what stock tools did with the kernel. `right` is a version that is right on it, if there is one.
Evidence gather_evidence(const Failure& failure, const Outcome& confirmed, const Toolchain* right,
                         std::optional<int> dag_combine);

}  // namespace convfuzz
