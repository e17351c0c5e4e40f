#pragma once
#include <csignal>
#include <cstdint>

// How convfuzz talks to its workers and runners. Payloads go through files in memory, and only short, whole messages
// through the socket, so a process that dies in mid-answer cannot garble the next one.
namespace convfuzz::protocol {

enum Descriptor : int { kSocket = 0, kLog = 2, kRequest = 3, kReply = 4, kHits = 5 };

struct Message {
  enum Kind : int32_t {
    ready,     ///< value: the process that serves jobs from now on
    job,       ///< the request file holds one
    stage,     ///< `opt` has finished and code generation begins
    finished,  ///< value: the wait status that llc would have had, or a kernel's return value
    illegal,   ///< a kernel used an instruction that this CPU lacks
    died,      ///< value: the wait status of the serving process
  };
  Kind kind;
  int32_t value;
};

/// A worker's request is these fields, each ended by a NUL. kCodeGen has three digits: the level, the relocation model
/// and the code model, as the C API numbers them. kDisabled has a line for each function that is to return 0 at once:
/// its address, a space, and the path of its file.
enum Field { kTriple, kCpu, kFeatures, kCodeGen, kPasses, kEmit, kWatch, kOption, kDisabled, kIr, kFields };
/// Before kDisabled: the address is that of any block, which is to crash. LLVM then says which pass it was running.
constexpr char kTrapMark = '!';
/// In place of the last digit: the code model that the module's flags name, or else the default.
constexpr char kModelOfModule = 'm';
/// A fork server's request is kWatch, kDisabled, the input and the tool's flags. The input follows its length and a
/// NUL, and the others are each ended by one. It reads what a worker's BLOCKS, SEEN and IMAGES hold from these
/// variables.
constexpr const char *kBlocksVariable = "CONVFUZZ_BLOCKS", *kSeenVariable = "CONVFUZZ_SEEN",
                     *kImagesVariable = "CONVFUZZ_IMAGES";
/// With this argument, a library, and `llc` or `opt`, a worker acts as that tool.
constexpr const char* kAsTool = "--as-tool";

/// What kWatch may hold. With the first, the hits say who owns them. With the second, a block that
/// fires does not enter the shared map, and so fires in each job. With the third only those count that still run after
/// a while.
constexpr const char *kMarkOwners = "owners", *kTraceAll = "all", *kTraceLate = "late";
/// After this comes N when LLVM turns to a function or an IR block whose name starts with "tN", and else kNoOwner.
constexpr uint32_t kOwnerFollows = ~uint32_t{0}, kNoOwner = kOwnerFollows - 2;
/// When a traced job dies, the addresses on its stack follow this.
constexpr uint32_t kStackFollows = kOwnerFollows - 1;
/// The CPU time of that while.
constexpr int kLateMilliseconds = 250;

/// A worker logs this line in place of the many frames of a runaway recursion.
constexpr const char* kDeepStack = "(the stack is full)";
constexpr int kMostFrames = 256;
/// The message of the failure for which LLVM has none.
constexpr const char* kUnreadableOutput = "opt writes IR that llc cannot read";

/// The shared map has a byte for each block: 0, or which stage ran it first.
constexpr uint8_t kSeen = 1;
constexpr uint8_t kSeenInOpt = 2;
/// Or it says that the block is watched: it then fires for each owner anew, as a hit with kWatchedHit added, and in
/// `opt` kHitInOpt too.
constexpr uint8_t kWatchedUnseen = 3, kWatchedSeen = 4;
constexpr uint32_t kWatchedHit = 1 << 30, kHitInOpt = 1 << 29;
constexpr bool is_watched_hit(uint32_t hit) { return hit >> 30 == 1; }

/// The blocks that a worker has been the first to run, since the parent last emptied this.
struct Hits {
  static constexpr uint32_t kCapacity = 1 << 18;
  uint32_t count;
  uint32_t blocks[kCapacity];
};

/// A process that runs compiled code ends with these signals where SIGSEGV and SIGILL would say too little.
constexpr int kOutOfStack = SIGXFSZ;
constexpr int kUndefinedOnPurpose = SIGSYS;
/// convfuzz-confine sets this variable, and exits with this status when it cannot do its work.
constexpr const char* kConfined = "CONVFUZZ_CONFINED";
constexpr int kCannotConfine = 124;
/// With this argument a runner only prints its SVE width, in units of 128 bits.
constexpr const char* kProbe = "--probe";

/// A runner's request is this, the linked image, and a RunBuffer followed by its bytes for each buffer.
/// The reply is the bytes of the wanted buffers.
struct RunHeader {
  uint64_t image_size;
  uint64_t entry;
  uint64_t buffers;
  uint64_t timed;  ///< When set, the call is repeated, and the reply is the seconds that one takes, as a double.
};
struct RunBuffer {
  uint64_t size;
  uint64_t offset;
  uint64_t wanted;
};
constexpr uint64_t kLargestImage = 32 << 20;
constexpr uint64_t kMostBuffers = 24;

}  // namespace convfuzz::protocol
