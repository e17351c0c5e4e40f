#pragma once
#include "generator/cases/layout.hpp"

// What a workload computes, by naive loops over logical tensors. It knows nothing of schedules or layouts.
namespace convfuzz::gen {

struct Tensors {
  Elements input;
  Elements weights;
  /// The second operands that are tensors, in the order of their operations.
  std::vector<Elements> before;
  std::vector<Elements> after;
};

/// How far a kernel's float arithmetic may stray from the reference's and must still be exact.
struct Exactness {
  bool required = true;          ///< When clear, sums are rounded once and nothing else is asked of them.
  double growth = 1;             ///< How many times larger than the sum of magnitudes a partial result may be.
  bool narrow_products = false;  ///< Whether products are computed in the factors' own type.
  bool contracts = false;        ///< Whether any product may be fused into a sum, as the flags may allow.
};

/// The output in N, C, H, W order, before any channel shuffle. Nothing when a float result is not certain.
std::optional<Elements> reference(const Workload& workload, const Tensors& tensors, const Exactness& exactness);

}  // namespace convfuzz::gen
