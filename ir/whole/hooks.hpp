#pragma once
#include <cstdint>

// What an instrumented module and the program that it is linked with agree on. That program includes this file too.
namespace convfuzz::ir::hooks {

/// The array of the functions that make calls. Each takes the address of a frame, which holds the arguments.
#define CONVFUZZ_ENTRIES "harness.entries"
/// `void (i64 address, i64 bytes, i64 access, i64 lane_mask)`, before each access. `access` is a packed Access.
#define CONVFUZZ_TOUCH "harness.touch"
/// `void (i64 low, i64 span)`: what the next access reads must lie in this range.
#define CONVFUZZ_LIMIT "harness.limit"
/// `void (i64 block, i64 work, i64 arrival)`, as a block begins.
#define CONVFUZZ_BLOCK "harness.block"
/// `void (i64 test, i64 left, i64 right, i64 outcome)`, for each comparison that a branch depends on.
#define CONVFUZZ_TEST "harness.test"
/// `void (i64 holds)`: a call is undefined unless it holds.
#define CONVFUZZ_REQUIRE "harness.require"
/// `i64 (i64 as_floats)`: the address of kNoiseBytes of floats from -1 to 1, or of any bits.
#define CONVFUZZ_NOISE "harness.noise"
constexpr uint64_t kNoiseBytes = 4096;

/// How a block was reached.
enum Arrival : uint8_t {
  kEntered,
  kRound,           ///< By the back edge of a loop that ends whatever the arguments are,
  kRoundUnbounded,  ///< or of one that may run away.
};

enum class Lane : uint8_t { none, i8, i16, i32, i64, f16, bf16, f32, f64, pointer };
constexpr int kLanes = 10;
constexpr uint64_t bytes_of(Lane lane) {
  constexpr uint8_t sizes[kLanes] = {1, 1, 2, 4, 8, 2, 2, 4, 8, 8};
  return sizes[static_cast<int>(lane)];
}

/// What the code does with a value that it loads, which says what is worth drawing for it.
enum class Role : uint8_t {
  data,
  count,      ///< It decides a branch.
  stride,     ///< It only goes into addresses.
  amount,     ///< It says how far to shift.
  choice,     ///< A vector, or a value that a loop loads, that does any of these: a mask, an index or just data.
  shareable,  ///< A pointer that may overlap others.
};

/// With neither, the bytes only have to exist.
enum Effect : uint8_t { kReads = 1, kWrites = 2 };

struct Access {
  uint32_t site = 0;
  Lane lane = Lane::i8;
  Role role = Role::data;
  uint8_t effects = 0;
  uint8_t alignment_bits = 0;
};
static_assert(sizeof(Access) == sizeof(uint64_t));

/// A byte of marks goes with each byte of memory. Its low bits are the Lane of the last store, or of the first load.
enum Mark : uint8_t { kLaneBits = 0xf, kStartsLane = 0x40, kWritten = 0x80 };

/// What memory holds where nothing is drawn.
constexpr char kFiller = 0x5a;

}  // namespace convfuzz::ir::hooks
