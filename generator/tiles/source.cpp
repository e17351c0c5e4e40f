#include "generator/tiles/source.hpp"

#include <bit>

#include "generator/chances.hpp"
#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace tile {
namespace {

constexpr size_t kMostFromCases = 512, kMostSimpler = 40, kCpusOfOneBatch = 3;

/// Whether LLVM will have to work on it lane by lane, or in many registers. The fifth of all tiles for which this holds
/// takes as long to compile as all the others.
bool is_costly(const Tile& tile) {
  using enum ir::Op;
  constexpr int most_pieces = 64;
  const auto is_regular = [](ir::Type type) {
    return std::has_single_bit(static_cast<unsigned>(std::max(type.lanes, 1))) &&
           (type.bits == 1 || has(std::array{0, 8, 16, 32, 64}, type.bits));
  };
  int pieces = 0;
  for (const ir::Instruction& step : tile.steps) {
    const ir::Type from = step.operands.empty() ? step.type : step.operands[0].type;
    const bool is_lanewise = !is_regular(from) || !is_regular(step.type) || divides_integers(step.op) ||
                             (step.op >= masked_load && step.op <= compressstore) || step.op == vector_compress;
    pieces += is_lanewise ? std::max(from.lanes, step.type.lanes)
                          : std::max({from.lanes * from.bits / 128, step.type.lanes * step.type.bits / 128, 1});
  }
  return pieces > most_pieces;
}

bool fits(const Tile& tile, const Dialect& dialect) {
  return std::ranges::all_of(tile.steps, [&](const ir::Instruction& step) { return dialect.allows(step.type); });
}

/// Makes it a dialect of that configuration, with the types that the tile has.
void move_to(Dialect& dialect, const Configuration& configuration, const Tile& tile) {
  dialect.configuration = configuration;
  dialect.knows_vscale = dialect.knows_vscale && has_scalable_vectors(configuration);
  dialect.scalable = false;
  dialect.short_float.reset();
  for (const ir::Instruction& step : tile.steps) {
    dialect.scalable = dialect.scalable || step.type.scalable;
    if (step.type.is_float() && step.type.bits == 16) dialect.short_float = step.type.element();
  }
}

}  // namespace

std::optional<Draft> draft_of(Tile made, const std::shared_ptr<const Dialect>& dialect, uint64_t seed) {
  if (made.steps.empty()) return std::nullopt;
  const auto tile = std::make_shared<const Tile>(std::move(made));
  const auto part = std::make_shared<const Part>(part_of(tile, dialect, seed));
  Draft draft{.part = part,
              .traits = traits_of(part->module),
              .is_portable = std::ranges::count(tile->steps, ir::Op::target_intrinsic, &ir::Instruction::op) == 0,
              .is_costly = is_costly(*tile)};
  draft.as_parent = [=] {
    Dialect bare = *dialect;
    bare.setting = {};
    ir::Module module;
    emit(*tile, bare, ir::Name("@tile"), module);
    return as_lit_test({ir::Code(module), dialect->configuration});
  };
  draft.simpler = [=] {
    std::vector<Draft> all;
    for (Tile& smaller : simplifications(*tile, *dialect)) {
      if (all.size() == kMostSimpler) break;
      if (auto other = draft_of(std::move(smaller), dialect, seed)) all.push_back(std::move(*other));
    }
    return all;
  };
  return draft;
}

TileSource::TileSource(const SourceSetup& setup) : setup_(setup), usage_(setup.targets.size()) {
  for (const UserCode& file : setup.files) {
    Usage& usage = usage_.at(file.target);
    const ir::Facts facts = ir::facts_of(file.ir);
    for (const auto& [op, name] : facts.operations) {
      if (!has(usage.operations, op)) usage.operations.push_back(op);
    }
    for (const ir::Type type : facts.types) {
      if (type.is_float() && type.bits == 16) usage.short_float = type.element();
    }
    usage.scalable = usage.scalable || facts.scalable;
  }
}

Dialect TileSource::dialect_for(size_t target, int version, Dice random) const {
  Dialect dialect = setup_.draw_dialect(setup_.targets[target], version, random);
  const Usage& usage = usage_[target];
  if (usage.operations.empty()) return dialect;
  return {.configuration = dialect.configuration,
          .version = version,
          .short_float = random.coin() ? usage.short_float : std::nullopt,
          .scalable = usage.scalable && has_scalable_vectors(dialect.configuration),
          .operations = usage.operations,
          .setting = {dialect.setting.before_loop, dialect.setting.in_registers}};
}

