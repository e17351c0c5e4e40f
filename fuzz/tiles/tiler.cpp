#include "fuzz/tiles/tiler.hpp"

#include "kernel/lit.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr size_t kBatchSize = 64, kOfOneParent = 4, kMostCut = 512, kOfOneKernel = 400, kLargestKept = 16;
// In percent, of all tiles. The rest are drawn afresh.
constexpr int kMutants = 40, kFromCases = 10, kFromUser = 70;
// An instruction is rare when at most one tile in this many has it.
constexpr int64_t kRarity = 400;
// Machine instructions. The tenth of all tiles that has more takes a third of LLVM's time, mostly lane by lane.
constexpr size_t kLargestParent = 80;
constexpr size_t kMostFeatures = 1 << 20;

bool calls_the_target(const Specimen* specimen) {
  return std::ranges::count(specimen->tile.steps, ir::Op::target_intrinsic, &ir::Instruction::op) > 0;
}

}  // namespace

Tiler::Tiler(const Plan& plan, const Store& store, WarmTools& tools, Ledger& ledger, Intake& intake)
    : plan_(plan),
      store_(store),
      tools_(tools),
      ledger_(ledger),
      random_(~plan.seed),
      sieve_(plan, tools, ledger, intake),
      own_(plan.targets.size()) {
  for (const auto& [target, text] : plan.kernels)
    std::ranges::move(tile::cut(ir::parse_module(text), kOfOneKernel, random_), std::back_inserter(own_.at(target)));
  for (size_t target = 0; target < plan.targets.size(); ++target) pending_.push_back({next_dialect(target)});
}

tile::Dialect Tiler::next_dialect(size_t target) {
  // Half of the batches are for the newest version alone; the others go to older ones too.
  const Toolchain& oldest = random_.percent(50) ? plan_.toolchains.back() : random_.pick(plan_.toolchains);
  const int version = plan_.baseline ? std::min(oldest.major, plan_.baseline->major) : oldest.major;
  tile::Dialect dialect = tile::draw_dialect(plan_.targets[target], version, random_);
  // What is only compiled cannot show wrong code.
  if (not_run_.contains(dialect.configuration.cpu))
    dialect = tile::draw_dialect(plan_.targets[target], version, random_);
  if (own_[target].empty()) return dialect;
  dialect = {.configuration = dialect.configuration,
             .version = dialect.version,
             .setting = {dialect.setting.before_loop, dialect.setting.in_registers}};
  for (const tile::Tile& tile : own_[target]) {
    for (const ir::Instruction& step : tile.steps) {
      if (!has(dialect.operations, step.op)) dialect.operations.push_back(step.op);
      if (step.type.is_float() && step.type.bits == 16 && !dialect.short_float && random_.percent(5))
        dialect.short_float = step.type.element();
      dialect.scalable = dialect.scalable || step.type.scalable;
    }
  }
  return dialect;
}

void Tiler::learn_from(const Kernel& kernel) {
  for (tile::Tile& tile : tile::cut(ir::parse_module(kernel.ir.text()), 3, random_))
    (cut_.size() < kMostCut ? cut_.emplace_back() : cut_[random_.below(kMostCut)]) = std::move(tile);
}

Tiler::Harvest Tiler::breed(std::string_view parent, std::string_view partner, double slowness) {
  size_t target = random_.below(pending_.size());
  const auto tile_in = [](std::string_view text) { return text.starts_with(';') ? tile::read(text) : tile::Tile(); };
  tile::Tile first, second;
  if (!parent.empty() && parent.starts_with(';') && random_.percent(kMutants)) {
    first = tile_in(parent);
    second = tile_in(partner);
    // What made it worth keeping was seen on its own architecture.
    const Arch arch = read_run_lines(std::string(parent.substr(0, parent.find('\n') + 1)), "the corpus")
                          .runs.front()
                          .configuration.arch();
    for (int tries = 0; tries < 4 && plan_.targets[target].arch != arch; ++tries)
      target = random_.below(pending_.size());
  }
  if (!own_[target].empty() && (first.steps.empty() || random_.percent(50)) && random_.percent(kFromUser)) {
    first = random_.pick(own_[target]);
    second = random_.pick(own_[target]);
  } else if (first.steps.empty() && !cut_.empty() && random_.percent(kFromCases * 100 / (100 - kMutants))) {
    first = random_.pick(cut_);
    second = random_.pick(cut_);
  }
  Pending& pending = pending_[target];
  const auto fits = [&](const ir::Instruction& step) { return pending.dialect.allows(step.type); };
  if (!std::ranges::all_of(first.steps, fits)) first = {};
  for (size_t made = 0; made < kOfOneParent; ++made) {
    tile::Tile tile = first.steps.empty() ? tile::draw(pending.dialect, random_)
                                          : tile::mutate(first, second, pending.dialect, random_);
    if (auto specimen = make_specimen(std::move(tile), pending.dialect, random_.next()))
      pending.specimens.push_back(std::move(*specimen));
  }
  ledger_.spent_on(Tally::generating);
  if (pending.specimens.size() < kBatchSize) return {.tested = true};
  return test(std::exchange(pending, {next_dialect(target)}), slowness);
}

