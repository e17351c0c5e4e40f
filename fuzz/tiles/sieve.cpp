#include "fuzz/tiles/sieve.hpp"

#include <fmt/ranges.h>

namespace convfuzz {
namespace {

// The parts of a campaign's time up to which tiles are shrunk here, and up to which a pattern is investigated for the
// first time and again. Wrong code has twice that.
constexpr double kShrinkingBudget = 0.08, kFirstLookBudget = 0.12, kRepeatBudget = 0.04;
// Seconds of other work that are assumed, so that a young campaign is not over a budget at once.
constexpr double kHeadStart = 20;
constexpr size_t kMostWaiting = 300, kMostLeft = 16, kMostCandidates = 40;
constexpr int kShunPercent = 97;

}  // namespace

bool Sieve::shuns(const tile::Tile& tile, const Toolchain& toolchain, Arch arch) {
  const std::vector<uint32_t> all = traits(tile, tile::Detail::fine);
  const auto is_met = [&](const Trigger& trigger) {
    return !trigger.signature.is_wrong() && trigger.repeats > 0 && !trigger.traits.empty() &&
           std::ranges::includes(all, trigger.traits);
  };
  if (std::ranges::any_of(triggers_[{&toolchain, arch}], is_met) && random_.percent(kShunPercent)) return true;
  return !dampers_[{&toolchain, arch}].admits(traits(tile, tile::Detail::coarse), random_);
}

std::pair<Specimen, TileResult> Sieve::shrink(Specimen specimen, TileResult result, const tile::Dialect& dialect,
                                              const Toolchain& toolchain, double slowness) {
  const Signature signature = result.outcome.signature();
  for (bool shrunk = true; shrunk;) {
    std::vector<Specimen> candidates;
    for (tile::Tile& tile : simplifications(specimen.tile, dialect)) {
      auto candidate =
          candidates.size() < kMostCandidates ? make_specimen(std::move(tile), dialect, specimen.seed) : std::nullopt;
      if (candidate) candidates.push_back(std::move(*candidate));
    }
    std::vector<const Specimen*> pointers;
    pointers.reserve(candidates.size());
    for (const Specimen& candidate : candidates) pointers.push_back(&candidate);
    Batch batch(tools_, toolchain, dialect, plan_.limits, slowness);
    // The smallest come first, and so the first to fail is the one that is wanted.
    batch.most_failures = signature.is_wrong() ? 2 : 1;
    std::vector<TileResult> results = batch.run(pointers);
    const auto same =
        std::ranges::find(results, signature, [](const TileResult& other) { return other.outcome.signature(); });
    shrunk = same != results.end();
    if (!shrunk) continue;
    specimen = std::move(candidates[same - results.begin()]);
    result = std::move(*same);
  }
  return {std::move(specimen), std::move(result)};
}

void Sieve::take(const Specimen& specimen, const TileResult& result, const tile::Dialect& dialect,
                 const Toolchain& toolchain, double slowness) {
  const Signature signature = result.outcome.signature();
  const Arch arch = dialect.configuration.arch();
  std::deque<Trigger>& triggers = triggers_[{&toolchain, arch}];
  Damper& damper = dampers_[{&toolchain, arch}];
  const auto count_for = [&](const Trigger& trigger) {
    damper.blame(trigger.operations);
    intake_.hit(trigger.id);
  };
  const auto trigger_of = [&](const tile::Tile& tile) {
    const std::vector<uint32_t> all = traits(tile, tile::Detail::fine);
    return std::ranges::find_if(triggers, [&](const Trigger& trigger) {
      return trigger.signature == signature &&
             (trigger.traits.empty() ? all.empty() : std::ranges::includes(all, trigger.traits));
    });
  };
  const bool has_time = shrinking_seconds_ < kShrinkingBudget * (ledger_.elapsed() + kHeadStart);
  if (const auto known = trigger_of(specimen.tile); known != triggers.end()) {
    // The guess can be wrong, so some are shrunk all the same.
    const int repeats = ++known->repeats;
    if (!has_time || !signature.is_wrong() || random_.below(1 + repeats) != 0) return count_for(*known);
  } else if (!has_time && !signature.is_wrong()) {
    return;
  }
  auto [small, failure] = shrink(specimen, result, dialect, toolchain, slowness);
  shrinking_seconds_ += ledger_.spent_on(Tally::minimizing);
  const std::vector<uint32_t> own = traits(small.tile, tile::Detail::fine);
  if (const auto known = trigger_of(small.tile); known != triggers.end() && known->traits == own)
    return count_for(*known);
  Trigger& trigger = triggers.emplace_front(Trigger{own, traits(small.tile, tile::Detail::coarse), signature});
  damper.blame(trigger.operations);
  const Kernel kernel = kernel_of(small, dialect, signature.is_wrong() ? std::optional(failure.trial) : std::nullopt);
  if (waiting_.size() == kMostWaiting || (signature.is_wrong() && !kernel.harness)) return;
  const std::vector<uint32_t> coarse = signature.is_telling() ? std::vector<uint32_t>() : trigger.operations;
  waiting_.push_back({{kernel, &toolchain, failure.outcome},
                      &trigger,
                      fmt::format("{} {} {}", name(arch), to_text(signature), fmt::join(coarse, " ")),
                      small.tile.steps.size()});
}

void Sieve::follow_up() {
  while (!waiting_.empty()) {
    // Wrong code does the most harm, and a small tile is the quickest to take further.
    const auto next = std::ranges::min_element(waiting_, {}, [&](const Waiting& waiting) {
      return std::tuple(investigated_[waiting.pattern], !waiting.trigger->signature.is_wrong(), waiting.size);
    });
    const double budget = (investigated_[next->pattern] == 0 ? kFirstLookBudget : kRepeatBudget) *
                          (next->trigger->signature.is_wrong() ? 2 : 1);
    if (investigating_seconds_ > budget * (ledger_.elapsed() + kHeadStart)) break;
    const double start = ledger_.elapsed() - ledger_.spent(Tally::timeouts);
    const Waiting taken = std::move(*next);
    waiting_.erase(next);
    ++investigated_[taken.pattern];
    intake_.consider(taken.suspect, Intake::Attempt::first);
    taken.trigger->id = intake_.last_hit();
    ledger_.spent_on(Tally::minimizing);
    investigating_seconds_ += ledger_.elapsed() - ledger_.spent(Tally::timeouts) - start;
  }
}

void Sieve::leave_rest(const Store& store) const {
  std::set<std::string> left;
  for (const Waiting& waiting : waiting_) {
    const auto known = investigated_.find(waiting.pattern);
    const bool is_new = known == investigated_.end() || known->second == 0;
    if (is_new && left.size() < kMostLeft && !intake_.backlog().is_full() && left.insert(waiting.pattern).second)
      Store::put(store.pending(), waiting.suspect.kernel);
  }
}

}  // namespace convfuzz
