#pragma once
#include "generator/cases/emit/context.hpp"

namespace convfuzz::gen {

/// Pools the layer's results, which `source` holds, into `output`.
void pool_stage(Context& c, const Tensor& source, const Tensor& output);

}  // namespace convfuzz::gen
