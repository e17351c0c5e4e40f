#include "corpus/catalogue.hpp"

#include "support/text.hpp"

namespace convfuzz {
namespace {

/// The cause with each one operation left out. A bug in one operation often shows only when another feeds it or uses
/// it, and which other one the minimizer keeps is chance. An operation that stands out among everyday ones is not that.
std::vector<Cause> parts_of(const Cause& cause) {
  std::vector<Cause> parts;
  const auto standing_out = std::ranges::count_if(cause.operations, std::not_fn(Cause::is_everyday));
  for (size_t i = 0; cause.operations.size() > 1 && i < cause.operations.size(); ++i) {
    if (standing_out == 1 && !Cause::is_everyday(cause.operations[i])) continue;
    std::vector<std::string>& operations =
        parts.emplace_back(Cause{cause.arch, cause.signature, cause.operations}).operations;
    operations.erase(operations.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return parts;
}

/// Whether sharing these operations means anything.
bool is_distinctive(const Cause& part) {
  return part.operations.size() > 1 && !std::ranges::all_of(part.operations, Cause::is_everyday);
}

/// A crash may be one more symptom of known wrong code, but wrong code must never hide behind a crash.
std::string pattern_key(const std::string& pattern, bool wrong) { return (wrong ? "wrong\n" : "\n") + pattern; }

}  // namespace

void Catalogue::add(const Cause& cause, const std::string& id) {
  exact_.emplace(cause.id(), id);
  for (const std::string& alias : cause.aliases) exact_.emplace(Cause{cause.arch, alias}.id(), id);
  for (const std::string& pattern : cause.patterns) patterns_.emplace(pattern_key(pattern, cause.is_wrong()), id);
  for (const std::string& pattern : cause.other_patterns) patterns_.emplace(pattern_key(pattern, cause.is_wrong()), id);
  const std::string setting = "\n" + cause.setting;
  wholes_.emplace(cause.id() + setting, id);
  for (const Cause& part : parts_of(cause)) parts_.emplace(part.id() + setting, id);
}

std::optional<std::string> Catalogue::find_similar(const Cause& cause, const std::string& setting) const {
  if (const auto larger = parts_.find(cause.id() + setting); larger != parts_.end()) return larger->second;
  for (const Cause& part : parts_of(cause)) {
    const std::string key = part.id() + setting;
    if (wholes_.contains(key)) return wholes_.at(key);
    if (parts_.contains(key) && is_distinctive(part)) return parts_.at(key);
  }
  return std::nullopt;
}

std::optional<std::string> Catalogue::find(const Cause& cause) const {
  if (const auto same = exact_.find(cause.id()); same != exact_.end()) return same->second;
  for (const std::string& pattern : cause.patterns) {
    for (const bool wrong : {cause.is_wrong(), true}) {
      if (const auto same = patterns_.find(pattern_key(pattern, wrong)); same != patterns_.end()) return same->second;
    }
  }
  const auto similar = find_similar(cause, "\n" + cause.setting);
  // A finding that records no setting matches any.
  return similar ? similar : find_similar(cause, "\n");
}

}  // namespace convfuzz
