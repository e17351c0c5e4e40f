// Keeps compiled probes of intrinsics, and calls them on request, natively or under qemu-user. An instruction that the
// CPU lacks ends it.
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstring>

#include "toolchains/intrinsics/protocol.hpp"

namespace {

using convfuzz::probing::kCodeSize;
using convfuzz::probing::kLargestPayload;
using convfuzz::probing::Request;

// In the program's own data, which the small code model reaches, on pages of any size.
alignas(1 << 16) char code[kCodeSize];
char message[sizeof(Request) + kLargestPayload];
alignas(256) char operands[kLargestPayload];
alignas(256) char results[kLargestPayload];

}  // namespace

int main() {
  const auto address = reinterpret_cast<uint64_t>(code);
  if (mprotect(code, kCodeSize, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return 125;
  if (send(0, &address, sizeof address, MSG_NOSIGNAL) < 0) return 0;
  for (ssize_t got = 0; (got = recv(0, message, sizeof message, 0)) >= static_cast<ssize_t>(sizeof(Request));) {
    Request request{};
    std::memcpy(&request, message, sizeof request);
    const size_t size = got - sizeof request;
    char* place = code + request.offset;
    std::memcpy(request.kind == Request::load ? place : operands, message + sizeof request, size);
    if (request.kind == Request::load) {
      __builtin___clear_cache(place, place + size);
    } else {
      reinterpret_cast<void (*)(char*, char*)>(place)(operands, results);
    }
    if (send(0, results, request.reply_size > 0 ? request.reply_size : 1, MSG_NOSIGNAL) < 0) break;
  }
  return 0;
}