Batch TileSource::batch_of(const Dialect& dialect, size_t count, Dice random, const std::function<Tile()>& make) const {
  const auto shared = std::make_shared<const Dialect>(dialect);
  Batch batch{.configurations = {dialect.configuration}, .version = dialect.version};
  std::vector<Tile> made;
  for (size_t tries = 0; batch.drafts.size() < count && tries < 2 * count; ++tries) {
    Tile tile = make();
    if (random.is_ordinary() && !std::ranges::all_of(tile.steps, [](const auto& step) { return is_ordinary(step); }))
      continue;
    if (is_costly(tile) && !random.percent(chance::kKeepCostlyTile)) continue;
    if (std::ranges::count(made, tile.steps, &Tile::steps) > 0) continue;
    if (auto draft = draft_of(made.emplace_back(std::move(tile)), shared, random.next()))
      batch.drafts.push_back(std::move(*draft));
  }
  if (!dialect.is_portable() || !dialect.operations.empty() || dialect.processor) return batch;
  // Making a tile takes a good part of the time that compiling it does, so other CPUs get it too.
  const Configuration& first = dialect.configuration;
  for (size_t tries = 0; batch.configurations.size() < kCpusOfOneBatch && tries < kCpusOfOneBatch; ++tries) {
    const size_t target = random.below(setup_.targets.size());
    const Configuration other = dialect_for(target, dialect.version, random).configuration;
    const auto is_like = [&](const Configuration& taken) { return enabled_features(taken) == enabled_features(other); };
    const bool means_the_same =
        other.opt.empty() == first.opt.empty() && environment_of(other).flags == environment_of(first).flags;
    if (usage_[target].operations.empty() && means_the_same && std::ranges::none_of(batch.configurations, is_like))
      batch.configurations.push_back(other);
  }
  return batch;
}

Batch TileSource::draw(Dice random) {
  const size_t target = random.below(setup_.targets.size());
  const Dialect dialect = dialect_for(target, setup_.draw_version(random), random);
  return batch_of(dialect, kFreshInBatch, random, [&] {
    if (!from_cases_.empty() && random.percent(chance::kTileFromCase)) {
      const Tile &parent = random.pick(from_cases_), &partner = random.pick(from_cases_);
      if (fits(parent, dialect)) return tile::mutate(parent, partner, dialect, random);
    }
    return tile::draw(dialect, random);
  });
}

Batch TileSource::mutate(std::string_view parent, std::string_view partner, Dice random) {
  const Tile first = read(parent), second = read(partner);
  if (first.steps.empty()) return draw(random);
  // What made it worth keeping was seen on its own architecture.
  const Configuration own = read_run_lines(std::string(parent), "the corpus").runs.front().configuration;
  const int version = random.stays_close() ? setup_.versions.back() : setup_.draw_version(random);
  for (int tries = 0; tries < 32; ++tries) {
    const size_t target = random.below(setup_.targets.size());
    if (setup_.targets[target].arch != own.arch()) continue;
    Dialect dialect = dialect_for(target, version, random);
    if (random.stays_close() && covers(setup_.targets[target], own)) {
      // Another CPU will do as well where the tile has nothing that needs its own.
      Configuration chosen =
          random.percent(chance::kSameCpuNearFocus) || has_scalable_vectors(own) ? own : dialect.configuration;
      chosen.opt = own.opt;
      move_to(dialect, chosen, first);
    }
    if (!fits(first, dialect)) continue;
    // The less a kernel has beside what reaches a focus, the likelier its own mutants are to differ in that.
    const std::vector<Tile> simpler = random.stays_close() ? simplifications(first, dialect) : std::vector<Tile>();
    return batch_of(dialect, kMutantsInBatch, random, [&] {
      if (!simpler.empty() && random.percent(chance::kSimplerNearFocus)) return random.pick(simpler);
      return tile::mutate(first, second, dialect, random);
    });
  }
  return draw(random);
}

Batch TileSource::cut_up(const Kernel& kernel, Dice random) {
  const std::vector<Tile> pieces = cut(ir::parse_module(kernel.ir.text()), kMutantsInBatch, random);
  if (pieces.empty()) return {};
  Tile all;
  for (const Tile& piece : pieces) all.steps.insert(all.steps.end(), piece.steps.begin(), piece.steps.end());
  Dialect dialect{.version = setup_.versions.back()};
  move_to(dialect, kernel.configuration, all);
  size_t next = 0;
  return batch_of(dialect, kMutantsInBatch, random, [&] {
    const Tile& piece = pieces[next++ % pieces.size()];
    if (!fits(piece, dialect)) return tile::draw(dialect, random);
    return next <= pieces.size() ? translate(piece, dialect) : nudge(piece, dialect, random);
  });
}

void TileSource::learn_from(const Kernel& kernel, Dice random) {
  for (Tile& tile : cut(ir::parse_module(kernel.ir.text()), 3, random)) {
    const bool has_room = from_cases_.size() < kMostFromCases;
    (has_room ? from_cases_.emplace_back() : from_cases_[random.below(kMostFromCases)]) = std::move(tile);
  }
}

}  // namespace tile

std::unique_ptr<Source> make_tile_source(const SourceSetup& setup) { return std::make_unique<tile::TileSource>(setup); }

}  // namespace convfuzz
