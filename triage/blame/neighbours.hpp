#pragma once
#include "minimizer/predicate.hpp"
#include "triage/blame/failure.hpp"

namespace convfuzz {

/// Tiles or functions that are a step away from the kernel, each known to fail alike or to be right. Shrinking only
/// ever takes things away; these have other constants, lanes, types and operations.
std::deque<Variant> neighbours_of(const Failure& failure);

}  // namespace convfuzz
