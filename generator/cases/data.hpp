#pragma once
#include "generator/cases/layout.hpp"
#include "support/random.hpp"

// The seeded values of a case's tensors.
namespace convfuzz::gen {

/// Each level down has smaller values, for when floats would round or results would all saturate.
constexpr int kDataLevels = 4;

/// The values that integer weights may have.
Range weight_range(const Workload& workload);
/// Of the tensor that is the second operand of a fused operation.
Shape operand_shape(const Workload& workload, const Fused& fused, bool before);

Elements draw_input(const Workload& workload, int level, Random& random);
Elements draw_weights(const Workload& workload, int level, Random& random);
Elements draw_operand(const Fused& fused, Element element, int64_t count, int level, Random& random);
/// The values of a `folded` operand, which depend on the seed alone.
Elements folded_operand(const Case& subject, const Fused& fused, Element element, int64_t count);
/// The weights that are folded into the kernel, which depend on the seed alone.
Elements constant_weights(const Case& subject);

}  // namespace convfuzz::gen
