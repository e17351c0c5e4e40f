#include "fuzz/steering.hpp"

#include <fmt/ranges.h>

#include "generator/cases/generator.hpp"
#include "targets/features.hpp"

namespace convfuzz {

std::vector<std::string> with_configuration(std::vector<std::string> traits, const Configuration& configuration) {
  const auto enabled = enabled_features(configuration);
  const auto baseline = enabled_features({.triple = configuration.triple});
  for (const std::string_view feature : enabled) {
    if (!baseline.contains(feature)) traits.push_back(fmt::format("+{}", feature));
  }
  for (const std::string_view feature : baseline) {
    if (!enabled.contains(feature)) traits.push_back(fmt::format("-{}", feature));
  }
  if (configuration.level == 0) traits.emplace_back("O0");
  if (!configuration.opt.empty()) traits.emplace_back("opt");
  traits.emplace_back(name(configuration.arch()));
  std::ranges::sort(traits);
  return traits;
}

std::vector<std::string> traits_of(const Kernel& kernel) {
  return with_configuration(kernel.source ? traits(*kernel.source) : std::vector<std::string>(), kernel.configuration);
}

void Steering::add_combination(const std::vector<std::string>& traits) {
  std::pair combination(fmt::format("{}", fmt::join(traits, " ")), traits);
  if (std::ranges::count(combinations_, combination) == 0) combinations_.push_back(std::move(combination));
}

std::vector<std::string> Steering::accounts(const std::vector<std::string>& traits, const std::string& context) const {
  std::vector<std::string> names;
  names.reserve(traits.size());
  for (const std::string& trait : traits) names.push_back(context + trait);
  for (const auto& [name, parts] : combinations_) {
    if (std::ranges::includes(traits, parts)) names.push_back(context + name);
  }
  return names;
}

bool Steering::admits(const std::vector<std::string>& accounts, Random& random) const {
  // About what one good case costs. A few always pass, since an old bug's neighbourhood can hold a new one.
  constexpr double tolerated = 0.004;
  constexpr double benefit_of_doubt = 30;
  constexpr int least_percent = 5;
  double worst = tolerated;
  for (const std::string& name : accounts) {
    const auto account = accounts_.find(name);
    if (account != accounts_.end())
      worst = std::max(worst, account->second.waste / (account->second.cases + benefit_of_doubt));
  }
  return random.percent(std::max(static_cast<int>(100 * std::pow(tolerated / worst, 2)), least_percent));
}

void Steering::charge(const std::vector<std::string>& accounts, double wasted_seconds) {
  // Old evidence fades, so that a trait is not shunned for ever because of the company that it once kept.
  constexpr double memory = 0.998;
  for (const std::string& name : accounts) {
    Account& account = accounts_[name];
    account = {account.cases * memory + 1, account.waste * memory + wasted_seconds};
  }
}

}  // namespace convfuzz
