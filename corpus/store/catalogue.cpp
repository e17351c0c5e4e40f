#include "corpus/store/catalogue.hpp"

#include "support/text.hpp"

namespace convfuzz {
namespace {

// The overlap of blame from which on two failures are one bug: with one symptom, and with two.
constexpr double kAlike = 0.25, kNearlyEqual = 0.5;

using Families = std::vector<Family>;

/// The families with each one left out. A bug in one operation often shows only when another feeds it or uses it, and
/// which other one the minimizer keeps is chance. An operation that stands out among everyday ones is not that.
std::vector<Families> parts_of(const Cause& cause) {
  std::vector<Families> parts;
  const size_t unusual = cause.unusual().size();
  for (size_t i = 0; cause.families.size() > 1 && i < cause.families.size(); ++i) {
    if (unusual == 1 && !cause.families[i].everyday) continue;
    Families& part = parts.emplace_back(cause.families);
    part.erase(part.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return parts;
}

/// Whether sharing these means anything.
bool is_distinctive(const Families& part) { return part.size() > 1 && !std::ranges::all_of(part, &Family::everyday); }

/// A bug of `opt` is one bug on all targets, for which no architecture stands.
std::vector<std::optional<Arch>> back_ends_of(const Cause& cause) {
  return cause.setting.optimized ? std::vector<std::optional<Arch>>{cause.arch, std::nullopt}
                                 : std::vector<std::optional<Arch>>{cause.arch};
}

template <class Map>
std::optional<std::string> look_up(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<Catalogue::Gap> Catalogue::gaps_of(const Cause& cause) {
  constexpr std::string_view of_any_operation[] = {"load", "store", "ConstantFP"};
  const std::string_view node = cause.signature.unselected();
  const Setting& setting = cause.setting;
  const bool is_rare_type = setting.element >= Setting::Element::half;
  const auto gap = [&](const Families& families) {
    return Gap{cause.arch, families, setting.element, setting.scalable_types, setting.without_baseline};
  };
  if (node.empty() || (!is_rare_type && cause.unusual().empty())) return {};
  if (is_rare_type && has(of_any_operation, node)) return {gap({}), gap(cause.families)};
  return {gap(cause.families)};
}

void Catalogue::add(Arch arch, const Signature& signature, const std::string& id) {
  messages_.emplace(std::pair(arch, signature), id);
}

void Catalogue::add(const Cause& cause, const std::string& id) {
  blames_.emplace(id, std::pair(cause.signature, cause.blame));
  if (!cause.convention.empty()) conventions_.emplace(std::pair(cause.arch, cause.convention), id);
  if (!cause.known.empty()) shipped_.emplace(std::pair(cause.arch, cause.known), id);
  for (const std::optional<Arch> arch : back_ends_of(cause)) {
    for (const uint32_t block : cause.blame.blocks)
      blamed_.emplace(std::tuple(arch, cause.signature.is_wrong(), block), id);
  }
  for (const Gap& gap : gaps_of(cause)) gaps_.emplace(gap, id);
  std::set<Signature> messages = cause.aliases;
  if (cause.signature.is_telling()) messages.insert(cause.signature);
  for (const Signature& message : messages) {
    add(cause.arch, message, id);
    wholes_.emplace(Key{cause.arch, message, cause.unusual(), std::nullopt}, id);
  }
  if (cause.signature.is_telling()) return;
  wholes_.emplace(Key{cause.arch, cause.signature, cause.families, cause.setting}, id);
  for (const Families& part : parts_of(cause))
    parts_.emplace(Key{cause.arch, cause.signature, part, cause.setting}, id);
}

std::optional<std::string> Catalogue::find(Arch arch, const Signature& signature) const {
  return look_up(messages_, {arch, signature});
}

std::optional<std::string> Catalogue::find_similar(const Cause& cause) const {
  const auto key = [&](const Families& families) { return Key{cause.arch, cause.signature, families, cause.setting}; };
  for (const Index* index : {&wholes_, &parts_}) {
    if (auto id = look_up(*index, key(cause.families))) return id;
  }
  for (const Families& part : parts_of(cause)) {
    if (auto id = look_up(wholes_, key(part))) return id;
    if (auto id = is_distinctive(part) ? look_up(parts_, key(part)) : std::nullopt) return id;
  }
  return std::nullopt;
}

std::optional<std::string> Catalogue::find_by_blame(const Cause& cause) const {
  std::map<std::string, double> overlaps;
  for (const std::optional<Arch> arch : back_ends_of(cause)) {
    for (const uint32_t block : cause.blame.blocks) {
      const auto [first, last] = blamed_.equal_range({arch, cause.signature.is_wrong(), block});
      for (auto other = first; other != last; ++other) overlaps.emplace(other->second, 0);
    }
  }
  for (auto& [id, overlap] : overlaps) {
    const auto& [signature, blame] = blames_.at(id);
    overlap = cause.blame.overlap(blame).value_or(0) / (signature == cause.signature ? kAlike : kNearlyEqual);
  }
  const auto best = std::ranges::max_element(overlaps, {}, [](const auto& entry) { return entry.second; });
  return best != overlaps.end() && best->second >= 1 ? std::optional(best->first) : std::nullopt;
}

std::optional<std::string> Catalogue::find(const Cause& cause) const {
  if (auto id = look_up(conventions_, {cause.arch, cause.convention})) return id;
  if (auto id = find_by_blame(cause)) return id;
  if (auto id = look_up(shipped_, {cause.arch, cause.known})) return id;
  for (const Gap& gap : gaps_of(cause)) {
    if (auto id = look_up(gaps_, gap)) return id;
  }
  auto id = find_by_operations(cause);
  // A message on an unusual operation says more than a ranking does.
  const bool is_sure = cause.signature.is_telling() && !cause.unusual().empty();
  return id && !is_sure && cause.blame.overlap(blames_.at(*id).second) == 0.0 ? std::nullopt : id;
}

std::optional<std::string> Catalogue::find_by_operations(const Cause& cause) const {
  const bool telling = cause.signature.is_telling();
  auto id =
      telling ? look_up(wholes_, {cause.arch, cause.signature, cause.unusual(), std::nullopt}) : find_similar(cause);
  if (id || cause.instructions < (cause.setting.optimized && !telling ? kBloatedForOpt : kBloated)) return id;
  // What has resisted shrinking is taken for the first bug whose operations are all among its many.
  for (auto known = wholes_.lower_bound({cause.arch, cause.signature, {}, std::nullopt}); known != wholes_.end();
       ++known) {
    const auto& [arch, signature, families, setting] = known->first;
    if (arch != cause.arch || signature != cause.signature) break;
    if (setting && setting->optimized != cause.setting.optimized) continue;
    if ((telling || !families.empty()) && std::ranges::includes(cause.families, families)) return known->second;
  }
  return std::nullopt;
}

}  // namespace convfuzz
