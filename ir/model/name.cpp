#include "ir/model/name.hpp"

#include <mutex>

namespace convfuzz::ir {

Name::Name(std::string_view spelling) {
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  static std::mutex mutex;
  // Never destroyed, since other threads may still hold names while the process exits.
  static auto& spellings = *new std::unordered_set<std::string, Hash, std::equal_to<>>;
  if (spelling.empty()) return;
  const std::scoped_lock lock(mutex);
  const auto known = spellings.find(spelling);
  text_ = &*(known != spellings.end() ? known : spellings.emplace(spelling).first);
}

}  // namespace convfuzz::ir
