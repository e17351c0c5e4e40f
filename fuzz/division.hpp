#pragma once
#include <algorithm>
#include <array>

namespace convfuzz {

/// Divides a campaign's time between whole cases and tiles, by the findings that each has made in its time. Neither is
/// ever dropped, or its yield could not be known.
class Division {
 public:
  enum Kind { cases, tiles };

  /// A campaign that ends after a number of cases gives them most of its time.
  explicit Division(bool counts_cases = false) : counts_cases_(counts_cases) {}

  /// `seconds` leaves out waiting for hangs, which has a budget of its own.
  void note(Kind kind, double seconds, double findings) {
    seconds_.at(kind) += seconds;
    findings_.at(kind) += findings;
  }

  Kind next() const {
    // As if each had already had a minute, in which tiles found more.
    const double of_cases = (findings_[cases] + 3) / (seconds_[cases] + 60),
                 of_tiles = (findings_[tiles] + 12) / (seconds_[tiles] + 60);
    const double share = counts_cases_ ? 0.7 : std::clamp(of_cases / (of_cases + of_tiles), 0.2, 0.3);
    return seconds_[cases] <= share * (seconds_[cases] + seconds_[tiles]) ? cases : tiles;
  }

 private:
  bool counts_cases_;
  std::array<double, 2> seconds_{};
  std::array<double, 2> findings_{};
};

}  // namespace convfuzz
