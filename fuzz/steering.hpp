#pragma once
#include <unordered_map>

#include "kernel/kernel.hpp"
#include "support/random.hpp"

namespace convfuzz {

/// The traits of a kernel together with those of its configuration, sorted.
std::vector<std::string> with_configuration(std::vector<std::string> traits, const Configuration& configuration);
/// The same for a kernel. Its own traits are those of its case.
std::vector<std::string> traits_of(const Kernel& kernel);

/// Learns which traits lead only to known bugs and to long compiles, and lets fewer such cases through.
class Steering {
 public:
  /// From now on, having all of `traits` is a trait too.
  void add_combination(const std::vector<std::string>& traits);
  /// The names under which a case with these sorted traits is accounted.
  std::vector<std::string> accounts(const std::vector<std::string>& traits, const std::string& context) const;

  bool admits(const std::vector<std::string>& accounts, Random& random) const;
  void charge(const std::vector<std::string>& accounts, double wasted_seconds);

 private:
  struct Account {
    double cases = 0;
    double waste = 0;
  };
  std::vector<std::pair<std::string, std::vector<std::string>>> combinations_;
  std::unordered_map<std::string, Account> accounts_;
};

}  // namespace convfuzz
