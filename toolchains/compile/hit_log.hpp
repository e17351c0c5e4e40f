#pragma once
#include <fcntl.h>
#include <unistd.h>

#include <span>

#include "support/error.hpp"
#include "toolchains/process/process.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {

/// What a worker or a fork server needs to plant breakpoints. All are empty for no coverage.
struct CoverageFiles {
  std::string blocks;
  std::string seen;
  std::string images;  ///< A line for each: what is added to its addresses, a space, and its path.

  /// Lets these watched blocks, given by their places, fire only once more in each worker.
  void stop_watching(std::span<const uint32_t> places) const {
    if (places.empty()) return;
    const Descriptor map(open(seen.c_str(), O_WRONLY | O_CLOEXEC), "cannot open the map of blocks");
    for (const uint32_t place : places) {
      if (pwrite(map.number(), &protocol::kSeen, 1, place) != 1) throw MachineError("cannot write the map of blocks");
    }
  }
};

/// Where such processes note the breakpoints that fire.
class HitLog {
 public:
  HitLog() {
    if (ftruncate(file_.number(), sizeof(protocol::Hits)) != 0) throw MachineError("no memory for a worker");
  }
  const MemoryFile& file() const { return file_; }

  /// Those since the last call.
  std::vector<uint32_t> take() const {
    uint32_t count = 0;
    if (pread(file_.number(), &count, sizeof count, 0) <= 0 || count == 0) return {};
    std::vector<uint32_t> hits(std::min(count, protocol::Hits::kCapacity));
    const uint32_t none = 0;
    if (pread(file_.number(), hits.data(), hits.size() * sizeof count, sizeof count) < 0 ||
        pwrite(file_.number(), &none, sizeof none, 0) < 0) {
      throw MachineError("cannot read a worker's coverage");
    }
    return hits;
  }

 private:
  MemoryFile file_;
};

}  // namespace convfuzz
