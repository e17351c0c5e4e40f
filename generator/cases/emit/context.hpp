#pragma once
#include <deque>

#include "generator/cases/emit/index.hpp"
#include "generator/cases/emit/lowered.hpp"

namespace convfuzz::gen {

/// The lanes of a vector: `lanes` groups of `dot`. No lanes is a scalar.
struct Grid {
  int lanes = 0;
  int dot = 1;
  bool scalable = false;

  int count() const { return lanes * dot; }
  Type of(Type element) const { return {element.kind, element.bits, count(), scalable}; }
};

/// One coordinate of every lane: that of member k of group l is `base + l * lane + k * inner`.
struct Coord {
  Index base;
  int64_t lane = 0;
  int64_t inner = 0;
  int64_t clamp_to = 0;  ///< When set, the extent that it is clamped into.

  bool varies() const { return lane != 0 || inner != 0; }
  int64_t step(const Grid& grid, int position) const {
    return position / grid.dot * lane + position % grid.dot * inner;
  }
  Coord operator+(const Coord& other) const { return {base + other.base, lane + other.lane, inner + other.inner}; }
  Coord operator+(int64_t offset) const { return {base + offset, lane, inner}; }
  Coord operator*(int64_t factor) const { return {base * factor, lane * factor, inner * factor}; }
};

/// The lanes whose coordinate is at least 0 and below `extent` are valid.
struct Bound {
  Coord coord;
  int64_t extent;
};
using Bounds = std::vector<Bound>;

/// A view of memory.
struct Tensor {
  Memory* memory;
  Layout layout;
};

/// What all parts of the emitter share.
class Context : public Builder {
 public:
  explicit Context(const Case& emitted);

  const Case& subject;
  const Schedule& schedule;
  const Range vscale;  ///< What the kernel may assume.
  std::deque<Memory> memories;

  Tensor declare(std::string name, Memory::Role role, Element element, const Layout& layout);
  /// A number that is a constant, or is read at run time when the schedule is dynamic.
  Value extent(int64_t value);
  /// `table[index]`, read at run time.
  Value look_up(const std::vector<Bits>& table, const Index& index);

  /// All of `table` as a vector of `element`, read at run time.
  Value read_table(const std::vector<Bits>& table, Type element);
  /// Room for one saved mask.
  Memory& mask_memory();

  /// Over all lanes, before any clamping.
  Range range(const Coord& coord, const Grid& grid) const;
  /// `coord` as a vector of `element`.
  Value coordinates(const Coord& coord, const Grid& grid, Type element);
  /// Drops the bounds that every lane is proven to meet.
  Bounds unproven(Bounds bounds, const Grid& grid) const;
  /// Which lanes meet all of `bounds`, of which there is at least one. A scalar when they all agree.
  Value mask(const Bounds& bounds, const Grid& grid);
  /// Whether the schedule compresses, and the lanes that meet `bounds` are always the leading ones.
  bool compresses(const Bounds& bounds, const Grid& grid) const;
  /// `value` in the lanes that meet `bounds`, and `fill` in the others.
  Value where(const Bounds& bounds, const Grid& grid, const Value& value, const Value& fill);

  struct Guarding {
    Bounds bounds;                ///< Lanes outside them are masked off, where the access has a masked form.
    bool complete = false;        ///< Whether every lane inside them is inside the tensor.
    const Value* fill = nullptr;  ///< What lanes outside them hold. Without it they hold any number.
  };
  /// Whatever is not masked off and lies past the tensor is read from margins that the harness adds.
  Value load(const Tensor& tensor, std::span<const Coord> at, const Grid& grid, const Guarding& guarding);

  struct Store {
    std::vector<Coord> at;
    Grid grid;
    Bounds guards;  ///< Lanes outside them leave memory as it is.
    Value value;
  };
  void store(const Tensor& tensor, const Store& what);
  /// Makes one store of them all when the schedule interleaves and they are adjacent.
  void store_together(const Tensor& tensor, const std::vector<Store>& stores);

  /// Unmasked accesses of adjacent elements. 4-bit ones are addressed by the byte.
  Value read(Memory& memory, const Index& offset, Type type);
  void write(Memory& memory, const Index& offset, const Value& value);

 private:
  /// Where `table` is among the parameters, in words. It is added if it is not there.
  int64_t parameter_place(const std::vector<Bits>& table);

  Memory* parameters_ = nullptr;
  Memory* masks_ = nullptr;
  bool prefetched_ = false;
};

}  // namespace convfuzz::gen
