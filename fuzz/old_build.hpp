#pragma once
#include "corpus/store/live_tally.hpp"
#include "corpus/store/store.hpp"
#include "generator/source.hpp"
#include "toolchains/batch/executor.hpp"

namespace convfuzz {

/// Gives the build from before a patch what the patched one has compiled, and keeps what the patch has mended, and the
/// smallest kernels whose code it has made longer.
class OldBuild {
 public:
  static fs::path mended_in(const Store& store) { return store.root() / "mended"; }
  static fs::path grown_in(const Store& store) { return store.root() / "grown"; }

  OldBuild(const Toolchain& toolchain, Limits limits, const Store& store, LiveTally& tally)
      : toolchain_(toolchain), limits_(limits), store_(store), tally_(tally) {}

  /// Gives for each draft a number for the way in which its code differs, if it does. `patched` is what the other build
  /// made of them, each in a function of its own, and `touching` says which ran a changed block there. Where that
  /// `ends_after_opt`, a difference is not yet counted, since `llc` may undo it.
  std::vector<std::optional<uint32_t>> compare(std::span<const Draft* const> drafts, const Configuration& configuration,
                                               std::span<const Executor::Result> patched,
                                               const std::vector<bool>& touching, bool ends_after_opt, double patience);
  /// Whether a kernel that ran no changed block has compiled differently.
  bool differs_untouched() const { return differs_untouched_; }

 private:
  void keep_mended(const Executor::Failure& failure, const Traits& traits);
  void keep_grown(const Draft& draft, const Configuration& configuration);

  const Toolchain& toolchain_;
  Limits limits_;
  const Store& store_;
  LiveTally& tally_;
  WarmTools tools_;
  size_t rounds_ = 0;
  bool has_differed_ = false;
  bool differs_untouched_ = false;
  std::set<std::pair<Signature, std::vector<uint32_t>>> mended_;  ///< Each with its operations.
  std::multiset<size_t> grown_;                                   ///< The sizes of their IR.
};

}  // namespace convfuzz
