#pragma once
#include <functional>

#include "corpus/store/store.hpp"
#include "fuzz/plan.hpp"

namespace convfuzz {

/// How a campaign stands.
struct Standing {
  Run run;
  std::vector<Finding> new_findings;  ///< In the order in which they appeared.
  size_t corpus = 0;
  size_t pending = 0;
  std::vector<uint32_t> reached;  ///< The blocks of the focus that have run. It is filled in at the end.
};

/// Runs one engine for each job, until the plan's end or a signal, and calls `on_progress` a few times a second.
/// Throws MachineError when the engines cannot go on.
Standing run_campaign(const Plan& plan, const std::function<void(const Standing&)>& on_progress);

}  // namespace convfuzz
