#pragma once
#include "toolchains/examine/thread_pool.hpp"
#include "triage/blame/failure.hpp"

// Whom a bug hits.
namespace convfuzz {

struct CpusHit {
  std::vector<std::string> failing;  ///< With no other flag than a level.
  std::vector<std::string> untried;  ///< Of which that is not known. On any other it is right, or means nothing.
};

/// Tries each CPU that the toolchain has. `input` is what the failure's kernel was shrunk from.
CpusHit find_cpus(ThreadPool& pool, const Failure& failure, const Kernel& input);

}  // namespace convfuzz
