#pragma once
#include "ir/interpreter/interpreter.hpp"
#include "ir/text/references.hpp"

namespace convfuzz::ir::machine {

/// What must be known of a whole module before any of it runs.
struct Survey {
  Survey(const Module& module, const Environment& environment, Nodes& nodes);

  /// Whether any float operation may be regrouped or fused.
  bool regroups = false;
  /// The functions whose sums and products a loop's hint lets the vectorizer reorder, with all that they may inline.
  Names reordered;
  /// Those that may be inlined into a function that flushes subnormal numbers.
  Names flushing;
  bool has_invariant_loads = false;
  /// Whether no `!invariant.load` can be moved into the harness, or past what the harness stores.
  bool harness_is_apart = true;
};

/// Calls `visit` on each property of a loop's metadata, such as `!{!"llvm.loop.unroll.count", i32 4}`. Those that it
/// leaves to the loops that are made from it count too.
void for_each_loop_hint(Name loop, Nodes& nodes, const std::function<void(const std::vector<NodeItem>&)>& visit);

}  // namespace convfuzz::ir::machine
