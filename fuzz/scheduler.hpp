#pragma once
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace convfuzz {

/// Shares a job's time between its sources, by what each has lately found in its time.
class Scheduler {
 public:
  /// Every source has a floor, or its yield could never be known. Together the floors take this much.
  static constexpr double kFloors = 0.3;

  /// `floor` is the least share that it gets. The floors of all must not pass 1.
  void add_source(double expected_yield, double floor) { sources_.push_back({expected_yield, floor}); }

  void note_time(size_t source, double seconds) {
    for (Account& account : sources_) {
      account.seconds *= std::exp(-seconds / kMemory);
      account.yield *= std::exp(-seconds / kMemory);
    }
    sources_.at(source).seconds += seconds;
  }
  void note_yield(size_t source, double worth) { sources_.at(source).yield += worth; }

  /// Overrules its yield and its floor, or with nothing, no longer does.
  void fix_share(size_t source, std::optional<double> share) { sources_.at(source).fixed = share; }

  double share(size_t source) const {
    if (const std::optional<double> fixed = sources_.at(source).fixed) return *fixed;
    double rates = 0, free = 1, rest = 1;
    for (const Account& account : sources_) {
      rates += account.fixed ? 0 : account.rate();
      free -= account.fixed ? 0 : account.floor;
      rest -= account.fixed.value_or(0);
    }
    return rest * (sources_.at(source).floor + free * sources_.at(source).rate() / rates);
  }

  /// The source that is furthest behind its share.
  size_t next() const {
    size_t best = 0;
    for (size_t source = 1; source < sources_.size(); ++source) {
      if (share(best) == 0 || sources_[source].seconds * share(best) < sources_[best].seconds * share(source))
        best = source;
    }
    return best;
  }

 private:
  static constexpr double kMemory = 900;  ///< The seconds after which time and yield count for about a third.

  struct Account {
    double expected_yield;
    double floor;
    double seconds = 0;
    double yield = 0;
    std::optional<double> fixed;

    /// As if it had already had a minute, and had found in it what is expected of it.
    double rate() const { return (yield + 3 * expected_yield) / (seconds + 60); }
  };

  std::vector<Account> sources_;
};

}  // namespace convfuzz
