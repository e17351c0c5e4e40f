#include "toolchains/programs/breakpoints.hpp"

#include <dlfcn.h>
#include <fcntl.h>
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
#include <utility>
#include <vector>

#include "toolchains/programs/loaded_code.hpp"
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

LoadedCode code;
std::span<uint32_t> addresses;
std::span<uint8_t> seen_anywhere;
std::vector<uint8_t> removed_here;
std::vector<Instruction> originals;
protocol::Hits* hits = nullptr;
Stage stage = Stage::warming_up;
SignalHandler on_other_trap = nullptr;
bool is_tracing = false;
bool is_paused = false;
bool resumes_at_pass = false;
/// The watched blocks that have fired for this owner. A signal handler fills it, so it never grows.
std::vector<uint32_t> lifted;
constexpr size_t kMostLifted = 1 << 16;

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
uint32_t last_owner = protocol::kNoOwner;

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

void patch(size_t block, Instruction instruction) {
  char* place = code.place_of(addresses[block]);
  if (place != nullptr && std::ranges::count(checkpoints, place, &Checkpoint::place) == 0) patch(place, instruction);
}

bool is_watched(uint8_t state) { return state == protocol::kWatchedUnseen || state == protocol::kWatchedSeen; }
bool has_breakpoint(uint8_t state) { return state == 0 || is_watched(state); }

void replant_watched() {
  for (const uint32_t block : lifted) patch(size_t{block}, kTrap);
  lifted.clear();
}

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
  if (std::exchange(last_owner, owner) != owner) replant_watched();
}

void pass_checkpoint(const Checkpoint& checkpoint, const ucontext_t& context) {
  if (std::exchange(resumes_at_pass, false)) {
    watch_owners(false);
    return resume_trace();
  }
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
  const std::optional<uint32_t> address = code.address_of(place);
  const auto found = std::ranges::lower_bound(addresses, address.value_or(0));
  const size_t block = found - addresses.begin();
  if (found == addresses.end() || *found != address || originals[block] == kTrap) {
    return on_other_trap(signal, info, raw_context);
  }
  patch(block, originals[block]);
  uint8_t& state = seen_anywhere[block];
  if (is_watched(state)) {
    if (lifted.size() < kMostLifted) lifted.push_back(block);
    if (stage == Stage::warming_up) return;
    if (std::exchange(state, protocol::kWatchedSeen) == protocol::kWatchedUnseen) record(block);
    return record(block + protocol::kWatchedHit + (stage == Stage::optimizing ? protocol::kHitInOpt : 0));
  }
  removed_here[block] = protocol::kSeen;
  if (is_tracing) return is_paused ? void() : record(block);
  if (state != 0) return;
  state = stage == Stage::optimizing ? protocol::kSeenInOpt : protocol::kSeen;
  if (stage != Stage::warming_up) record(block);
}

void start_afresh(int /*signal*/) {
  hits->count = 0;
  follow_shared_map();
}

}  // namespace

void plant_breakpoints(const char* blocks, const char* seen, std::string_view images, void* handle) {
  const auto all = map_file<uint32_t>(open(blocks, O_RDONLY), PROT_READ);
  seen_anywhere = map_file<uint8_t>(open(seen, O_RDWR), PROT_READ | PROT_WRITE);
  hits = map_file<protocol::Hits>(protocol::kHits, PROT_READ | PROT_WRITE).data();
  if (all.empty() || all.size() != seen_anywhere.size() || hits == nullptr) return;
  code.unlock(images);
  if (code.is_empty()) return;

  addresses = all;
  lifted.reserve(kMostLifted);
  name_of_value = reinterpret_cast<decltype(name_of_value)>(dlsym(handle, "LLVMGetValueName"));
  for (Checkpoint& checkpoint : checkpoints) {
    auto* place = static_cast<char*>(dlsym(handle, checkpoint.symbol));
    if (name_of_value == nullptr || !code.address_of(place)) continue;
    checkpoint.place = place;
    std::memcpy(&checkpoint.original, place, sizeof(Instruction));
  }
  removed_here.assign(seen_anywhere.begin(), seen_anywhere.end());
  originals.resize(addresses.size());
  for (size_t block = 0; block < addresses.size(); ++block) {
    const char* place = code.place_of(addresses[block]);
    if (place == nullptr) continue;
    std::memcpy(&originals[block], place, sizeof(Instruction));
    if (has_breakpoint(removed_here[block])) patch(block, kTrap);
  }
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
  for (size_t start = 0; start < addresses.size(); start += chunk) {
    const size_t end = std::min(start + chunk, addresses.size());
    if (std::memcmp(&seen_anywhere[start], &removed_here[start], end - start) == 0) continue;
    for (size_t block = start; block < end; ++block) {
      if (seen_anywhere[block] == removed_here[block]) continue;
      removed_here[block] = seen_anywhere[block];
      patch(block, has_breakpoint(removed_here[block]) ? kTrap : originals[block]);
    }
  }
}

void watch(std::string_view what) {
  if (addresses.empty()) return;
  is_tracing = what == protocol::kTraceAll || what == protocol::kTraceLate;
  if (is_tracing) follow_shared_map();
  replant_watched();
  watch_owners(what == protocol::kMarkOwners);
  if (what != protocol::kTraceLate) return;
  std::signal(SIGPROF, start_afresh);
  const itimerval once{{}, {0, protocol::kLateMilliseconds * 1000L}};
  setitimer(ITIMER_PROF, &once, nullptr);
}

void pause_trace() { is_paused = true; }
void resume_trace() { is_paused = false; }

void pause_trace_until_first_pass() {
  if (!is_tracing || checkpoints[0].place == nullptr) return;
  is_paused = resumes_at_pass = true;
  watch_owners(true);
}

void trace_stack(std::span<void* const> frames) {
  if (!is_tracing) return;
  pause_trace();
  record(protocol::kStackFollows);
  for (void* frame : frames) {
    // A return address can be the first byte after its function.
    if (const auto address = code.address_of(static_cast<char*>(frame) - 1)) record(*address);
  }
}

void enter(Stage next) {
  stage = next;
  replant_watched();
}

}  // namespace convfuzz::worker