Tiler::Harvest Tiler::test(const Pending& pending, double slowness) {
  Harvest harvest;
  std::vector<const Specimen*> specimens;
  specimens.reserve(pending.specimens.size());
  for (const Specimen& specimen : pending.specimens) specimens.push_back(&specimen);
  const auto on_each_version = [&](const tile::Dialect& dialect) {
    for (auto toolchain = plan_.toolchains.rbegin(); toolchain != plan_.toolchains.rend(); ++toolchain) {
      if (toolchain->major >= dialect.version && !toolchain->lacks(dialect.configuration))
        test_on(dialect, *toolchain, specimens, slowness, harvest);
    }
  };
  on_each_version(pending.dialect);
  // Making a tile takes a good part of the time that compiling it does, so another CPU gets it too.
  const size_t target = random_.below(plan_.targets.size());
  tile::Dialect other = next_dialect(target);
  other = {
      .configuration = other.configuration, .version = pending.dialect.version, .setting = pending.dialect.setting};
  const bool means_the_same =
      other.configuration.opt.empty() == pending.dialect.configuration.opt.empty() &&
      environment_of(other.configuration).flags == environment_of(pending.dialect.configuration).flags;
  if (pending.dialect.is_portable() && own_[target].empty() && means_the_same &&
      other.configuration.cpu != pending.dialect.configuration.cpu) {
    std::erase_if(specimens, calls_the_target);
    on_each_version(other);
  }
  if (harvest.tested) ledger_.change([&](Tally& tally) { tally.tiles += std::ssize(pending.specimens); });
  sieve_.follow_up();
  return harvest;
}

void Tiler::test_on(const tile::Dialect& dialect, const Toolchain& toolchain, std::vector<const Specimen*> specimens,
                    double slowness, Harvest& harvest) {
  std::erase_if(specimens, [&](const Specimen* specimen) {
    return sieve_.shuns(specimen->tile, toolchain, dialect.configuration.arch());
  });
  Batch batch(tools_, toolchain, dialect, plan_.limits, slowness);
  batch.on_phase = [&](Batch::Phase phase) {
    ledger_.spent_on(
        std::array{Tally::generating, Tally::llvm, Tally::timeouts, Tally::executing}.at(static_cast<size_t>(phase)));
  };
  std::vector<TileResult> results = batch.run(specimens);
  tile::Dialect bare = dialect;
  bare.setting = {};
  Tally more;
  for (size_t index = 0; index < results.size(); ++index) {
    TileResult& result = results[index];
    const Specimen& specimen = *specimens[index];
    const Outcome& outcome = result.outcome;
    if (outcome.rejected()) {
      ++more.invalid;
      store_.keep_own_bug(kernel_of(specimen, dialect), outcome.log + as_lit_test(kernel_of(specimen, dialect)),
                          ".log");
    }
    if (outcome.verdict == Verdict::unsupported) continue;
    harvest.tested = true;
    ++more.compiles;
    more.executed += outcome.executed() ? 1 : 0;
    if (outcome.verdict == Verdict::ok && !outcome.executed()) {
      ++more.compiled_only;
      if (outcome.execution.lacked(NotRun::Reason::lacks_instruction) && dialect.configuration.features.empty())
        not_run_.insert(dialect.configuration.cpu);
      ++more.not_run[outcome.execution.not_run.reason];
    }
    if (outcome.failed()) continue;
    const bool is_parent = !plan_.blind && result.opcodes.size() <= kLargestParent;
    std::vector<uint32_t> features = is_parent ? new_features(specimen, result.opcodes) : std::vector<uint32_t>();
    if (!result.new_blocks.empty()) harvest.for_corpus.push_back(kernel_of(specimen, dialect));
    if (is_parent && (!result.new_blocks.empty() || !features.empty()))
      harvest.keepers.push_back({kernel_of(specimen, bare), std::move(result.new_blocks), std::move(features)});
  }
  ledger_.change([&](Tally& tally) { tally += more; });
  ledger_.spent_on(Tally::generating);
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index].outcome.failed()) sieve_.take(*specimens[index], results[index], dialect, toolchain, slowness);
  }
}

std::vector<uint32_t> Tiler::new_features(const Specimen& specimen, const std::vector<uint32_t>& opcodes) {
  std::vector<uint32_t> found;
  ++counted_;
  for (const uint32_t opcode : std::set(opcodes.begin(), opcodes.end())) {
    if (++opcode_counts_[opcode] * kRarity > counted_ || specimen.tile.steps.size() > kLargestKept ||
        features_.size() > kMostFeatures)
      continue;
    for (const uint32_t trait : traits(specimen.tile, tile::Detail::coarse)) {
      const auto feature = static_cast<uint32_t>(Random(uint64_t{trait} << 32 | opcode).next());
      if (features_.insert(feature).second) found.push_back(feature);
    }
  }
  return found;
}

}  // namespace convfuzz
