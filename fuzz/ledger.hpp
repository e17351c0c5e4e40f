#pragma once
#include <mutex>
#include <numeric>

#include "corpus/store/run.hpp"
#include "support/interrupt.hpp"

namespace convfuzz {

/// An engine's tally. The engine adds to it while another thread reports it to the campaign.
class Ledger {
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
  int64_t counted(int64_t Tally::*counter) const { return tally_.*counter; }
  double spent(Tally::Phase phase) const { return tally_.time.at(phase); }
  double elapsed() const { return std::accumulate(tally_.time.begin(), tally_.time.end(), 0.0); }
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
