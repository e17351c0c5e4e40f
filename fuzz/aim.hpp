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

/// What one compile has shown of the focus. Blocks are places in a Coverage's list, in order.
struct Sighting {
  Configuration configuration;
  std::vector<uint32_t> blocks;
  /// Stands for the way in which the old build's code differs, if it was asked and does.
  std::optional<uint32_t> difference;
  bool is_in_llc = true;  ///< Some of the blocks ran after `opt`.
  double seconds = 0;     ///< Its part of what testing its batch has taken.
};

/// Keeps the kernels that reach the focus, and chooses which to mutate.
///
/// Each block of the focus is a goal, and so is each way through the blocks around a change, and each way in which two
/// builds differ. A goal holds a few of the kernels that have met it. A choice is first of a kind of goal, so that one
/// changed block is not lost among the thousands of its function, and then of a goal that has seldom been met or
/// chosen, and whose kernels are quick to test. Mutants meet their parent's goals again, so the search moves on by
/// itself.
class Aim {
 public:
  struct Parent {
    size_t source = 0;
    std::string text;
    bool is_ordinary = false;
    bool has_opt = false;
    double seconds = 0;  ///< As its sighting has them.
  };

  /// Without `changed` blocks, all count as changed.
  explicit Aim(std::span<const uint32_t> changed) : changed_(changed.begin(), changed.end()) {}

  /// Whether a kernel that ran these blocks may have run a changed one.
  bool touches(std::span<const uint32_t> blocks) const;
  bool has_met_change() const { return !goals_.at(changed_block).empty(); }
  /// Whether the focus has run, and only ever in `opt`.
  bool is_within_opt() const { return has_run_ && !has_run_in_llc_; }
  /// Gives from 0 to 1 how rare the sighting is. `as_parent` may be empty, for a kernel that is not to be mutated.
  double note(const Sighting& sighting, const std::function<Parent()>& as_parent, Random& random);
  /// Null while no kernel is held.
  std::shared_ptr<const Parent> choose(Random& random);
  /// Charges the last choice with what its mutants have cost, and credits its source with the worth of their sightings.
  void note_turn(size_t source, double seconds, double worth);
  /// Whether kernels for this configuration have had less time than their sightings are worth.
  bool is_due(const Configuration& configuration) const;
  /// When breakpoints take too much of each compile, the blocks that fire most, which are to be watched no longer.
  std::vector<uint32_t> retire_common_blocks();

 private:
  enum Kind { difference, changed_block, path, other_block, kKinds };
  struct Goal {
    double hits = 0;
    double seconds = 0;
    bool is_retired = false;
    bool follows_change = true;  ///< No kernel has met it without running a changed block.
    std::vector<std::shared_ptr<const Parent>> parents;

    bool wants(double cost, size_t lot) const;
    const std::shared_ptr<const Parent>& cheapest() const;
    void keep(std::shared_ptr<const Parent> parent);
  };
  struct Account {
    double seconds = 0;
    double worth = 0;

    double rate() const;
  };
  /// What most decides which code of LLVM runs: the architecture, the pipeline of `opt`, and -O0.
  using Route = std::tuple<Arch, std::string, bool>;

  /// The tests that lead to a block, and what it leads to, mostly lie beside it.
  double distance_of(uint32_t block) const;
  uint32_t path_of(std::span<const uint32_t> blocks) const;
  double weight_of(Kind kind, uint32_t key, const Goal& goal) const;
  static Route route_of(const Configuration& configuration);
  Kind kind_of(uint32_t block) const {
    return changed_.empty() || changed_.contains(block) ? changed_block : other_block;
  }

  std::set<uint32_t> changed_;
  std::array<std::map<uint32_t, Goal>, kKinds> goals_;
  Goal* chosen_ = nullptr;
  std::map<Route, Account> routes_;
  std::map<size_t, Account> sources_;
  bool has_run_ = false;
  bool has_run_in_llc_ = false;
  bool has_retired_changed_block_ = false;
  size_t recent_kernels_ = 0;
  size_t recent_hits_ = 0;
};

}  // namespace convfuzz
