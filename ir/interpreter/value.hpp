#pragma once
#include <span>
#include <vector>

#include "ir/interpreter/interpreter.hpp"
#include "ir/model/arithmetic.hpp"
#include "ir/model/module.hpp"

// The interpreter's values. The machine is little-endian with 64-bit pointers, as both of our targets are.
namespace convfuzz::ir::machine {

/// Thrown to end a run early.
struct Stop {
  Interpretation outcome;
};

[[noreturn]] void undefined(std::string reason);
[[noreturn]] void unsupported(std::string reason);

/// What a float was computed from, for as long as a compiler may regroup that. See regrouping.hpp.
struct History {
  float bound = 0;               ///< No grouping has a larger intermediate result. 0 when there is no history.
  int16_t grain = 0;             ///< Every intermediate result is a multiple of 2 to this power.
  bool rounded_product = false;  ///< Fusing it with an addition would change that.
};

/// One lane.
struct Cell {
  Bits bits = 0;
  /// The bits that a correct compiler may set either way: all of an undef, or just the sign of some zeros.
  Bits unknown = 0;
  bool poison = false;
  bool address = false;  ///< An integer that is a whole address. Its `bits` are a pointer's, and most are unknown.
  History history;
  /// For an integer that was computed from a real address (see Object::position): which pointer that was, or 0.
  uint32_t origin = 0;

  bool known() const { return unknown == 0 && !poison; }
  static Cell undef(int width) { return {0, truncate(~Bits{0}, width)}; }
};

constexpr Cell kPoison{0, 0, true};

/// The lanes of a scalar or a vector, or those of an aggregate's members, end to end. An integer above i64 takes
/// several cells, the lowest first.
using Lanes = std::vector<Cell>;

/// How a type is held in Lanes and in memory.
struct Shape {
  struct Member {
    const Shape* shape;
    size_t offset;
    size_t first_cell;
  };

  Type lane;  ///< Of one cell: i64 for a pointer, and an even part of a wide integer.
  size_t cells = 0;
  size_t bytes = 0;   ///< That a store writes.
  size_t stride = 0;  ///< Between two in an array.
  size_t alignment = 1;
  bool pointer = false;
  size_t limbs = 1;  ///< The cells of one lane.
  bool aggregate = false;
  size_t members = 0;
  const Shape* element = nullptr;  ///< Of an array or a vector.
  std::vector<Member> fields;      ///< Of a struct.
  bool stride_is_fixed = true;     ///< Every version agrees on it.

  Member member(size_t index) const;
  bool wide() const { return limbs > 1; }
  size_t lanes() const { return cells / limbs; }
};

class Shapes {
 public:
  Shapes(const Module& module, const Environment& environment);
  const Shape& operator[](Type type) { return find(type, 0); }

 private:
  const Shape& find(Type type, int depth);
  Shape lay_out(Type type, int depth);
  Shape lay_out_struct(Type type, int depth);

  Structs structs_;
  size_t vscale_;
  bool default_layout_;  ///< `opt` will take an i64 to need only 4 bytes of alignment.
  std::unordered_map<Type, Shape> known_;
};

/// The same bits as `count` lanes of `to` bits. Bits beyond the end are unknown.
Lanes regroup(std::span<const Cell> cells, int from, int to, size_t count);
/// Targets differ in what even a move does to a signalling NaN, or to one of 16 bits, so its bits become unknown. Other
/// NaNs stay known as far as they are only moved, as the masks of x86's intrinsics are.
void forget_nans(Lanes& value, Type lane);

}  // namespace convfuzz::ir::machine
