#pragma once
#include "fuzz/intake.hpp"
#include "fuzz/tiles/damper.hpp"
#include "triage/batch.hpp"

namespace convfuzz {

/// Stands between the many tiles that fail and the few investigations that there is time for. It shrinks a failing tile
/// in a few batches, and takes any later one that has all the traits of that for a repeat. Those whose operations have
/// been investigated least go to the intake first.
class Sieve {
 public:
  Sieve(const Plan& plan, WarmTools& tools, Ledger& ledger, Intake& intake)
      : plan_(plan), tools_(tools), ledger_(ledger), intake_(intake), random_(plan.seed) {}

  /// Whether a tile is likely only to repeat a failure. One to compile would cost its whole batch a second compile.
  bool shuns(const tile::Tile& tile, const Toolchain& toolchain, Arch arch);
  void take(const Specimen& specimen, const TileResult& result, const tile::Dialect& dialect,
            const Toolchain& toolchain, double slowness);
  /// Has suspects investigated for as long as the budget lasts.
  void follow_up();
  /// Puts those that are left and look new into the store, for the next campaign.
  void leave_rest(const Store& store) const;

 private:
  struct Trigger {
    std::vector<uint32_t> traits;
    std::vector<uint32_t> operations;
    Signature signature;
    int repeats = 0;
    std::string id;  ///< Of its finding, once that is known.
  };
  struct Waiting {
    Suspect suspect;
    Trigger* trigger;
    std::string pattern;
    size_t size;
  };

  std::pair<Specimen, TileResult> shrink(Specimen specimen, TileResult result, const tile::Dialect& dialect,
                                         const Toolchain& toolchain, double slowness);

  const Plan& plan_;
  WarmTools& tools_;
  Ledger& ledger_;
  Intake& intake_;
  Random random_;
  std::map<std::pair<const Toolchain*, Arch>, std::deque<Trigger>> triggers_;
  std::map<std::pair<const Toolchain*, Arch>, Damper> dampers_;
  std::vector<Waiting> waiting_;
  std::map<std::string, int> investigated_;  ///< For each pattern.
  double shrinking_seconds_ = 0;
  double investigating_seconds_ = 0;
};

}  // namespace convfuzz
