#pragma once
#include "generator/chances.hpp"
#include "generator/tiles/tile.hpp"

namespace convfuzz::tile {

using ir::Bits;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr Type kBit = Type::integer(1), kWord = Type::integer(32), kOffset = Type::integer(64);
/// An address that depends on data stays below this offset.
constexpr size_t kTableBytes = 256;

inline Value word(int64_t number) { return Value::number(kWord, ir::Bits{static_cast<uint32_t>(number)}); }
/// Which operand of a step stands for its address, if any.
std::optional<size_t> address_operand(Op op);
/// Whether an operand must stay the constant that it is.
bool is_immediate(const ir::Instruction& step, size_t operand);
/// The type that a step loads or stores.
Type accessed_type(const ir::Instruction& step);
/// The type that a conversion between two different types of lane must go through, if any.
std::optional<Type> stopover(Type from, Type to);
/// The instruction for one that needs none.
Op conversion(Type from, Type to, bool with_sign);

/// Makes a tile step by step. What the dialect lacks, or what does not fit, becomes a load of fresh input.
class TileBuilder {
 public:
  using Pairs = std::unordered_map<ir::Name, Value>;

  TileBuilder(const Dialect& of, Dice dice) : dialect(of), random(dice) {}

  Value add(ir::Instruction step);
  /// Adds a step of another tile. Its operands are what `rename` has made of them, fitted to the types that they state.
  Value replay(ir::Instruction step);
  void rename(ir::Name old, Value now) { renamed_[old] = std::move(now); }
  /// Keeps new memory clear of what this tile uses.
  void reserve_for(const Tile& tile);
  /// Without the steps that lead to no store.
  Tile finish();

  size_t bytes_of(Type type) const;
  /// The offset of new memory.
  Value place(Type type);
  Value load(Type type, const Value& offset, ir::Flags flags = 0);
  void store(const Value& value, const Value& offset);
  /// These take any type, through one that memory holds plainly.
  Value input(Type type);
  void output(const Value& value);

  /// The same number in every lane.
  Value uniform(Type type, Bits bits);
  /// Now and then, a number that follows from an earlier one of the tile. Combines look for such pairs.
  std::optional<Bits> related_number(Type lane);
  Value splat(const Value& scalar, Type shape);
  /// Another operand for `value`: one made alike, an earlier one, a constant or an input.
  Value like(const Value& value, int constant_percent = 35);
  /// A value that is made as `value` was, up to `depth` steps back, from other inputs and now and then with one thing
  /// changed. `given` says what stands for some values in it. LLVM merges such pairs in many ways. In unrolled.cpp.
  Value make_alike(const Value& value, int depth, Pairs given = {});
  Value operand(Type type, int constant_percent = 35);
  /// Some value that has been made, or an input.
  Value earlier();
  /// Turns `value` into that type in one of the ways that there are.
  Value fit(const Value& value, Type type);
  /// To another type of lane.
  Value convert(const Value& value, Type lane, bool with_sign, ir::Flags flags = 0);
  Value bitcast(const Value& value, Type type);
  /// An elementwise instruction or intrinsic whose result is like its first operand, or a comparison.
  Value apply(ir::Operation operation, std::vector<Value> operands);
  Value call(Op op, Type type, std::vector<Value> arguments);
  Value select(const Value& condition, const Value& a, const Value& b);
  /// A negative entry leaves its lane undefined.
  Value shuffle(const Value& a, const Value& b, const std::vector<int>& mask);
  Value shuffle(const Value& a, const std::vector<int>& mask) { return shuffle(a, Value::undef(a.type), mask); }
  /// `count` lanes from `first` on, `step` apart.
  Value slice(const Value& a, int first, int count, int step = 1);

  const std::vector<Value>& values() const { return values_; }
  size_t size() const { return steps_.size(); }

  const Dialect& dialect;
  Dice random;
  /// The rows that `grow` keeps to where it can, if any. LLVM's combines mostly join steps of a few kinds.
  std::vector<size_t> palette;

 private:
  Value copy(const Value& value, int depth, Pairs& copies, bool& may_vary);
  Value with_lanes(const Value& value, Type shape);

  std::vector<ir::Instruction> steps_;
  std::vector<Value> values_;  ///< The results that are numbers.
  std::vector<Bits> numbers_;  ///< Of its uniform integer constants.
  Pairs renamed_;
  size_t top_ = 0;
};

// In shapes.cpp.
Type draw_lane_type(const Dialect& dialect, Dice random);
ir::Type draw_odd_width(Dice random);
int draw_lanes(Type lane, const Dialect& dialect, Dice random);
Type draw_type(const Dialect& dialect, Dice random);
Bits draw_number(Type lane, Dice random);
/// `draw` gives one lane. Most constants are the same in all.
Value draw_constant(TileBuilder& builder, Type type, const std::function<Bits()>& draw);
Value draw_constant(TileBuilder& builder, Type type);
/// For two operands of that many lanes.
std::vector<int> draw_mask(int lanes, Dice random);

/// Takes one step, or the few of an idiom, from `value`. In vocabulary.cpp.
Value grow(TileBuilder& builder, const Value& value);
/// Another elementwise operation with the same operands as `op`, or `op`.
Op sibling_of(Op op, Dice random);
ir::Predicate draw_predicate(Type type, Dice random);
/// Some of the flags that a step may have.
ir::Flags draw_flags(const ir::Instruction& step, int version, Dice random);
ir::Flags legal_flags(const ir::Instruction& step, int version);

/// May change the operation, a constant or the mask of a step, and nothing else. In mutate.cpp.
void vary(TileBuilder& builder, ir::Instruction& step);

/// For a function of one block. In setting.cpp.
void surround(ir::Function& function, const Dialect::Setting& setting);

// In intrinsics.cpp.
Value call_target_intrinsic(TileBuilder& builder, const Value& value);
bool has_target_intrinsic(const Dialect& dialect, ir::Name callee);

}  // namespace convfuzz::tile
