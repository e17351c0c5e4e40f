#pragma once
#include <list>

#include "triage/queue/incident.hpp"

namespace convfuzz {

/// What shrunk failures had in them, by which the next failures are recognized without being shrunk. It is a guess.
class Triggers {
 public:
  struct Trigger {
    Traits traits;
    std::string finding;  ///< Empty while its failure waits to be investigated.
    int64_t repeats = 0;
    int64_t uncounted = 0;  ///< The repeats that no finding has been credited with yet.
  };

  /// The most specific one whose traits are all among these, or null.
  Trigger* match(const Appearance& appearance, const Traits& traits) {
    Trigger* best = nullptr;
    for (Trigger& trigger : all_[appearance]) {
      if (traits.includes(trigger.traits) &&
          (best == nullptr || trigger.traits.exact.size() > best->traits.exact.size()))
        best = &trigger;
    }
    return best;
  }

  /// The one with just these traits, which is made if need be.
  Trigger& at(const Appearance& appearance, const Traits& traits) {
    Trigger* known = match(appearance, traits);
    return known != nullptr && known->traits == traits ? *known : all_[appearance].emplace_back(Trigger{traits});
  }

  /// Takes back a guess that has not led to a finding.
  void withdraw(const Appearance& appearance, const Traits& traits) {
    all_[appearance].remove_if(
        [&](const Trigger& trigger) { return trigger.finding.empty() && trigger.traits == traits; });
  }

 private:
  std::map<Appearance, std::list<Trigger>> all_;
};

}  // namespace convfuzz
