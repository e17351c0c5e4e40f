#pragma once
#include <array>
#include <vector>

#include "generator/case.hpp"

namespace convfuzz {

/// Learns from each test what cases of its kind give and cost. Drawing a case is far quicker than compiling it, so a
/// campaign draws several and compiles the one with the most promise.
class Forecast {
 public:
  struct Lesson {
    double new_code = 0;      ///< From 0 to 1.
    double rare_failure = 0;  ///< From 0 to 1. Where one bug is, there are mostly more.
    double seconds = 0;
  };

  /// Only differences mean anything.
  double promise(const Case& subject) const;
  void learn(const Case& subject, const Lesson& lesson);

 private:
  /// The log-odds of the first two parts of a lesson and the log of the third, as sums over a case's hashed properties.
  using Weights = std::array<double, 3>;
  Weights predict(const std::vector<size_t>& slots) const;

  static constexpr size_t kSlots = 1 << 16;
  Weights base_{0, -4.5, -5};
  std::vector<Weights> weights_ = std::vector<Weights>(kSlots);
};

}  // namespace convfuzz
