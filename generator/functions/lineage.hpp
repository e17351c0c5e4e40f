#pragma once
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/policy.hpp"

namespace convfuzz::functions {

/// The choices from which a kernel is written. With a few of them changed it becomes a relative that no edit of its IR
/// would give: the same loop over another type, or another step in all lanes at once.
///
/// Each kind of choice has a stream of its own, so that a change which takes more or fewer choices moves few others.
class Lineage : public Draws {
 public:
  Lineage(Policy policy, uint64_t seed) : policy_(policy), seed_(seed) {}

  /// That of a parent's text, if it has one and may still be changed.
  static std::optional<Lineage> in(std::string_view text);
  /// A line of IR.
  std::string as_comment() const;
  /// It starts from the first choice again.
  Lineage changed(uint64_t change) const;

  const Policy& policy() const { return policy_; }
  uint64_t next(uint64_t kind) override;

 private:
  Policy policy_;
  uint64_t seed_;
  std::vector<uint64_t> changes_;  ///< Each says which choices it replaces, and with what.
  std::array<uint16_t, 1024> made_{};
};

}  // namespace convfuzz::functions
