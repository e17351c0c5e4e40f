#pragma once
#include "ir/whole/flow.hpp"
#include "toolchains/calls/caller.hpp"

// What the comparisons of one run say about the inputs that would send it another way.
namespace convfuzz {

/// Pins that may change the outcome of a test that the run has made. For an operand that is one input they are exact.
/// For any other, an input that it depends on is moved by about the difference.
std::vector<ir::Pins> hints_for(const ir::Flow& flow, size_t test, const Explored& run, Random& random);

/// Pins that make all the equalities of one branch hold at once, as the checks of a descriptor need.
ir::Pins equalities_of(const ir::Flow& flow, size_t branch, const Explored& run);

void pin(ir::Pins& pins, const caller::Input& input, int64_t value);

}  // namespace convfuzz
