#pragma once
#include "generator/cases/emit/context.hpp"

// Where the lanes of an access lie, and the pointers that reach them.
namespace convfuzz::gen {

struct Address {
  Index base;
  /// Of each lane from `base`, the least being 0. For a scalable vector they are those of two groups, and repeat.
  /// Empty when the distances between lanes are not constant.
  std::vector<int64_t> offsets;
  std::vector<Index> lanes;  ///< Of each lane of a fixed vector, when there are no `offsets`.

  bool is_contiguous() const;
  int64_t span() const { return std::ranges::max(offsets) + 1; }
  Index lane(size_t i) const { return offsets.empty() ? lanes[i] : base + offsets[i]; }
};

Address locate(Context& c, const Layout& layout, std::span<const Coord> at, const Grid& grid);

/// The elements that an access of `type` may cover.
Range reach(const Context& c, const Index& offset, Type type);
/// Makes room in `memory` for them.
void touch(Memory& memory, Range elements, int element_bytes);

/// A pointer to a `type` at an offset that counts its elements.
Value pointer_to(Context& c, const Memory& memory, const Index& offset, Type type);
/// The alignment to claim for such a pointer.
int64_t alignment_of(const Context& c, const Index& offset, Type type);
/// A vector of pointers, one to each lane. Unless it is `masked`, the memory gets the margins that they reach.
Value pointers_to(Context& c, const Tensor& tensor, std::span<const Coord> at, const Grid& grid, const Address& address,
                  bool masked);
/// A masked load, gather or expansion that keeps `data` in the other lanes, or else a masked store of `data`. Those
/// that compress or expand have no alignment.
Value access_masked(Context& c, Op op, const Value& data, const Value& where, int64_t alignment, const Value& flags);
/// One flag for each lane, and all set when there are no guards.
Value lane_flags(Context& c, const Bounds& guards, const Grid& grid);

}  // namespace convfuzz::gen
