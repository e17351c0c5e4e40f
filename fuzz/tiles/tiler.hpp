#pragma once
#include <unordered_set>

#include "fuzz/tiles/sieve.hpp"

namespace convfuzz {

/// The tiles of one job: it makes them, tests them in batches, and says which are worth keeping.
class Tiler {
 public:
  Tiler(const Plan& plan, const Store& store, WarmTools& tools, Ledger& ledger, Intake& intake);

  /// A tile that showed something new, and is worth mutating.
  struct Keeper {
    Kernel bare;  ///< With nothing around its steps, so that it can be read again.
    std::vector<uint32_t> new_blocks;
    std::vector<uint32_t> features;  ///< Its traits, each with a rare instruction that was selected for it.
  };
  struct Harvest {
    std::vector<Keeper> keepers;
    std::vector<Kernel> for_corpus;  ///< Those that ran new blocks.
    bool tested = false;
  };

  /// Adds a few tiles to a batch: fresh ones, or relatives of what libFuzzer offers, which may be any text. Tests the
  /// batch when that fills it.
  Harvest breed(std::string_view parent, std::string_view partner, double slowness);
  /// Takes tiles from a kernel, to mutate later.
  void learn_from(const Kernel& kernel);
  void finish() const { sieve_.leave_rest(store_); }

 private:
  struct Pending {
    tile::Dialect dialect;
    std::vector<Specimen> specimens;
  };

  tile::Dialect next_dialect(size_t target);
  Harvest test(const Pending& pending, double slowness);
  void test_on(const tile::Dialect& dialect, const Toolchain& toolchain, std::vector<const Specimen*> specimens,
               double slowness, Harvest& harvest);
  std::vector<uint32_t> new_features(const Specimen& specimen, const std::vector<uint32_t>& opcodes);

  const Plan& plan_;
  const Store& store_;
  WarmTools& tools_;
  Ledger& ledger_;
  Random random_;
  Sieve sieve_;
  std::vector<Pending> pending_;              ///< One for each target.
  std::vector<std::vector<tile::Tile>> own_;  ///< For each target, the tiles of the user's kernels.
  std::vector<tile::Tile> cut_;               ///< From recent cases.
  std::unordered_map<uint32_t, int64_t> opcode_counts_;
  int64_t counted_ = 0;
  std::set<std::string> not_run_;  ///< The CPUs whose instructions this machine lacks.
  std::unordered_set<uint32_t> features_;
};

}  // namespace convfuzz
