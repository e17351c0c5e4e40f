#pragma once
#include <algorithm>

#include "support/random.hpp"

namespace convfuzz {

/// One yes-or-no choice of the generator. All are in chances.hpp, and the line there tells one from another.
struct Chance {
  int percent;
  bool is_odd = false;  ///< A yes leads away from ordinary code.
  unsigned line = __builtin_LINE();
};

/// How often each choice is made. Some bugs need several rare choices at once, so a campaign draws part of its batches
/// under variations, in each of which a few choices are much more or much less likely.
struct Policy {
  uint64_t variation = 0;    ///< 0 is the standard policy.
  bool is_ordinary = false;  ///< It keeps to what kernel/ordinary.hpp calls so.
  bool stays_close = false;  ///< Mutants are aimed at a focus, and mostly keep their parent's configuration.

  int percent(Chance chance) const {
    if (is_ordinary && chance.is_odd) return 0;
    const uint64_t lot = variation == 0 ? 7 : Random(Random(variation).next() + chance.line).next() % 8;
    if (lot > 1) return chance.percent;
    // The odds change by this factor, so what is possible stays possible, and nothing becomes certain.
    constexpr int factor = 5;
    const int yes = chance.percent * (lot == 0 ? factor : 1), no = (100 - chance.percent) * (lot == 0 ? 1 : factor);
    return std::clamp(100 * yes / (yes + no), 1, 99);
  }
};

/// Random numbers under a policy. It refers to its generator, and so is passed by value.
class Dice {
 public:
  Dice(Random& random, Policy policy = {}) : random_(&random), policy_(policy) {}
  operator Random&() const { return *random_; }

  bool percent(Chance chance) const { return random_->percent(policy_.percent(chance), chance.line); }
  /// For a percentage from a table.
  bool percent(int chance) const { return random_->percent(chance); }
  bool coin(unsigned line = __builtin_LINE()) const { return random_->percent(50, line); }
  const Policy& policy() const { return policy_; }
  bool is_ordinary() const { return policy_.is_ordinary; }
  bool stays_close() const { return policy_.stays_close; }

  uint64_t next() const { return random_->next(); }
  size_t below(size_t bound) const { return random_->below(bound); }
  int between(int low, int high) const { return random_->between(low, high); }
  template <class T>
  T pick(std::initializer_list<T> choices) const {
    return random_->pick(choices);
  }
  template <class Range>
  const auto& pick(const Range& choices) const {
    return random_->pick(choices);
  }
  template <class Range, class Weight>
  const auto& weighted(const Range& choices, Weight weight) const {
    return random_->weighted(choices, weight);
  }
  template <class Range>
  void shuffle(Range& items) const {
    random_->shuffle(items);
  }

 private:
  Random* random_;
  Policy policy_;
};

}  // namespace convfuzz
