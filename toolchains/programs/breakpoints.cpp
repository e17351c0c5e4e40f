#include "toolchains/programs/breakpoints.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <span>
#include <vector>

#include "toolchains/programs/protocol.hpp"

namespace convfuzz::worker {
namespace {

#ifdef __aarch64__
using Instruction = uint32_t;
constexpr Instruction kTrap = 0xd4200000;  // brk #0
char* rewind_to_trap(ucontext_t& context) { return reinterpret_cast<char*>(context.uc_mcontext.pc); }
uintptr_t argument(const ucontext_t& context, int index) { return context.uc_mcontext.regs[index]; }
constexpr int kResultPointers = 0;
#else
using Instruction = uint8_t;
constexpr Instruction kTrap = 0xcc;  // int3
char* rewind_to_trap(ucontext_t& context) { return reinterpret_cast<char*>(--context.uc_mcontext.gregs[REG_RIP]); }
uintptr_t argument(const ucontext_t& context, int index) {
  return context.uc_mcontext.gregs[std::array{REG_RDI, REG_RSI, REG_RDX}[index]];
}
constexpr int kResultPointers = 1;  // A large result goes where a hidden first argument points.
#endif

char* library_base = nullptr;
std::span<uint32_t> offsets;
std::span<uint8_t> seen_anywhere;
std::vector<uint8_t> removed_here;
std::vector<Instruction> originals;
protocol::Hits* hits = nullptr;
Stage stage = Stage::warming_up;
SignalHandler on_other_trap = nullptr;
bool is_tracing = false;
bool is_dying = false;

/// A function of LLVM that is watched to learn which IR it is working on. A breakpoint must be lifted for its
/// instruction to run, so each level has two sides that LLVM passes in turn, and each plants the other's breakpoints.
struct Checkpoint {
  enum Level { codegen_function, opt_function, selected_block };
  static constexpr int kLeaving = -1;

