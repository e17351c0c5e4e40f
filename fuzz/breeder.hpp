#pragma once
#include "fuzz/balance.hpp"
#include "fuzz/forecast.hpp"
#include "fuzz/plan.hpp"
#include "fuzz/tester.hpp"
#include "generator/generator.hpp"

namespace convfuzz {

/// Makes a campaign's new cases, and learns from their tests which to make next. They come in short series that share a
/// parent or a configuration, so that a worker builds a target's tables once for several.
class Breeder {
 public:
  explicit Breeder(const Plan& plan) : plan_(plan), random_(plan.seed) {}

  /// A fresh case, or a relative of the encoded cases that libFuzzer offers. Either may be missing.
  Case next(std::string_view parent, std::string_view partner);
  /// Takes in the test of the case that was made last.
  void learn(const Case& subject, const Tester::Result& result);

 private:
  void begin_series(std::string_view parent);

  const Plan& plan_;
  Random random_;
  Balance balance_;
  Forecast forecast_;
  int left_in_series_ = 0;
  Scope scope_;
  std::optional<Case> parent_;  ///< None in a series of fresh cases.
};

}  // namespace convfuzz
