#include "ir/interpreter/choices.hpp"

#include <fmt/ranges.h>

#include <array>
#include <set>

#include "ir/interpreter/value.hpp"

namespace convfuzz::ir::machine {

size_t Choices::choose(Subject subject, size_t count, size_t a, size_t b) {
  constexpr int most_runs = 64;
  const size_t place = places_.try_emplace({subject, a, b}, places_.size()).first->second;
  if (runs_ > most_runs) unsupported("more than 64 combinations of " + subjects());
  if (place == path_.size()) path_.push_back({0, count});
  return path_[place].chosen;
}

bool Choices::advance() {
  while (!path_.empty() && ++path_.back().chosen == path_.back().count) path_.pop_back();
  places_.clear();
  ++runs_;
  return !path_.empty();
}

std::string Choices::subjects() const {
  constexpr std::array names{"the order of unrelated objects in memory", "the lanes of a partial reduction",
                             "the size of what memcmp or strcmp returns", "whether a weak cmpxchg fails"};
  std::set<std::string_view> met;
  for (const auto& [key, place] : places_) met.insert(names.at(static_cast<size_t>(std::get<0>(key))));
  return fmt::format("{}", fmt::join(met, ", or "));
}

}  // namespace convfuzz::ir::machine
