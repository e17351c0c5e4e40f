#pragma once
#include "triage/blame/culprit.hpp"

// Whether a failure is one of the bugs that convfuzz ships.
namespace convfuzz {

/// The shipped bug that it plainly is, with what is known of that. It takes one compile where tracing takes a hundred.
std::optional<std::pair<KnownBug, Culprit>> recognize_shipped(const Failure& failure, const Cause& cause);

/// The shipped bug that fails in the same way and runs the same guilty code, or else has the same operations.
std::optional<KnownBug> find_shipped(const Failure& failure, const Culprit& culprit, const Cause& cause);

}  // namespace convfuzz
