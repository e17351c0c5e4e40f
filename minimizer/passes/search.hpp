#pragma once
#include <array>

#include "ir/calls/replay.hpp"
#include "minimizer/passes/pass.hpp"
#include "minimizer/shrink_ir.hpp"

namespace convfuzz::passes {

struct Candidate {
  ir::Module module;            ///< What the passes work on. For a wrong result, the kernel without its `main`.
  ir::Code code;                ///< What the oracle is shown.
  std::vector<ir::Call> calls;  ///< What that `main` does.
};

/// Whether it is odd at all; then instructions, blocks, odd instructions, lanes, unusual types, and all other text.
/// Every step lowers it, so shrinking ends.
using Cost = std::array<size_t, 7>;
Cost cost(const ir::Module& module);

/// Owns the best result so far, and is the only one to ask the oracle.
class Search {
 public:
  /// Makes a whole candidate of what a pass proposed, or refuses it.
  using Complete = std::function<std::optional<Candidate>(ir::Module proposed, const Candidate& best)>;
  using Build = std::function<std::optional<Candidate>(size_t index)>;

  Search(Oracle& oracle, Candidate start, Complete complete)
      : oracle_(oracle), best_(std::move(start)), complete_(std::move(complete)) {}

  const Candidate& best() const { return best_; }
  /// Tries one edit of the best module, whether or not it makes it smaller.
  bool offer(const std::function<void(ir::Module&)>& edit);
  /// Adopts the first of the candidates from `begin` to `end` that still fails, and gives its index.
  std::optional<size_t> adopt_first(size_t begin, size_t end, const Build& build);
  /// Runs the passes until none has an effect, and calls `after_progress` after each one that had.
  void shrink(const std::function<void()>& after_progress = {});
  /// Moves to the oldest dialect in which the failure still shows.
  void downgrade();

 private:
  bool run(const Pass& pass);
  void choose_cleanup();

  Oracle& oracle_;
  Candidate best_;
  Complete complete_;
  void (*cleanup_)(ir::Module&) = nullptr;
  std::unordered_set<size_t> refused_;
};

}  // namespace convfuzz::passes
