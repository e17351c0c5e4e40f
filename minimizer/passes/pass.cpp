#include "minimizer/passes/pass.hpp"

namespace convfuzz::passes {

std::span<const Pass> all_passes() {
  using enum Pass::Resume;
  // A pass that halves the module comes before any that tries things one by one, so that a large input is compiled
  // only a logarithmic number of times. For a hang it is the successes that cost time, so the long jumps come first.
  // Types and annotations come last: each of their attempts is wasted on code that is about to go.
  static constexpr Pass passes[] = {
      {"functions", keep_functions, from_start},
      {"all-annotations", strip_annotations, in_place},
      {"blocks", separate_blocks, from_start},
      {"functions", keep_functions, from_start},  // Bisects the functions that the blocks have become.
      {"one-block", keep_one_block, from_start},
      {"ranges", keep_ranges, from_start},
      {"slices", keep_slices, from_start},
      {"instructions", remove_instructions, in_place},
      {"callees", simplify_callees, in_place},
      {"branches", fold_branches, in_place},
      {"operands", forward_operands, in_place},
      {"stores", store_earlier, from_start},
      {"lanes", reduce_lanes, from_start},
      {"elements", simplify_elements, from_start},
      {"constants", simplify_constants, in_place},
      {"annotations", drop_annotations, in_place},
      {"globals", drop_entities, in_place},
  };
  return passes;
}

std::vector<Chunk> chunks(size_t count) {
  std::vector<Chunk> result;
  for (size_t size = count; size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
    for (size_t begin = 0; begin < count; begin += size) result.push_back({begin, std::min(begin + size, count)});
  }
  return result;
}

}  // namespace convfuzz::passes
