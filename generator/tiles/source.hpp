#pragma once
#include "generator/source.hpp"
#include "generator/tiles/tile.hpp"

namespace convfuzz::tile {

/// Nothing for a tile without steps.
std::optional<Draft> draft_of(Tile made, const std::shared_ptr<const Dialect>& dialect, uint64_t seed);

/// The source `tiles`: free dataflow, and tiles cut out of cases. For a target that the user has files for, it keeps to
/// their operations.
class TileSource : public Source {
 public:
  explicit TileSource(const SourceSetup& setup);

  Batch draw(Dice random) override;
  Batch mutate(std::string_view parent, std::string_view partner, Dice random) override;
  bool can_mutate(const Kernel& kernel) const override { return !kernel.source; }
  void learn_from(const Kernel& kernel, Dice random) override;
  Batch cut_up(const Kernel& kernel, Dice random) override;

 protected:
  static constexpr size_t kFreshInBatch = 64, kMutantsInBatch = 32;

  virtual Dialect dialect_for(size_t target, int version, Dice random) const;
  Batch batch_of(const Dialect& dialect, size_t count, Dice random, const std::function<Tile()>& make) const;

  const SourceSetup& setup_;

 private:
  /// What the user's files for one target have in them.
  struct Usage {
    std::vector<ir::Op> operations;
    std::optional<ir::Type> short_float;
    bool scalable = false;
  };

  std::vector<Usage> usage_;  ///< For each target.
  std::vector<Tile> from_cases_;
};

}  // namespace convfuzz::tile
