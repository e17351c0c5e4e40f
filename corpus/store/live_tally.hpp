#pragma once
#include <mutex>

#include "corpus/store/run.hpp"
#include "support/interrupt.hpp"

namespace convfuzz {

/// The tally of a running job, with a stopwatch. The job adds to it while another thread reports it to the campaign.
class LiveTally {
 public:
  template <class Change>
  void change(Change change) {
    const std::scoped_lock lock(mutex_);
    change(tally_);
  }
  void count(int64_t Tally::*counter) {
    change([&](Tally& tally) { ++(tally.*counter); });
  }
  /// Charges the time since the last call to a phase, and gives it.
  double spent_on(Tally::Phase phase) {
    const double before = std::exchange(last_, now());
    change([&](Tally& tally) { tally.time.at(phase) += last_ - before; });
    return last_ - before;
  }
  /// Only for the thread that counts.
  int64_t counted(int64_t Tally::*counter) const { return tally_.*counter; }
  Tally snapshot() {
    const std::scoped_lock lock(mutex_);
    return tally_;
  }

 private:
  std::mutex mutex_;
  Tally tally_;
  double last_ = now();
};

}  // namespace convfuzz
