// The source `files`: tiles cut out of the user's own IR, and mutated.
#include "generator/tiles/source.hpp"

#include "support/error.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostOfOneFile = 400;

class FileSource : public tile::TileSource {
 public:
  explicit FileSource(const SourceSetup& setup) : TileSource(setup), of_target_(setup.targets.size()) {
    if (setup.files.empty()) throw InputError("--source files: it needs IR files with vector code");
    Random random(setup.job);
    for (const UserCode& file : setup.files) {
      const ir::Module module = ir::parse_module(file.ir);
      Material& material = of_target_.at(file.target);
      std::ranges::move(tile::cut(module, kMostOfOneFile, random), std::back_inserter(material.tiles));
      if (!file.opt.empty()) material.opt = file.opt;
      // An intrinsic fails to compile wherever its feature is missing, and that is no bug. So one that no table here
      // knows stays on the file's own configuration. A tile has no streaming mode.
      if (!setup.targets[file.target].is_exact || ir::facts_of(module).streaming) continue;
      ir::for_each_instruction(module, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::target_intrinsic) material.intrinsics.insert(instruction.callee);
      });
    }
  }

  Batch draw(Dice random) override {
    const size_t target = random.pick(setup_.files).target;
    const std::vector<tile::Tile>& tiles = of_target_[target].tiles;
    const tile::Dialect dialect = dialect_for(target, setup_.draw_version(random), random);
    return batch_of(dialect, kFreshInBatch, random, [&] {
      if (tiles.empty()) return tile::draw(dialect, random);
      const tile::Tile &parent = random.pick(tiles), &partner = random.pick(tiles);
      return tile::mutate(parent, partner, dialect, random);
    });
  }

  void learn_from(const Kernel& /*kernel*/, Dice /*random*/) override {}

 private:
  struct Material {
    std::vector<tile::Tile> tiles;
    ir::Names intrinsics;
    std::vector<std::string> opt;
  };

  tile::Dialect dialect_for(size_t target, int version, Dice random) const override {
    tile::Dialect dialect = TileSource::dialect_for(target, version, random);
    const Material& material = of_target_[target];
    dialect.intrinsics = material.intrinsics;
    if (!material.opt.empty()) dialect.configuration.opt = material.opt;
    return dialect;
  }

  std::vector<Material> of_target_;
};

}  // namespace

std::unique_ptr<Source> make_file_source(const SourceSetup& setup) { return std::make_unique<FileSource>(setup); }

}  // namespace convfuzz
