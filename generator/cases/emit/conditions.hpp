#pragma once
#include "generator/cases/emit/context.hpp"

namespace convfuzz::gen {

/// The flags of a comparison, after the detour that the schedule's `conditions` names.
Value routed_condition(Context& c, const Value& flags);

}  // namespace convfuzz::gen
