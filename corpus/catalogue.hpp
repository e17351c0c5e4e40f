#pragma once
#include <unordered_map>

#include "corpus/finding.hpp"

namespace convfuzz {

/// Says which known finding, if any, a cause belongs to, in time that does not grow with their number.
class Catalogue {
 public:
  void add(const Cause& cause, const std::string& id);
  std::optional<std::string> find(const Cause& cause) const;

 private:
  using Index = std::unordered_map<std::string, std::string>;

  /// A cause with one operation more, one fewer or one other, in that setting.
  std::optional<std::string> find_similar(const Cause& cause, const std::string& setting) const;

  Index exact_;
  Index patterns_;
  Index wholes_;
  Index parts_;
};

}  // namespace convfuzz
