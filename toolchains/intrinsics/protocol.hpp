#pragma once
#include <cstdint>

// How convfuzz talks to a prober, in whole messages on its descriptor 0. The prober first sends the address of its
// code, as 8 bytes. It answers each request with `reply_size` bytes, or with one byte where that is 0.
namespace convfuzz::probing {

constexpr uint32_t kCodeSize = 8 << 20;
/// Of what follows a request, and of a reply.
constexpr uint32_t kLargestPayload = 1 << 15;

struct Request {
  enum Kind : uint32_t {
    load,  ///< What follows is code, to be put at `offset`.
    call,  ///< What follows is the operands of the probe at `offset`.
  };
  Kind kind;
  uint32_t offset;
  uint32_t reply_size;
};

}  // namespace convfuzz::probing
