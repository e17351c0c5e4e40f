#include "fuzz/aim.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace convfuzz {
namespace {

constexpr size_t kParentsOfGoal = 8;
// However often a goal has been met, a kernel has this chance in a thousand to replace one of its parents.
constexpr size_t kLeastChanceToBeKept = 20;
// By Kind.
constexpr std::array kKindWeights{25, 20, 35, 20};
// A second of mutating its kernels counts against a goal as so many hits do.
constexpr double kHitsPerSecond = 100;
constexpr double kKernelsInTurn = 20, kMuchCheaper = 0.9, kLeastSeconds = 0.001;
// Against a block that is far from any change: of the one next to it, and of one that runs only with it.
constexpr double kWeightOfNeighbour = 1000, kWeightOfFollower = 30;
// A path takes in the blocks up to this far from a change.
constexpr double kReachOfPath = 48;
constexpr uint32_t kMostPaths = 4096;
// A retired block is met many times as often as it has been counted.
constexpr double kWeightOfRetired = 20;
// A breakpoint costs some microseconds, so this many take a tenth of a small kernel's compile.
constexpr size_t kMostHitsOfKernel = 80, kKernelsBetweenRetirements = 400;
// Whatever it shows, a route gets these seconds, and this share of the time of the one that has had the most.
constexpr double kTrialSeconds = 0.3, kLeastShare = 0.02;
// Rare blocks are met by chance, so a route with this part of the best one's rate gets as much time.
constexpr double kGoodRate = 0.25;

}  // namespace

double Aim::Account::rate() const { return worth / (seconds + kTrialSeconds); }

bool Aim::Goal::wants(double cost, size_t lot) const {
  return lot < kLeastChanceToBeKept || static_cast<double>(lot) * hits < 1000.0 * kParentsOfGoal || parents.empty() ||
         cost < kMuchCheaper * cheapest()->seconds;
}

const std::shared_ptr<const Aim::Parent>& Aim::Goal::cheapest() const {
  return *std::ranges::min_element(parents, {}, &Parent::seconds);
}

void Aim::Goal::keep(std::shared_ptr<const Parent> parent) {
  parents.push_back(std::move(parent));
  if (parents.size() <= kParentsOfGoal) return;
  // The cheapest stays. The oldest of the source that has the most goes, so that one cannot crowd out the others.
  parents.erase(std::ranges::max_element(parents, {}, [&](const auto& one) {
    return one == cheapest() ? 0 : std::ranges::count(parents, one->source, &Parent::source);
  }));
}

Aim::Route Aim::route_of(const Configuration& configuration) {
  return {configuration.arch(), configuration.opt.empty() ? "" : configuration.opt.front(), configuration.level == 0};
}

bool Aim::touches(std::span<const uint32_t> blocks) const {
  return has_retired_changed_block_ ||
         std::ranges::any_of(blocks, [&](uint32_t block) { return kind_of(block) == changed_block; });
}

double Aim::distance_of(uint32_t block) const {
  const auto after = changed_.lower_bound(block);
  double distance = changed_.empty() ? 0 : HUGE_VAL;
  if (after != changed_.end()) distance = *after - block;
  if (after != changed_.begin()) distance = std::min<double>(distance, block - *std::prev(after));
  return distance;
}

uint32_t Aim::path_of(std::span<const uint32_t> blocks) const {
  uint64_t key = 0;
  for (const uint32_t block : blocks) key = distance_of(block) <= kReachOfPath ? Random(key ^ block).next() : key;
  return key % kMostPaths;
}

double Aim::note(const Sighting& sighting, const std::function<Parent()>& as_parent, Random& random) {
  std::shared_ptr<const Parent> parent;
  double worth = 0;
  const size_t lot = random.below(1000);
  const bool is_touching = touches(sighting.blocks);
  const auto meet = [&](Kind kind, uint32_t key) {
    Goal& goal = goals_.at(kind)[key];
    goal.follows_change = goal.follows_change && is_touching;
    worth = std::max(worth, (is_touching ? 1 : 0.2) / std::sqrt(++goal.hits));
    if (!as_parent || !goal.wants(sighting.seconds, lot)) return;
    if (!parent) parent = std::make_shared<const Parent>(as_parent());
    goal.keep(parent);
  };
  for (const uint32_t block : sighting.blocks) meet(kind_of(block), block);
  if (is_touching && !sighting.blocks.empty()) meet(path, path_of(sighting.blocks));
  if (sighting.difference) meet(difference, *sighting.difference);
  Account& route = routes_[route_of(sighting.configuration)];
  route.seconds += sighting.seconds;
  route.worth += worth;
  has_run_ = has_run_ || !sighting.blocks.empty();
  has_run_in_llc_ = has_run_in_llc_ || (!sighting.blocks.empty() && sighting.is_in_llc);
  ++recent_kernels_;
  recent_hits_ += sighting.blocks.size();
  return worth;
}

