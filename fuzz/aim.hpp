#pragma once
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "support/random.hpp"
#include "targets/configuration.hpp"

namespace convfuzz {

/// What one compile has shown of the focus. Blocks are places in a Coverage's list.
struct Sighting {
  Configuration configuration;
  std::vector<uint32_t> blocks;
  /// Stands for the way in which the old build's code differs, if it was asked and does.
  std::optional<uint32_t> difference;
};

/// Keeps the kernels that reach the focus, and chooses which to mutate.
///
/// Each block of the focus is a goal, and so is each way in which two builds differ. A goal holds a few of the kernels
/// that have met it. A choice is first of a kind of goal, so that one changed block is not lost among the thousands of
/// its function, and then of a goal that has seldom been met or chosen. Mutants meet their parent's goals again, so the
/// search moves on by itself.
class Aim {
 public:
  struct Parent {
    size_t source = 0;
    std::string text;
    bool is_ordinary = false;
    bool has_opt = false;
  };

  /// Without `changed` blocks, all count as changed.
  explicit Aim(std::span<const uint32_t> changed) : changed_(changed.begin(), changed.end()) {}

  /// Whether a kernel that ran these blocks may have run a changed one.
  bool touches(std::span<const uint32_t> blocks) const;
  /// Gives from 0 to 1 how rare the sighting is. `as_parent` may be empty, for a kernel that is not to be mutated.
  double note(const Sighting& sighting, const std::function<Parent()>& as_parent, Random& random);
  /// Null while no kernel is held.
  std::shared_ptr<const Parent> choose(Random& random);
  /// Of the kernels that a goal holds, those of the source that has had the least time are chosen most.
  void note_time(size_t source, double seconds) { seconds_[source] += seconds; }
  /// Up to 1: the share of fresh kernels for this configuration that are worth testing.
  double share_to_test(const Configuration& configuration) const;
  /// When breakpoints take too much of each compile, the blocks that fire most, which are to be watched no longer.
  std::vector<uint32_t> retire_common_blocks();

 private:
  enum Kind { difference, changed_block, other_block, kKinds };
  struct Goal {
    double hits = 0;
    double turns = 0;
    bool is_retired = false;
    std::vector<std::shared_ptr<const Parent>> parents;
  };
  struct Account {
    double kernels = 0;
    double worth = 0;
  };
  /// What most decides which code of LLVM runs: the architecture, `opt`, and -O0.
  using Route = std::tuple<Arch, bool, bool>;

  /// The tests that lead to a block, and what it leads to, mostly lie beside it.
  double nearness_of(uint32_t block) const;
  static Route route_of(const Configuration& configuration);
  Kind kind_of(uint32_t block) const {
    return changed_.empty() || changed_.contains(block) ? changed_block : other_block;
  }

  std::set<uint32_t> changed_;
  std::array<std::map<uint32_t, Goal>, kKinds> goals_;
  std::map<Route, Account> routes_;
  std::map<size_t, double> seconds_;  ///< By source.
  bool has_retired_changed_block_ = false;
  size_t recent_kernels_ = 0;
  size_t recent_hits_ = 0;
};

}  // namespace convfuzz
