#include "fuzz/steering.hpp"

namespace convfuzz {
namespace {

// Each trait is judged as if it had been in this many more kernels, with no waste.
constexpr double kBenefitOfDoubt = 30;
// Old evidence fades, so that a trait is not shunned for ever because of the company that it once kept.
constexpr double kFading = 0.998;

template <class Visit>
void for_each_trait(const Traits& traits, Visit visit) {
  std::ranges::for_each(traits.exact, visit);
  if (traits.operations != traits.exact) std::ranges::for_each(traits.operations, visit);
}

}  // namespace

double Steering::expected_waste(const Traits& traits) const {
  double worst = 0;
  const auto weigh = [&](const Account& account) {
    worst = std::max(worst, account.waste / (account.kernels + kBenefitOfDoubt));
  };
  for_each_trait(traits, [&](uint32_t trait) {
    if (const auto account = accounts_.find(trait); account != accounts_.end()) weigh(account->second);
  });
  for (const auto& [trigger, account] : triggers_) {
    if (traits.includes(trigger)) weigh(account);
  }
  return worst;
}

double Steering::share_to_test(const Traits& traits) const {
  const double worst = std::max(expected_waste(traits), tolerated_);
  return std::max(tolerated_ * tolerated_ / (worst * worst), 0.05);
}

void Steering::note_tested(const Traits& traits) {
  const auto count = [](Account& account) { account = {account.kernels * kFading + 1, account.waste * kFading}; };
  for_each_trait(traits, [&](uint32_t trait) { count(accounts_[trait]); });
  for (auto& [trigger, account] : triggers_) {
    if (traits.includes(trigger)) count(account);
  }
}

void Steering::note_waste(const Traits& traits, double seconds) {
  for_each_trait(traits, [&](uint32_t trait) { accounts_[trait].waste += seconds; });
}

void Steering::note_repeat(const Traits& trigger, double seconds) {
  note_waste(trigger, seconds);
  const auto known = std::ranges::find(triggers_, trigger, &std::pair<Traits, Account>::first);
  (known != triggers_.end() ? *known : triggers_.emplace_back(trigger, Account())).second.waste += seconds;
}

}  // namespace convfuzz
