#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace convfuzz::worker {

/// Where this process has the code of a toolchain's images. The addresses are those of the list of blocks.
class LoadedCode {
 public:
  /// Makes the code writable of each image that is loaded. `images` is as CoverageFiles has it.
  void unlock(std::string_view images);
  bool is_empty() const { return segments_.empty(); }
  /// Null for an address of an image that is not loaded.
  char* place_of(uint32_t address) const;
  std::optional<uint32_t> address_of(const void* place) const;

 private:
  struct Segment {
    uint32_t address;
    char* start;
    size_t size;
  };
  std::vector<Segment> segments_;
};

/// For the rest of this process. `which` is as the protocol's kDisabled.
void disable_function(std::string_view which);

}  // namespace convfuzz::worker
