#pragma once
#include <map>

#include "support/random.hpp"

// Memory for a call is made up as it is read: a lane by its type, and a pointer as the start of more such memory.
namespace convfuzz::ir {

/// A byte of that memory. An object's number says how it is reached from the parameters, so it is the same in each run.
struct Place {
  uint64_t object = 0;
  int64_t offset = 0;

  auto operator<=>(const Place&) const = default;
  Place operator+(int64_t bytes) const { return {object, offset + bytes}; }
  uint64_t hash() const { return Random(object * 0x2545f4914f6cdd1dU + offset).next(); }
  /// Where a pointer that is read here leads.
  Place pointee() const { return {hash()}; }
};

/// Bytes that are not drawn. A pointer whose first byte is pinned is null.
struct Pins : std::map<Place, uint8_t> {
  void set(Place place, uint64_t value, size_t bytes) {
    for (size_t byte = 0; byte < bytes; ++byte)
      (*this)[place + static_cast<int64_t>(byte)] = value >> (8 * byte) & 0xff;
  }
  uint64_t get(Place place, size_t bytes, uint64_t otherwise) const {
    uint64_t value = 0;
    for (size_t byte = bytes; byte-- > 0;) {
      const auto pin = find(place + static_cast<int64_t>(byte));
      if (pin == end()) return otherwise;
      value = value << 8 | pin->second;
    }
    return value;
  }
  void add(const Pins& newer) {
    for (const auto& [place, byte] : newer) (*this)[place] = byte;
  }
};

}  // namespace convfuzz::ir
