#include "corpus/store/archive.hpp"

namespace convfuzz {

void Archive::learn(const Finding& finding, const Cause& cause) {
  ids_.insert(finding.id);
  if (!finding.is_joined) catalogue_.add(cause, finding.id);
  const auto id = finding.is_joined ? catalogue_.find(cause) : finding.id;
  if (!id) return;
  keys_.emplace(cause.key, *id);
  patterns_.emplace(*id, cause.pattern());
  if (finding.is_joined) ++joined_[*id];
}

std::optional<std::string> Archive::find(const Cause& cause) const {
  return has_key(cause) ? keys_.at(cause.key) : catalogue_.find(cause);
}

std::vector<Finding> Archive::refresh() {
  const Store store = Store::open(root_);
  std::vector<Finding> all = store.reproducers(ids_);
  for (const Finding& finding : all) learn(finding, cause_of(finding));
  return all;
}

Archive::Place Archive::place_for(const Cause& cause) const {
  const auto id = find(cause);
  if (!id) return Place::new_finding;
  return has_room(*id) && !patterns_.contains({*id, cause.pattern()}) ? Place::joined : Place::none;
}

Archive::Place Archive::file(Finding& finding, const Cause& cause, const Files& files) {
  const Place place = place_for(cause);
  if (place == Place::none) return place;
  const Store store = Store::create(root_);
  finding.is_joined = place == Place::joined;
  finding.joined_to = find(cause).value_or("");
  // Another bug of an earlier release may have the id.
  finding.id = finding.first_id = finding.is_joined || ids_.contains(cause.id()) ? cause.key : cause.id();
  if (!store.add(finding, files)) store.update(finding, files);
  finding.folder = store.folder(finding);
  learn(finding, cause);
  return place;
}

}  // namespace convfuzz
