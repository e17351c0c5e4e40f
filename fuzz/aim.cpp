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
constexpr std::array kKindWeights{45, 35, 20};
constexpr double kHitsPerTurn = 16;
// Of the block next to a changed one, against one that is far away.
constexpr double kWeightOfNeighbour = 1000;
// A retired block is met many times as often as it has been counted.
constexpr double kWeightOfRetired = 20;
// A breakpoint costs some microseconds, so this many take a tenth of a small kernel's compile.
constexpr size_t kMostHitsOfKernel = 80, kKernelsBetweenRetirements = 400;
// A route is judged after this many kernels, and keeps this share of them whatever they show.
constexpr double kTrialKernels = 150, kLeastShare = 0.12;

}  // namespace

Aim::Route Aim::route_of(const Configuration& configuration) {
  return {configuration.arch(), !configuration.opt.empty(), configuration.level == 0};
}

bool Aim::touches(std::span<const uint32_t> blocks) const {
  return has_retired_changed_block_ ||
         std::ranges::any_of(blocks, [&](uint32_t block) { return kind_of(block) == changed_block; });
}

double Aim::nearness_of(uint32_t block) const {
  const auto after = changed_.lower_bound(block);
  double distance = HUGE_VAL;
  if (after != changed_.end()) distance = *after - block;
  if (after != changed_.begin()) distance = std::min<double>(distance, block - *std::prev(after));
  return kWeightOfNeighbour / (distance * distance);
}

double Aim::note(const Sighting& sighting, const std::function<Parent()>& as_parent, Random& random) {
  std::shared_ptr<const Parent> parent;
  double worth = 0;
  const size_t lot = random.below(1000);
  const auto meet = [&](Kind kind, uint32_t key) {
    Goal& goal = goals_.at(kind)[key];
    worth = std::max(worth, (kind == other_block ? 0.2 : 1) / std::sqrt(++goal.hits));
    const bool is_kept = lot < kLeastChanceToBeKept || static_cast<double>(lot) * goal.hits < 1000.0 * kParentsOfGoal;
    if (!as_parent || !is_kept) return;
    if (!parent) parent = std::make_shared<const Parent>(as_parent());
    goal.parents.push_back(parent);
    if (goal.parents.size() <= kParentsOfGoal) return;
    // The oldest of the source that has the most, so that one source cannot crowd out the others.
    goal.parents.erase(std::ranges::max_element(goal.parents, {}, [&](const auto& one) {
      return std::ranges::count(goal.parents, one->source, &Parent::source);
    }));
  };
  for (const uint32_t block : sighting.blocks) meet(kind_of(block), block);
  if (sighting.difference) meet(difference, *sighting.difference);
  Account& route = routes_[route_of(sighting.configuration)];
  ++route.kernels;
  route.worth += worth;
  ++recent_kernels_;
  recent_hits_ += sighting.blocks.size();
  return worth;
}

std::shared_ptr<const Aim::Parent> Aim::choose(Random& random) {
  // Each candidate runs a race in which its time is exponential, and the weights are the rates.
  const auto time_of = [&](double weight) {
    return -std::log(static_cast<double>(random.below(1 << 30) + 1) / (1 << 30)) / weight;
  };
  std::pair<double, Goal*> chosen{HUGE_VAL, nullptr};
  for (size_t kind = 0; kind < kKinds; ++kind) {
    std::pair<double, Goal*> best{HUGE_VAL, nullptr};
    for (auto& [key, goal] : goals_.at(kind)) {
      const double uses = (goal.hits + kHitsPerTurn * goal.turns) * (goal.is_retired ? kWeightOfRetired : 1);
      const double weight = kind == other_block ? 1 + nearness_of(key) : 1;
      if (!goal.parents.empty()) best = std::min(best, {time_of(weight / uses), &goal});
    }
    if (best.second != nullptr) chosen = std::min(chosen, {time_of(kKindWeights.at(kind)), best.second});
  }
  if (chosen.second == nullptr) return nullptr;
  ++chosen.second->turns;
  std::pair<double, std::shared_ptr<const Parent>> parent{HUGE_VAL, nullptr};
  for (const auto& one : chosen.second->parents)
    parent = std::min(parent, {time_of(std::pow(1 + seconds_[one->source], -2)), one});
  return parent.second;
}

double Aim::share_to_test(const Configuration& configuration) const {
  const auto own = routes_.find(route_of(configuration));
  if (own == routes_.end() || own->second.kernels < kTrialKernels) return 1;
  // Rare blocks are met by chance, so a route is held only to a part of the best one's rate.
  double bar = 0;
  for (const Account& route : routes_ | std::views::values)
    bar = std::max(bar, 0.1 * route.worth / (route.kernels + kTrialKernels));
  return bar == 0 ? 1 : std::clamp(own->second.worth / own->second.kernels / bar, kLeastShare, 1.0);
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
