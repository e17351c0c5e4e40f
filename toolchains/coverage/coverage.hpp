#pragma once
#include <span>

#include "toolchains/compile/hit_log.hpp"
#include "toolchains/compile/toolchain.hpp"
#include "toolchains/process/process.hpp"

namespace convfuzz {

/// Which blocks of one LLVM have run, in any worker of any job. It outlives the workers.
class Coverage {
 public:
  /// Finds its blocks, or takes them from the cache. The `watched` ones, which ascend, fire again and again.
  explicit Coverage(const Toolchain& toolchain, std::span<const uint32_t> watched = {});
  CoverageFiles files() const { return {blocks_.path(), seen_.path(), images_}; }
  /// Without those that `opt` ran first.
  size_t reached() const;
  /// The address of each block, ascending.
  std::vector<uint32_t> addresses() const;
  /// Where each of these blocks is in that list.
  std::vector<uint32_t> places_of(std::span<const uint32_t> blocks) const;
  /// Those of the blocks that have run.
  std::vector<uint32_t> reached_of(std::span<const uint32_t> blocks) const;
  /// A byte for each block: 0, or what the protocol says of one that has run.
  const MemoryFile& seen() const { return seen_; }

 private:
  MemoryFile blocks_;
  MemoryFile seen_;
  std::string images_;
};

}  // namespace convfuzz
