#pragma once
#include "ir/calls/replay.hpp"

// A call of an entry as native code made it, and what the interpreter says of it.
namespace convfuzz::ir {

/// Memory at a fixed address.
struct CallObject {
  uint64_t key = 0;  ///< As in a Place.
  uint64_t address = 0;
  uint64_t origin = 0;    ///< Where the pointer to it points.
  uint64_t used_end = 0;  ///< The address after the last byte that was accessed.
  uint64_t alignment = 1;
  std::string before;
  std::string after;  ///< Empty unless it was written, and so are the marks.
  std::string marks;  ///< A hooks::Mark for each byte.

  const std::string& result() const { return after.empty() ? before : after; }
};

/// The first is the frame.
using CallMemory = std::vector<CallObject>;

struct Judgment {
  Interpretation end;
  /// When it returned, for each object that was written: its bytes, and the bits that every right compiler gives.
  std::vector<std::string> after;
  std::vector<std::string> known;

  bool follows() const { return end.status == Interpretation::Status::returned; }
  bool is_undefined() const { return end.status == Interpretation::Status::undefined; }
};

Judgment judge_call(const Module& module, Name entry, const CallMemory& memory, const Environment& environment,
                    size_t work);

/// The call with `expected` results, as emit_calls takes it. Only the `checked` bits count, of the objects that have
/// any. When `joined`, all objects but the frame are parts of one, so that their distances are known.
Call as_slots(const CallMemory& memory, std::span<const std::string> expected, std::span<const std::string> checked,
              bool joined);

}  // namespace convfuzz::ir
