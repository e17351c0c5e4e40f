#pragma once
#include "fuzz/plan.hpp"
#include "generator/cases/generator.hpp"

namespace convfuzz {

/// Makes a campaign's new cases. They come in short series that share a parent or a configuration, so that a worker
/// builds a target's tables once for several.
class Breeder {
 public:
  explicit Breeder(const Plan& plan) : plan_(plan), random_(plan.seed) {}

  /// A fresh case, or a relative of the encoded cases that libFuzzer offers. Either may be missing.
  Case next(std::string_view parent, std::string_view partner);

 private:
  void begin_series(std::string_view parent);

  const Plan& plan_;
  Random random_;
  int left_in_series_ = 0;
  Scope scope_;
  std::optional<Case> parent_;  ///< None in a series of fresh cases.
};

}  // namespace convfuzz
