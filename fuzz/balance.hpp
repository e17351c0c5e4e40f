#pragma once
#include <algorithm>
#include <cmath>

namespace convfuzz {

/// Divides a campaign between fresh cases and mutants, by the new blocks that each kind has lately reached. Fresh
/// cases reach far more in the first minutes, since mutants stay near their parents.
class Balance {
 public:
  void note(bool fresh, size_t new_blocks) {
    constexpr double memory = 0.999;
    for (Yield* yield : {&fresh_, &mutants_}) *yield = {yield->gain * memory, yield->cases * memory};
    Yield& yield = fresh ? fresh_ : mutants_;
    // The root keeps one lucky case from deciding the next thousand.
    yield = {yield.gain + std::sqrt(static_cast<double>(new_blocks)), yield.cases + 1};
  }

  /// Neither kind is ever dropped, or its yield could not be known.
  int fresh_percent() const {
    const double ratio = mutants_.rate() / fresh_.rate();
    return std::clamp(static_cast<int>(100 / (1 + std::pow(ratio, 4))), 25, 90);
  }

 private:
  struct Yield {
    double gain = 0;
    double cases = 0;
    double rate() const { return gain / (cases + 1) + 0.001; }
  };

  Yield fresh_;
  Yield mutants_;
};

}  // namespace convfuzz
