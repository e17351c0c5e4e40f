// The source `files`: the user's own functions, mutated whole and as tiles cut out of them.
#include "generator/tiles/source.hpp"

#include "generator/chances.hpp"
#include "generator/files/functions.hpp"
#include "support/error.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostOfOneFile = 400, kWholeInBatch = 4;

class FileSource : public tile::TileSource {
 public:
  explicit FileSource(const SourceSetup& setup) : TileSource(setup), of_target_(setup.targets.size()) {
    if (setup.files.empty()) throw InputError("--source files: it needs IR files with code to mutate");
    Random random(setup.job);
    for (const UserCode& file : setup.files) {
      const ir::Module module = ir::parse_module(file.ir);
      Material& material = of_target_.at(file.target);
      std::ranges::move(tile::cut(module, kMostOfOneFile, random), std::back_inserter(material.tiles));
      if (!file.opt.empty()) material.opt = file.opt;
      const ir::Facts facts = ir::facts_of(module);
      const bool names_no_target =
          !facts.has_target_intrinsics && !facts.scalable && module.entity(ir::Entity::Kind::triple) == nullptr &&
          std::ranges::all_of(facts.targets, [](const ir::OwnTarget& own) { return own == ir::OwnTarget(); });
      if (setup.targets[file.target].is_exact || names_no_target)
        std::ranges::move(UserFunction::all_in(module), std::back_inserter(material.functions));
      // An intrinsic fails to compile wherever its feature is missing, and that is no bug. So one that no table here
      // knows stays on the file's own configuration. A tile has no streaming mode.
      if (!setup.targets[file.target].is_exact || facts.streaming) continue;
      ir::for_each_instruction(module, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::target_intrinsic) material.intrinsics.insert(instruction.callee);
      });
    }
  }

  Batch draw(Dice random) override {
    const size_t target = random.pick(setup_.files).target;
    const std::vector<tile::Tile>& tiles = of_target_[target].tiles;
    const tile::Dialect dialect = dialect_for(target, setup_.draw_version(random), random);
    std::vector<UserFunction>& functions = of_target_[target].functions;
    if (!functions.empty() && (tiles.empty() || random.percent(chance::kWholeFunctionOfUser))) {
      const Configuration& configuration = dialect.configuration;
      const auto processor = setup_.intrinsics ? setup_.intrinsics->processor(configuration) : nullptr;
      UserFunction& function = functions[random.below(functions.size())];
      Batch batch;
      // Each is compiled alone, and the user's own function is its only parent.
      while (batch.drafts.size() < kWholeInBatch) {
        const Kernel kernel = function.mutant(configuration, setup_.versions.back(), processor, random);
        batch.drafts.push_back({.whole = kernel, .traits = traits_of(kernel), .is_costly = true});
      }
      return batch;
    }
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
    std::vector<UserFunction> functions;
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
