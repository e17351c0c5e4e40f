#pragma once
#include "generator/cases/emit/context.hpp"

namespace convfuzz::gen {

/// Runs an elementwise program on the parts of its vectors that the schedule's `pieces` names, and joins the results.
Value run_in_pieces(Context& c, const Program& program, const Builder::Values& inputs);

/// Combines all lanes into one by steps that keep the vector's width and leave the spent lanes undefined, as
/// vectorizers write it. Where a step has a lane without a partner, the partner is that lane of `neutral`.
Value fold_lanes(Context& c, Value vector, bool neighbours, const Value& neutral,
                 const std::function<Value(const Value&, const Value&)>& combine);

}  // namespace convfuzz::gen
