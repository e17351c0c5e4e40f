#pragma once
#include <functional>
#include <stdexcept>
#include <unordered_map>

#include "generator/cases/expression.hpp"
#include "ir/model/module.hpp"

namespace convfuzz::gen {

/// The schedule does not fit the workload.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr Type kIndexType = Type::integer(64);

/// A value of the IR, with what is known about it while the kernel is built.
struct Value : ir::Value {
  std::vector<Bits> constant;  ///< Empty when unknown; one for a splat; else one for each lane.

  Value() = default;
  Value(ir::Value plain) : ir::Value(std::move(plain)) {}
  /// Of the instruction that defines it.
  int id() const { return static_cast<int>(number_of(*this)); }
  Bits lane(size_t i) const { return constant[constant.size() == 1 ? 0 : i]; }
  bool is(Bits lane_bits) const { return constant.size() == 1 && constant[0] == lane_bits; }
};

/// Builds one function. It folds constants, reuses equal values and drops unused ones, since compile time grows faster
/// than size.
class Builder {
 public:
  using Values = std::vector<Value>;
  struct Body {
    std::vector<ir::Block> blocks;
    std::vector<ir::Function> callees;
    int since = 6;
    int cost = 0;  ///< Roughly the machine instructions that it becomes.
  };

  Value constant(Type type, std::vector<Bits> lanes);
  Value number(Type type, int64_t value) { return constant(type, {whole(value, type)}); }
  /// An instruction whose result depends only on its operands. `cost` 0 takes it from the type.
  Value pure(ir::Instruction instruction, int cost = 0);
  /// One that must not be merged with an equal one, such as a load from memory that changes.
  Value fresh(ir::Instruction instruction, int cost = 0);
  void effect(ir::Instruction instruction, int cost = 1);

  /// An elementwise operation. `to` is the element type of the result.
  Value apply(Operation operation, const Values& operands, Type to, ir::Flags flags = 0);
  Value apply(Operation operation, const Values& operands, ir::Flags flags = 0);
  /// Extends, truncates or converts between floats; `to` is an element type.
  Value resize(const Value& value, Type to, bool with_sign);
  Value bitcast(const Value& value, Type to);
  /// Runs a program on all lanes. The result of each comparison goes through `on_flags`.
  Value run(const Program& program, const Values& inputs,
            const std::function<Value(const Value&)>& on_flags = std::identity());
  /// The value as a function that is not inlined gives it back, so that it goes by the calling convention.
  Value through_call(const Value& value);
  Value call(Op intrinsic, Type type, const Values& arguments, ir::Flags flags = 0);
  /// Calls a target's `llvm.name.suffix`.
  Value call(std::string_view name, std::string_view suffix, Type type, const Values& arguments);

  /// `shape` gives the lanes; a scalar shape leaves the value as it is.
  Value splat(const Value& scalar, Type shape);
  Value extract(const Value& vector, int lane);
  Value insert(const Value& vector, const Value& scalar, int lane);
  /// Without `second`, the mask picks from `first` alone. A negative entry leaves its lane undefined.
  Value shuffle(const Value& first, const std::vector<int>& mask, const Value* second = nullptr);
  /// `count` lanes from `first` on, `step` apart. Those past the end are 0.
  Value slice(const Value& vector, int first, int count, int step = 1);
  /// `count` lanes, from the two in turn.
  Value zip(const Value& even, const Value& odd, int count);
  Value concatenate(const Values& parts);

  /// Runs `body` at least once, for a counter from 0 by `step` while it is below `end`.
  void loop(const Value& end, const Value& step, Values& carried, const std::function<void(const Value&)>& body);
  /// `taken()` where the condition holds, else `otherwise`.
  Value branch(const Value& condition, const std::function<Value()>& taken, const Value& otherwise);

  /// Counts work on that many lanes, and refuses a kernel that would take seconds to write.
  void spend(int64_t lanes);
  /// Gives up what has been built.
  Body finish();

 private:
  size_t add(ir::Instruction instruction, int cost);
  Value pure_call(ir::Instruction call);
  void start_block(const ir::Value& label);
  /// Values made by `body` are forgotten after it, since they may not dominate what follows.
  void scoped(const std::function<void()>& body);

  /// By number. The start of a block takes one too: it has no opcode, and is named after the block.
  std::vector<ir::Instruction> instructions_;
  std::vector<int> costs_;
  std::unordered_multimap<size_t, size_t> known_;  ///< The numbers of the pure ones, by their hash.
  ir::Value block_ = ir::Value::label(ir::Name("%entry"));
  int labels_ = 0;
  int64_t spent_ = 0;
};

/// Roughly how many registers a value takes.
inline int registers_for(Type type) { return 1 + type.lanes * std::max(type.bits, 8) / 160; }
inline ir::Value word(int64_t number) { return ir::Value::number(Type::integer(32), static_cast<Bits>(number)); }

}  // namespace convfuzz::gen