double Aim::weight_of(Kind kind, uint32_t key, const Goal& goal) const {
  const double seconds = goal.seconds + kKernelsInTurn * goal.cheapest()->seconds;
  const double uses = (goal.hits + kHitsPerSecond * seconds) * (goal.is_retired ? kWeightOfRetired : 1);
  if (kind != other_block) return 1 / uses;
  return (1 + kWeightOfNeighbour / std::pow(distance_of(key), 2)) * (goal.follows_change ? kWeightOfFollower : 1) /
         uses;
}

std::shared_ptr<const Aim::Parent> Aim::choose(Random& random) {
  // Each candidate runs a race in which its time is exponential, and the weights are the rates.
  const auto time_of = [&](double weight) {
    return -std::log(static_cast<double>(random.below(1 << 30) + 1) / (1 << 30)) / weight;
  };
  std::pair<double, Goal*> chosen{HUGE_VAL, nullptr};
  for (const Kind kind : {difference, changed_block, path, other_block}) {
    std::pair<double, Goal*> best{HUGE_VAL, nullptr};
    for (auto& [key, goal] : goals_.at(kind)) {
      if (!goal.parents.empty()) best = std::min(best, {time_of(weight_of(kind, key, goal)), &goal});
    }
    if (best.second != nullptr) chosen = std::min(chosen, {time_of(kKindWeights.at(kind)), best.second});
  }
  chosen_ = chosen.second;
  if (chosen_ == nullptr) return nullptr;
  std::pair<double, std::shared_ptr<const Parent>> parent{HUGE_VAL, nullptr};
  for (const auto& one : chosen_->parents) {
    // Each source gets time by its rate.
    const Account& source = sources_[one->source];
    const double due = (1 + source.rate()) / (kTrialSeconds + source.seconds);
    parent = std::min(parent, {time_of(due * due / (one->seconds + kLeastSeconds)), one});
  }
  return parent.second;
}

void Aim::note_turn(size_t source, double seconds, double worth) {
  if (chosen_ != nullptr) chosen_->seconds += seconds;
  sources_[source].seconds += seconds;
  sources_[source].worth += worth;
}

bool Aim::is_due(const Configuration& configuration) const {
  const auto own = routes_.find(route_of(configuration));
  double best = 0, most = 0;
  for (const Account& route : routes_ | std::views::values) {
    best = std::max(best, route.rate());
    most = std::max(most, route.seconds);
  }
  if (own == routes_.end() || best == 0) return true;
  return own->second.seconds <= kTrialSeconds + most * std::max(own->second.rate() / (kGoodRate * best), kLeastShare);
}

std::vector<uint32_t> Aim::retire_common_blocks() {
  std::vector<uint32_t> retired;
  if (recent_kernels_ < kKernelsBetweenRetirements) return retired;
  const size_t hits = std::exchange(recent_hits_, 0) / std::exchange(recent_kernels_, 0);
  if (hits <= kMostHitsOfKernel) return retired;
  std::vector<std::tuple<double, uint32_t, Goal*>> watched;
  for (const Kind kind : {changed_block, other_block}) {
    for (auto& [block, goal] : goals_.at(kind)) {
      // A changed block also says which kernels the old build is to get.
      if (!goal.is_retired) watched.emplace_back(goal.hits / (kind == changed_block ? 4 : 1), block, &goal);
    }
  }
  std::ranges::sort(watched, std::greater());
  for (const auto& [rank, block, goal] : watched | std::views::take(hits - kMostHitsOfKernel / 2)) {
    goal->is_retired = true;
    has_retired_changed_block_ = has_retired_changed_block_ || kind_of(block) == changed_block;
    retired.push_back(block);
  }
  return retired;
}

}  // namespace convfuzz
