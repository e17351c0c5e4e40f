#pragma once
#include <vector>

#include "generator/case.hpp"

namespace convfuzz {

/// Learns from each test what cases of its kind give and cost. Drawing a case takes a hundredth of the time that
/// compiling it does, so a campaign draws several and compiles the one with the most promise.
class Forecast {
 public:
  /// Grows with the chance of something new, and falls with the time. Only differences mean anything.
  double promise(const Case& subject) const;
  /// `gain` is from 0, for a case that showed nothing new, to 1.
  void learn(const Case& subject, double gain, double seconds);

 private:
  /// Two linear models over the same hashed properties of a case.
  struct Weights {
    double log_odds = 0;
    double log_seconds = 0;
  };
  Weights predict(const std::vector<size_t>& slots) const;

  static constexpr size_t kSlots = 1 << 16;
  Weights base_{0, -5};
  std::vector<Weights> weights_ = std::vector<Weights>(kSlots);
};

}  // namespace convfuzz
