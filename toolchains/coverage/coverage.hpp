#pragma once
#include "toolchains/compile/toolchain.hpp"
#include "toolchains/compile/worker.hpp"
#include "toolchains/process/process.hpp"

namespace convfuzz {

/// Which blocks of one libLLVM have run, in any worker of any job. It outlives the workers.
class Coverage {
 public:
  /// Finds the library's blocks, or takes them from the cache.
  explicit Coverage(const Toolchain& toolchain);
  CoverageFiles files() const { return {blocks_.path(), seen_.path()}; }
  /// Without those that `opt` ran first.
  size_t reached() const;
  /// The address of each block in the library.
  std::vector<uint32_t> addresses() const;
  /// A byte for each block: 0, or what the protocol says of one that has run.
  const MemoryFile& seen() const { return seen_; }

 private:
  MemoryFile blocks_;
  MemoryFile seen_;
};

}  // namespace convfuzz
