#pragma once
#include "ir/whole/hooks.hpp"
#include "toolchains/calls/caller.hpp"

// Compares what a build left in memory with what the instrumented copy did, lane by lane.
namespace convfuzz {

/// One number in the memory of a call.
struct LaneAt {
  size_t object = 0;
  size_t offset = 0;
  ir::hooks::Lane type = ir::hooks::Lane::i8;
};

/// The lanes in which a run that returned differs. One NaN is as good as another, and a pointer to the stack, the heap
/// or the module is anywhere.
std::vector<LaneAt> differing_lanes(const ir::CallMemory& memory, const Replayed& run);

/// Whether a run that returned differs in a bit that the interpreter knows.
bool contradicts(const ir::Judgment& judgment, const ir::CallMemory& memory, const Replayed& run);

/// How far each lane moves under noise. See ir/whole/noise.hpp.
class Leeway {
 public:
  explicit Leeway(const ir::CallMemory& memory) : memory_(memory), spreads_(memory.size()) {}

  /// Takes one more run with noise. A lane that it lacks may then be anything.
  void widen(const Explored& noisy);
  /// Whether the lane is within twice its spread, or is a zero or a subnormal in place of another.
  bool allows(const LaneAt& lane, const Replayed& run) const;
  /// Whether it allows nearly anything in most of the lanes that were written, so that the call shows next to nothing.
  bool is_boundless() const;

 private:
  const ir::CallMemory& memory_;
  std::vector<std::vector<float>> spreads_;  ///< At the offset of each lane.
  bool has_gone_astray_ = false;
};

}  // namespace convfuzz