  Level level;
  int argument;  ///< The one that is the function or block which LLVM turns to, or kLeaving.
  const char* symbol;
  char* place = nullptr;
  Instruction original = 0;
};
Checkpoint checkpoints[] = {
    {Checkpoint::codegen_function, 1, "_ZN4llvm13FPPassManager13runOnFunctionERNS_8FunctionE"},
    {Checkpoint::codegen_function, Checkpoint::kLeaving, "_ZN4llvm13PMDataManager22initializeAnalysisImplEPNS_4PassE"},
    {Checkpoint::opt_function, 1 + kResultPointers,
     "_ZN4llvm11PassManagerINS_8FunctionENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_"},
    {Checkpoint::opt_function, Checkpoint::kLeaving,
     "_ZN4llvm15AnalysisManagerINS_8FunctionEJEE10invalidateERS1_RKNS_17PreservedAnalysesE"},
    {Checkpoint::selected_block, 0, "_ZNK4llvm10BasicBlock14getFirstNonPHIEv"},
    {Checkpoint::selected_block, 0, "_ZNK4llvm10BasicBlock16getFirstNonPHIItEv"},
    {Checkpoint::selected_block, Checkpoint::kLeaving, "_ZN4llvm12SelectionDAG5clearEv"},
};
const char* (*name_of_value)(uintptr_t) = nullptr;
uint32_t function_owner = protocol::kNoOwner;

template <class T>
std::span<T> map_file(int descriptor, int protection) {
  struct stat info {};
  if (fstat(descriptor, &info) != 0) return {};
  void* start = mmap(nullptr, info.st_size, protection, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) return {};
  return {static_cast<T*>(start), info.st_size / sizeof(T)};
}

void patch(char* place, Instruction instruction) {
  std::memcpy(place, &instruction, sizeof instruction);
  __builtin___clear_cache(place, place + sizeof instruction);
}

void patch(size_t block, Instruction instruction) { patch(library_base + offsets[block], instruction); }

void record(uint32_t hit) {
  if (hits->count < protocol::Hits::kCapacity) hits->blocks[hits->count++] = hit;
}

enum class Side { neither, entering, leaving };

void plant(Checkpoint::Level level, Side side) {
  for (const Checkpoint& checkpoint : checkpoints) {
    const Side own = checkpoint.argument == Checkpoint::kLeaving ? Side::leaving : Side::entering;
    if (checkpoint.level == level && checkpoint.place != nullptr)
      patch(checkpoint.place, own == side ? kTrap : checkpoint.original);
  }
}

void watch_owners(bool wanted) {
  plant(Checkpoint::codegen_function, wanted ? Side::entering : Side::neither);
  plant(Checkpoint::opt_function, wanted ? Side::entering : Side::neither);
  plant(Checkpoint::selected_block, Side::neither);
}

void note_owner(uint32_t owner) {
  // An owner with no hits need not be kept.
  if (hits->count >= 2 && hits->blocks[hits->count - 2] == protocol::kOwnerFollows) hits->count -= 2;
  record(protocol::kOwnerFollows);
  record(owner);
}

void pass_checkpoint(const Checkpoint& checkpoint, const ucontext_t& context) {
  const bool is_leaving = checkpoint.argument == Checkpoint::kLeaving;
  const bool is_block = checkpoint.level == Checkpoint::selected_block;
  plant(checkpoint.level, is_leaving ? Side::entering : Side::leaving);
  if (is_leaving) return is_block ? note_owner(function_owner) : void();
  const char* name = name_of_value(argument(context, checkpoint.argument));
  uint32_t owner = is_block ? function_owner : protocol::kNoOwner;
  if (name != nullptr && name[0] == 't') std::from_chars(name + 1, name + std::strlen(name), owner);
  note_owner(owner);
  if (!is_block) function_owner = owner;
  // Other passes ask for the start of a block too, so blocks are watched only once one has been selected.
  if (checkpoint.level == Checkpoint::codegen_function) plant(Checkpoint::selected_block, Side::leaving);
}

void on_trap(int signal, siginfo_t* info, void* raw_context) {
  auto& context = *static_cast<ucontext_t*>(raw_context);
  const char* place = rewind_to_trap(context);
  const auto* checkpoint = std::ranges::find(checkpoints, place, &Checkpoint::place);
  if (checkpoint != std::end(checkpoints)) return pass_checkpoint(*checkpoint, context);
  const auto offset = place - library_base;
  const auto found = std::lower_bound(offsets.begin(), offsets.end(), offset);
  const size_t block = found - offsets.begin();
  if (found == offsets.end() || *found != offset || originals[block] == kTrap) {
    return on_other_trap(signal, info, raw_context);
  }
  patch(block, originals[block]);
  removed_here[block] = protocol::kSeen;
  if (is_tracing) return is_dying ? void() : record(block);
  if (seen_anywhere[block] != 0) return;
  seen_anywhere[block] = stage == Stage::optimizing ? protocol::kSeenInOpt : protocol::kSeen;
  if (stage != Stage::warming_up) record(block);
}

void start_afresh(int /*signal*/) {
  hits->count = 0;
  follow_shared_map();
}

/// Moves the code to huge pages where the system has them. Planting copies all of it anyway, and on small pages each
/// fork copies a large page table and each compile misses the TLB.
void use_huge_pages(char* start, size_t size) {
  constexpr size_t huge = 2 << 20;
  const auto aligned = [](char* address) { return address + -reinterpret_cast<uintptr_t>(address) % huge; };
  char* first = aligned(start);
  const size_t length = size < 2 * huge ? 0 : (start + size - first) / huge * huge;
  void* room = mmap(nullptr, length + huge, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return;
  char* copy = aligned(static_cast<char*>(room));
  if (madvise(copy, length, MADV_HUGEPAGE) == 0) {
    std::memcpy(copy, first, length);
    mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, first);
  }
  munmap(room, length + huge);
}

}  // namespace

void plant_breakpoints(const char* library, const char* blocks, const char* seen) {
  link_map* loaded = nullptr;
  void* handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return;
  library_base = reinterpret_cast<char*>(loaded->l_addr);
  const auto all = map_file<uint32_t>(open(blocks, O_RDONLY), PROT_READ);
  seen_anywhere = map_file<uint8_t>(open(seen, O_RDWR), PROT_READ | PROT_WRITE);
  hits = map_file<protocol::Hits>(protocol::kHits, PROT_READ | PROT_WRITE).data();
  if (all.empty() || all.size() != seen_anywhere.size() || hits == nullptr) return;
  const size_t first = all.front() & ~static_cast<size_t>(getpagesize() - 1);
  const size_t size = all.back() + sizeof(Instruction) - first;
  if (mprotect(library_base + first, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;

  use_huge_pages(library_base + first, size);
  offsets = all;
  name_of_value = reinterpret_cast<decltype(name_of_value)>(dlsym(handle, "LLVMGetValueName"));
  for (Checkpoint& checkpoint : checkpoints) {
    auto* place = static_cast<char*>(dlsym(handle, checkpoint.symbol));
    if (name_of_value == nullptr || place < library_base + first || place >= library_base + first + size) continue;
    checkpoint.place = place;
    std::memcpy(&checkpoint.original, place, sizeof(Instruction));
  }
  removed_here.assign(seen_anywhere.begin(), seen_anywhere.end());
  originals.resize(offsets.size());
  for (size_t block = 0; block < offsets.size(); ++block) {
    std::memcpy(&originals[block], library_base + offsets[block], sizeof(Instruction));
    if (removed_here[block] == 0) patch(block, kTrap);
  }
  watch_owners(false);
}

void claim_trap_signal(SignalHandler otherwise) {
  on_other_trap = otherwise;
  struct sigaction action {};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaddset(&action.sa_mask, SIGPROF);
  sigaction(SIGTRAP, &action, nullptr);
}

void follow_shared_map() {
  constexpr size_t chunk = 512;
  for (size_t start = 0; start < offsets.size(); start += chunk) {
    const size_t end = std::min(start + chunk, offsets.size());
    if (std::memcmp(&seen_anywhere[start], &removed_here[start], end - start) == 0) continue;
    for (size_t block = start; block < end; ++block) {
      if (seen_anywhere[block] == removed_here[block]) continue;
      removed_here[block] = seen_anywhere[block];
      const bool is_checkpoint = std::ranges::count(checkpoints, library_base + offsets[block], &Checkpoint::place) > 0;
      if (!is_checkpoint) patch(block, removed_here[block] == 0 ? kTrap : originals[block]);
    }
  }
}

void watch(std::string_view what) {
  if (offsets.empty()) return;
  is_tracing = what == protocol::kTraceAll || what == protocol::kTraceLate;
  if (is_tracing) follow_shared_map();
  watch_owners(what == protocol::kMarkOwners);
  if (what != protocol::kTraceLate) return;
  std::signal(SIGPROF, start_afresh);
  const itimerval once{{}, {0, protocol::kLateMilliseconds * 1000L}};
  setitimer(ITIMER_PROF, &once, nullptr);
}

void forget_trace() {
  if (is_tracing) hits->count = 0;
}

void trace_stack(std::span<void* const> frames) {
  if (!is_tracing) return;
  is_dying = true;
  record(protocol::kStackFollows);
  for (void* frame : frames) {
    // A return address can be the first byte after its function.
    const auto offset = static_cast<char*>(frame) - library_base - 1;
    if (offset >= offsets.front() && offset <= offsets.back()) record(offset);
  }
}

void enter(Stage next) { stage = next; }

}  // namespace convfuzz::worker
