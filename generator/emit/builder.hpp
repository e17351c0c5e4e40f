#pragma once
#include <functional>
#include <memory>
#include <stdexcept>
#include <unordered_map>

#include "generator/expression.hpp"

namespace convfuzz::gen {

/// The schedule does not fit the workload.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr Type kIndexType = Type::integer(64);

struct Value {
  Type type;
  std::string text;
  int id = -1;                 ///< Of the instruction that defines it.
  std::vector<Bits> constant;  ///< Empty when unknown; one for a splat; else one for each lane.

  Bits lane(size_t i) const { return constant[constant.size() == 1 ? 0 : i]; }
  bool is(Bits bits) const { return constant.size() == 1 && constant[0] == bits; }
  std::string typed() const { return type.text() + " " + text; }
};

/// Writes the body of one function. It folds constants, reuses equal values and drops unused ones, since compile
/// time grows faster than size.
class Builder {
 public:
  using Values = std::vector<Value>;
  struct Body {
    std::string text;
    std::string declarations;
    int since = 6;
    int instructions = 0;
    int cost = 0;  ///< Roughly the machine instructions that it becomes.
  };

  Value constant(Type type, std::vector<Bits> lanes);
  Value number(Type type, int64_t value) { return constant(type, {whole(value, type)}); }
  /// An instruction whose result depends only on its text. `cost` 0 takes it from the type.
  Value pure(Type type, std::string text, int cost = 0);
  /// One that must not be merged with an equal one, such as a load from memory that changes.
  Value fresh(Type type, std::string text, int cost = 0);
  void effect(std::string text, int cost = 1);
  static Value named(Type type, int id);

  /// An ir::Operation. `to` is the element type of the result.
  Value apply(const ir::Operation& operation, const Values& operands, Type to, std::string_view flags = "");
  Value apply(std::string_view name, const Values& operands, std::string_view flags = "");
  /// Extends, truncates or converts between floats; `to` is an element type.
  Value resize(const Value& value, Type to, bool with_sign);
  Value bitcast(const Value& value, Type to);
  /// Runs a program on all lanes. The result of each comparison goes through `on_flags`.
  Value run(const Program& program, const Values& inputs,
            const std::function<Value(const Value&)>& on_flags = std::identity());
  /// The value as a function that is not inlined gives it back, so that it goes by the calling convention.
  Value through_call(const Value& value);
  /// Declares `llvm.name.suffix` and returns the text of a call. Each argument is a type and a value.
  std::string call_text(const std::string& result, std::string_view name, const std::string& suffix,
                        const std::vector<std::pair<std::string, std::string>>& arguments, std::string_view flags = "");
  Value call(Type type, std::string_view name, const std::string& suffix, const Values& arguments,
             std::string_view flags = "");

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
  Body finish() const;

 private:
  struct Line {
    std::string text;
    enum class Role : uint8_t { value, effect, label } role;
    int since = 6;
    int cost = 1;
    std::string declaration;
  };

  int add(Line line);
  void start_block(const std::string& label);
  /// Values made by `body` are forgotten after it, since they may not dominate what follows.
  void scoped(const std::function<void()>& body);

  std::vector<Line> lines_;
  std::unordered_map<std::string, int> known_;
  std::string block_ = "entry";
  int labels_ = 0;
  int64_t spent_ = 0;
  Line pending_;  ///< What the last call_text needs, for the line that uses it.
};

}  // namespace convfuzz::gen
