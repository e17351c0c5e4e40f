// The `main` of a caller, and the calls that it repeats on given memory, with each object between unmapped pages.
#include <malloc.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cfenv>
#include <csetjmp>
#include <cstring>
#include <ctime>

#include "toolchains/programs/caller/serving.hpp"
#include "toolchains/programs/faults.hpp"

extern "C" void (*const entries[])(char*) asm(CONVFUZZ_ENTRIES);

namespace convfuzz::caller {
namespace {

using protocol::Message;
constexpr int kBroken = 125;

sigjmp_buf after_call;
End how_it_ended;
bool is_calling = false;
std::array<char, 1 << 18> unsent;
size_t unsent_size = 0, sent_size = 0;

void send_bytes(const void* bytes, size_t size) {
  if (pwrite(protocol::kReply, bytes, size, static_cast<off_t>(sent_size)) != static_cast<ssize_t>(size))
    _exit(kBroken);
  sent_size += size;
}

void flush() {
  send_bytes(unsent.data(), unsent_size);
  unsent_size = 0;
}

void on_signal(int number, siginfo_t* info, void* raw_context) {
  if (!is_calling) _exit(kBroken);
  const auto& context = *static_cast<ucontext_t*>(raw_context);
  if (number == SIGILL) end_call(faults::is_at_trap(context) ? End::undefined_instruction : End::lacks_instruction);
  if (number != SIGSEGV && number != SIGBUS) end_call(End::trapped);
  end_call(faults::is_out_of_stack(reinterpret_cast<uintptr_t>(info->si_addr), context) ? End::out_of_stack
                                                                                        : End::bad_access);
}

/// This runs before the module's own constructors.
__attribute__((constructor(101))) void watch_calls() {
  faults::watch();
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGABRT}) sigaction(number, &action, nullptr);
}

__attribute__((noinline)) void fill_stack(int fill) {
  std::array<char, 1 << 15> below;
  below.fill(static_cast<char>(fill));
  asm volatile("" : : "r"(below.data()) : "memory");
}

double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Noise only ever adds, so it is the least of many rounds, each long enough for the clock.
void time_entry(const Request& request) {
  constexpr double shortest_round = 100e-6, whole = 0.004;
  double least = 0;
  int calls = 1;
  for (const double begin = cpu_seconds(); least == 0 || cpu_seconds() - begin < whole;) {
    const double start = cpu_seconds();
    for (int call = 0; call < calls; ++call) entries[request.entry](at(request.frame));
    const double round = cpu_seconds() - start;
    if (round < shortest_round)
      calls *= 2;
    else if (least == 0 || round / calls < least)
      least = round / calls;
  }
  put(&least, sizeof least);
}

/// Calls `visit(extent, bytes, pages)` for each object of a request.
template <class Visit>
void for_each_object(const Request& request, const char* rest, Visit visit) {
  const uint64_t page = getpagesize();
  for (uint64_t index = 0; index < request.objects; ++index) {
    Extent extent{};
    std::memcpy(&extent, rest, sizeof extent);
    const uint64_t first = extent.address / page * page;
    visit(extent, rest + sizeof extent, Extent{first, round_up(extent.address + extent.size, page) - first});
    rest += sizeof extent + extent.size;
  }
}

End replay(const Request& request, const char* rest) {
  for_each_object(request, rest, [](Extent extent, const char* bytes, Extent pages) {
    map_at(pages.address, pages.size);
    std::memcpy(at(extent.address), bytes, extent.size);
  });
  const End end = call_entry(request, request.frame);
  for_each_object(request, rest, [&](Extent extent, const char* bytes, Extent pages) {
    if (request.kind == Request::replay && end == End::returned) {
      const Change size = std::memcmp(at(extent.address), bytes, extent.size) == 0 ? 0 : extent.size;
      put(&size, sizeof size);
      put(at(extent.address), size);
    }
    munmap(at(pages.address), pages.size);
  });
  return end;
}

End serve_request() {
  struct stat info {};
  fstat(protocol::kRequest, &info);
  void* mapped = mmap(nullptr, info.st_size, PROT_READ, MAP_SHARED | MAP_POPULATE, protocol::kRequest, 0);
  if (mapped == MAP_FAILED) _exit(kBroken);
  const auto& request = *static_cast<const Request*>(mapped);
  const char* rest = static_cast<const char*>(mapped) + sizeof request;
  sent_size = 0;
  const End end = request.kind == Request::explore ? explore(request, rest) : replay(request, rest);
  flush();
  munmap(mapped, info.st_size);
  if (ftruncate(protocol::kReply, static_cast<off_t>(sent_size)) != 0) _exit(kBroken);
  return end;
}

}  // namespace

void put(const void* bytes, size_t size) {
  if (size > unsent.size() - unsent_size) flush();
  if (size > unsent.size()) return send_bytes(bytes, size);
  std::memcpy(unsent.data() + unsent_size, bytes, size);
  unsent_size += size;
}

void map_at(uint64_t address, uint64_t size) {
  if (size > 0 && mmap(at(address), size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED)
    _exit(kBroken);
}

void end_call(End end) {
  how_it_ended = end;
  siglongjmp(after_call, 1);
}

End call_entry(const Request& request, uint64_t frame) {
  how_it_ended = End::returned;
  mallopt(M_PERTURB, static_cast<int>(request.fill | 1));
  if (sigsetjmp(after_call, 0) == 0) {
    is_calling = true;
    fill_stack(static_cast<int>(request.fill));
    request.kind == Request::time ? time_entry(request) : entries[request.entry](at(frame));
  }
  is_calling = false;
  std::fesetenv(FE_DFL_ENV);
  return how_it_ended;
}

}  // namespace convfuzz::caller

int main() {
  using namespace convfuzz;
  for (protocol::Message message{protocol::Message::ready, 0};;) {
    if (send(protocol::kSocket, &message, sizeof message, MSG_NOSIGNAL) < 0) return 0;
    if (recv(protocol::kSocket, &message, sizeof message, 0) <= 0) return 0;
    message = {protocol::Message::finished, static_cast<int32_t>(caller::serve_request())};
  }
}
