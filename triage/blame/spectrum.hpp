#pragma once
#include <unordered_map>

#include "triage/blame/failure.hpp"
#include "triage/blame/ranking.hpp"
#include "triage/blame/step.hpp"

namespace convfuzz {

/// By then a small compile that never ends has been round its loop, even with breakpoints.
constexpr double kTracingSecondsOfHang = 0.3;

/// Which of the blocks that a failure runs its variants run too.
class Spectrum {
 public:
  Spectrum(const Failure& failure, Tracer& tracer);

  const Trace& own() const { return own_; }
  size_t count(bool fails) const { return fails ? failing_ : passing_; }
  void add(const Kernel& variant, bool fails) { count_in(trace(variant, fails, ""), fails); }
  /// Adds the kernel itself, as compiled up to that step and up to the one before.
  void add(const FirstBadStep& step);
  std::vector<BlockRecord> records() const;

 private:
  /// Has no blocks for a variant that has been traced before, or that does not do what it did untraced.
  Trace trace(const Kernel& variant, bool fails, const std::string& option);
  void count_in(const Trace& other, bool fails);

  const Failure& failure_;
  Tracer& tracer_;
  Trace own_;
  std::vector<BlockRecord> records_;
  std::unordered_map<uint32_t, size_t> places_;
  std::set<std::string> traced_;
  size_t failing_ = 1;
  size_t passing_ = 0;
};

}  // namespace convfuzz
