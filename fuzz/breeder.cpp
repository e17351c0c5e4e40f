#include "fuzz/breeder.hpp"

namespace convfuzz {
namespace {

constexpr int kSeriesLength = 4;
constexpr int kCandidates = 12;
// Some cases are not chosen by the forecast, so that it can be wrong about a kind of case without hiding it.
constexpr int kUnchosenPercent = 12;
// libFuzzer offers a partner for every other case.
constexpr int kCrossPercent = 40;
// More new blocks than this in one case are luck, and teach no more.
constexpr double kManyBlocks = 25;

}  // namespace

void Breeder::begin_series(std::string_view parent) {
  left_in_series_ = kSeriesLength;
  // Half of the cases are for the newest version alone; the others go to older ones too.
  const Toolchain& oldest = random_.percent(50) ? plan_.toolchains.back() : random_.pick(plan_.toolchains);
  scope_ = {plan_.targets, plan_.baseline ? std::min(oldest.major, plan_.baseline->major) : oldest.major,
            plan_.blind || random_.percent(kUnchosenPercent) ? 1 : kCandidates,
            [this](const Case& candidate) { return forecast_.promise(candidate); }};
  const bool fresh = !parent.starts_with('{') || random_.percent(balance_.fresh_percent());
  parent_ = fresh ? std::nullopt : std::optional(decode(parent, "the corpus"));
}

Case Breeder::next(std::string_view parent, std::string_view partner) {
  if (left_in_series_ == 0) begin_series(parent);
  --left_in_series_;
  Case made;
  if (parent_ && partner.starts_with('{') && random_.percent(kCrossPercent)) {
    made = cross(*parent_, decode(partner, "the corpus"), scope_, random_);
  } else if (parent_) {
    made = mutate(*parent_, scope_, random_);
  } else if (!plan_.seeds.empty() && random_.percent(plan_.baseline ? 50 : 10)) {
    made = mutate(random_.pick(plan_.seeds), scope_, random_);
  } else {
    made = draw(scope_, random_);
    scope_.configuration = made.configuration;
    // A scalar kernel gets `opt` to vectorize it, which the next may not need.
    if (made.schedule.vector == Axis::none) scope_.configuration->opt.clear();
  }
  // No two shards ever make the same case.
  made.seed = made.seed % (1U << 30) / plan_.shards * plan_.shards + plan_.shard % plan_.shards;
  return made;
}

void Breeder::learn(const Case& subject, const Tester::Result& result) {
  balance_.note(!parent_, result.new_blocks.size());
  const double amount = std::min(std::sqrt(static_cast<double>(result.new_blocks.size()) / kManyBlocks), 1.0);
  // A kernel that is only compiled cannot show wrong code.
  const double new_code = result.failed ? 0 : amount * (result.executed ? 1 : 0.7);
  forecast_.learn(subject, {new_code, result.rarity, result.seconds});
}

}  // namespace convfuzz
