#pragma once
#include "ir/model/module.hpp"

namespace convfuzz::ir::machine {

/// The values of a function whose lanes are computed with before any are added to each other. If one holds a partial
/// reduction, a few ways of spreading its total could agree by chance, as they do on the `or` of its lanes.
Names used_lane_by_lane(const Function& function);

}  // namespace convfuzz::ir::machine
