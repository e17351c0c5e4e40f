#pragma once
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace convfuzz {

/// Something that stands in for a generator's own numbers.
class Draws {
 public:
  virtual ~Draws() = default;
  /// Choices of one `kind` are of the same size, or are made in the same place.
  virtual uint64_t next(uint64_t kind) = 0;
};

/// SplitMix64. The standard distributions differ between libraries, and a seed must give one case everywhere.
/// Never draw twice in one argument list: the order of evaluation differs between compilers too.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  explicit Random(Draws& draws) : draws_(&draws) {}

  uint64_t next(uint64_t kind = 0) {
    if (draws_ != nullptr) return draws_->next(kind);
    uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
  }
  size_t below(size_t bound) { return next(bound) % bound; }
  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(below(static_cast<size_t>(high - low) + 1)); }
  bool percent(int chance, uint64_t place = 0) {
    return static_cast<int>(next(~(place * 101 + chance)) % 100) < chance;
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Range>
  const auto& pick(const Range& choices) {
    return *std::next(std::begin(choices), static_cast<std::ptrdiff_t>(below(std::size(choices))));
  }
  /// Picks in proportion to `weight(choice)`, which must not be 0 for all.
  template <class Range, class Weight>
  const auto& weighted(const Range& choices, Weight weight) {
    int total = 0;
    for (const auto& choice : choices) total += weight(choice);
    int ticket = between(0, total - 1);
    auto choice = std::begin(choices);
    while ((ticket -= weight(*choice)) >= 0) ++choice;
    return *choice;
  }
  template <class Range>
  void shuffle(Range& items) {
    for (size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_ = 0;
  Draws* draws_ = nullptr;
};

}  // namespace convfuzz
