#include "generator/functions/lineage.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <sstream>

namespace convfuzz::functions {
namespace {

constexpr std::string_view kMark = "; drawn from ";
constexpr size_t kMostChanges = 16;
// A change replaces one choice in so many.
constexpr std::array<uint64_t, 3> kSpacings{20, 50, 120};

}  // namespace

std::optional<Lineage> Lineage::in(std::string_view text) {
  const size_t at = text.find(kMark);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + kMark.size());
  std::istringstream numbers(std::string(text.substr(0, text.find('\n'))));
  Lineage lineage({}, 0);
  numbers >> lineage.policy_.variation >> lineage.policy_.is_ordinary >> lineage.seed_;
  lineage.changes_.assign(std::istream_iterator<uint64_t>(numbers), {});
  return lineage.changes_.size() < kMostChanges ? std::optional(lineage) : std::nullopt;
}

std::string Lineage::as_comment() const {
  return fmt::format("{}{} {:d} {} {}\n", kMark, policy_.variation, policy_.is_ordinary, seed_,
                     fmt::join(changes_, " "));
}

Lineage Lineage::changed(uint64_t change) const {
  Lineage child(policy_, seed_);
  child.changes_ = changes_;
  child.changes_.push_back(change);
  return child;
}

uint64_t Lineage::next(uint64_t kind) {
  const uint64_t stream = Random(kind).next() % made_.size(), choice = Random(stream << 16 | made_.at(stream)++).next();
  for (const uint64_t change : changes_ | std::views::reverse) {
    Random lot(change ^ choice);
    if (lot.below(kSpacings.at(change % kSpacings.size())) == 0) return lot.next();
  }
  return Random(seed_ ^ choice).next();
}

}  // namespace convfuzz::functions
