#pragma once
#include "generator/emit/context.hpp"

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

/// A type and a value, as text.
using Argument = std::pair<std::string, std::string>;

/// A pointer to a `type` at an offset that counts its elements.
Argument pointer_to(Context& c, const Memory& memory, const Index& offset, Type type);
/// The alignment to claim for such a pointer.
int64_t alignment_of(const Context& c, const Index& offset, Type type);
/// A vector of pointers, one to each lane. Unless it is `masked`, the memory gets the margins that they reach.
Argument pointers_to(Context& c, const Tensor& tensor, std::span<const Coord> at, const Grid& grid,
                     const Address& address, bool masked);
/// What every masked access takes. Those that compress or expand have no alignment, which is given as 0.
std::vector<Argument> masked_arguments(const Argument& where, int64_t alignment, const Value& flags);
/// The suffix of a masked load or store, and that of a gather or scatter.
std::string masked_suffix(Type type);
std::string gather_suffix(Type type);
/// The cost of such an access, which most targets expand to a branch for each lane.
inline int expanded_cost(Type type) { return type.scalable ? 4 : 2 + 5 * type.lanes; }
/// One flag for each lane, and all set when there are no guards.
Value lane_flags(Context& c, const Bounds& guards, const Grid& grid);

}  // namespace convfuzz::gen
