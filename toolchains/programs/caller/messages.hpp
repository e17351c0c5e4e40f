#pragma once
#include <array>

#include "ir/calls/places.hpp"
#include "ir/whole/hooks.hpp"

// The requests and replies of a caller: the program that is linked with a user's module and calls its functions.
namespace convfuzz::caller {

/// Each object of a call has a span of addresses to itself, the same in every build, so that pointers compare equal.
constexpr uint64_t kFirstAddress = uint64_t{1} << 36;
constexpr uint64_t kSpan = uint64_t{1} << 28;
constexpr uint64_t kMostObjects = 640;
/// Where in its span a pointer to an object points, unless it is shifted. That much may be read before it.
constexpr uint64_t kOrigin = 1 << 16;
/// The object that holds the arguments, and the one that overlapping pointers lead into.
constexpr uint64_t kFrame = 1, kShared = 2;

constexpr bool is_in_an_object(uint64_t address) { return address - kFirstAddress < kMostObjects * kSpan; }

enum class End : int32_t {
  returned,
  bad_access,
  trapped,
  undefined_instruction,
  lacks_instruction,
  out_of_stack,
  // Only when exploring.
  broke_promise,
  misaligned,
  ran_away,
  too_much_work,
  too_much_memory,
  // Only convfuzz itself sees these.
  endless,
  died,
};

struct Request {
  enum Kind : uint64_t {
    explore,  ///< An Exploration follows. The module must be instrumented.
    replay,   ///< `objects` follow, each an Extent and its bytes. The reply is a Change for each.
    time,     ///< The same, but the reply is the seconds that a call takes, as a double.
  };
  Kind kind = replay;
  uint64_t entry = 0;
  uint64_t frame = 0;  ///< Its address.
  uint64_t objects = 0;
  uint64_t fill = 0;  ///< What the stack and new heap memory hold.
};

struct Extent {
  uint64_t address;
  uint64_t size;
};

/// The number of bytes that follow: all of the object's, or none when it has not changed.
using Change = uint64_t;

/// A lane is drawn from a palette, by a hash of its place.
using Palette = std::array<uint64_t, 251>;
/// Each object takes its data from one of this many sets of palettes.
constexpr int kPaletteSets = 3;

/// `pins` and then `shifts` follow it, each a Pin, in the order of their places.
struct Exploration {
  uint64_t seed = 0;
  uint64_t noise_seed = 0;
  uint64_t most_work = 0;
  uint64_t most_bytes = 0;
  uint64_t most_rounds = 0;  ///< Of a loop that may run away, each time that it is entered.
  uint64_t blocks = 0;
  uint64_t tests = 0;
  uint64_t sharing = 0;  ///< When set, it picks the pointers that lead into one object,
  int64_t spacing = 0;   ///< this far apart.
  uint64_t choices_are_data = 0;
  uint64_t counts_are_data = 0;  ///< Strides and amounts too.
  uint64_t pins = 0;
  uint64_t shifts = 0;
  Palette counts, strides, amounts, choices;
  std::array<std::array<Palette, ir::hooks::kLanes>, kPaletteSets> data;
};

/// The value of a byte, or how far the origin of an object is moved.
struct Pin {
  ir::Place place;
  uint64_t value;
};

/// The reply to an exploration. There follow a byte for each block (the most times in a row that it ran, or that its
/// loop went round), a Test for each test, `inputs`, and `objects`.
struct Report {
  uint64_t work = 0;
  uint64_t inputs = 0;
  uint64_t objects = 0;  ///< 0 unless the call returned.
};

struct Test {
  int64_t left = 0;  ///< When it was last made.
  int64_t right = 0;
  uint64_t outcomes = 0;  ///< Bit 0 for false, and bit 1 for true.
};

/// A value that was drawn and that steers the code.
struct Input {
  ir::Place place;
  int64_t value;
  ir::hooks::Access access;
};

/// Its bytes before the call follow. If it `is_written`, so do its bytes afterwards and its marks.
struct Object {
  uint64_t key;
  uint64_t origin;  ///< An address, as are the next two.
  uint64_t used_end;
  Extent extent;
  uint64_t alignment;
  uint64_t is_written;
};

}  // namespace convfuzz::caller
