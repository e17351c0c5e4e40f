#pragma once
#include <span>

#include "corpus/store/store.hpp"

namespace convfuzz {

/// Adds the stores to `out`. The result does not depend on their order, and merging one again changes nothing. Of
/// the reproducers with one id and one key it keeps the smallest. It keeps every other, and groups them all afresh.
void merge(std::span<const Store> stores, const Store& out);

/// The shards of a split campaign for which there is no run, as "2/4".
std::vector<std::string> missing_shards(std::span<const Run> runs);

/// A store as people see it.
struct Overview {
  /// By harm. Each with the versions that only its joined reproducers were tried on. It is fixed when they all are.
  std::vector<Finding> findings;
  std::map<std::string, std::vector<std::string>> joined;  ///< The ids of those, by the finding's.

  explicit Overview(const Store& store);
  /// The sum of the runs. The hits of a joined reproducer count for its finding.
  Tally total(std::span<const Run> runs) const;
};

}  // namespace convfuzz
