#pragma once
#include <unordered_map>

#include "generator/traits.hpp"

namespace convfuzz {

/// Learns which traits lead only to known bugs and to long compiles on one toolchain and architecture, so that fewer
/// kernels with them are tested.
class Steering {
 public:
  /// A kernel may on average waste the `tolerated` seconds: about what testing it costs.
  explicit Steering(double tolerated) : tolerated_(tolerated) {}

  /// In seconds, by the worst of the traits.
  double expected_waste(const Traits& traits) const;
  /// From 0.05 to 1: the share of such kernels to test. A few always are, since a new bug can lie beside an old one.
  double share_to_test(const Traits& traits) const;
  void note_tested(const Traits& traits);
  /// Holds each of the traits to account for the seconds.
  void note_waste(const Traits& traits, double seconds);
  /// The same for the traits of a known failure. From now on, having all of them is a trait too.
  void note_repeat(const Traits& trigger, double seconds);

 private:
  struct Account {
    double kernels = 0;
    double waste = 0;
  };

  double tolerated_;
  std::unordered_map<uint32_t, Account> accounts_;
  std::vector<std::pair<Traits, Account>> triggers_;
};

}  // namespace convfuzz
