#pragma once
#include "ir/interpreter/choices.hpp"
#include "ir/interpreter/promises.hpp"
#include "ir/interpreter/survey.hpp"
#include "ir/text/special.hpp"

namespace convfuzz::ir::machine {

class Machine;
class ProbedCall;
struct Step;

/// The operands of one execution of a step.
struct Inputs {
  Machine& machine;
  const Step& step;
  std::span<const Lanes* const> values;

  size_t size() const { return values.size(); }
  const Lanes& operator[](size_t index) const;
  const Shape& shape(size_t index) const;
  const Shape& result() const;
  /// A scalar operand that decides what happens, and so must be defined.
  Bits number(size_t index) const;
};

using Handler = Lanes (*)(const Inputs&);

/// An instruction, with everything looked up that does not change between executions.
struct Step {
  const Instruction* source = nullptr;
  Op op = Op::unknown;
  Handler handler = nullptr;  ///< Null for a phi and for a terminator that goes on.
  const Arithmetic* arithmetic = nullptr;
  const Function* caller = nullptr;
  const Function* callee = nullptr;  ///< Null when its last operand points to it.
  Flags flags = 0;
  size_t alignment = 0;
  const Shape* result = nullptr;
  const Shape* subject = nullptr;
  size_t slot = 0;
  std::vector<size_t> slots;
  std::vector<const Shape*> shapes;
  std::vector<size_t> targets;  ///< The blocks that its labels name, or the operands that assembly gives back.
  Contract contract;
  Annotations annotations;
  std::optional<Interpretation> stop;         ///< Why it cannot be run. That matters only if it is reached.
  std::shared_ptr<const Special> special;     ///< For an atomic or assembly, whose `source` is within.
  std::vector<ParallelLoop*> parallel_loops;  ///< Those that speak of its accesses.
  bool starts_dead = false;                   ///< An alloca that has a `lifetime.start`.
  bool has_open_lanes = false;                ///< A partial reduction whose lanes are not only summed.
  std::optional<size_t> stride;  ///< Of a float induction that may be regrouped: the operand that is its step.
  mutable size_t turns = 0;      ///< Counts executions, where each may choose for itself.
  mutable std::shared_ptr<ProbedCall> probe;  ///< Once the processor has been asked.

  /// For messages.
  std::string name() const;
};

/// A function that is ready to run.
struct Routine {
  const Function* function = nullptr;
  Contract contract;
  std::vector<const Shape*> parameters;
  std::unordered_map<Name, size_t> slots;
  std::vector<Lanes> registers;  ///< As a call starts: only the constants are set.
  std::vector<std::vector<Step>> blocks;
  std::vector<ParallelLoop> parallel_loops;
  int calls_under_way = 0;
};

/// In lanes, with a few more for each instruction: some seconds.
constexpr size_t kUsualBudget = 300'000'000;

/// One run. Its members throw Stop.
class Machine {
 public:
  Machine(const Module& module, const Environment& environment, Choices& free_choices, size_t budget = kUsualBudget);

  /// Runs the constructors and `main`, and gives the exit status.
  int run_main();
  Lanes call(const Function& function, std::vector<Lanes> arguments);
  /// The call that a step makes of a definition or of the C library.
  Lanes call_from(const Inputs& in);
  Lanes constant(const Value& value);
  /// Refuses what can act without being called.
  void check_module() const;
  /// Whether a call has stored to a variable of the module.
  bool has_changed_variables();
  /// Stack memory, which ends with the current call.
  Object& allocate_local(size_t size, size_t alignment);
  void spend(size_t work);
  size_t spent() const { return spent_; }
  const Environment& environment() const { return environment_; }
  /// The one that was begun last.
  const Step* current_step() const { return current_; }
  int vscale() const { return std::max(environment_.vscale, 1); }
  /// Whether any float operation may be regrouped or fused, so that floats must carry their history.
  bool keeps_history() const { return survey_.regroups; }

  /// These check a call of the C library against what the calls under way have promised.
  void use_hidden_state() const;
  void check_free() const;
  void check_exit() const;

  Nodes nodes;
  Aliasing aliasing{nodes};
  Memory memory{aliasing};
  Shapes shapes;
  Choices& choices;
  std::function<void(const Function&, const std::vector<Lanes>& arguments)> on_entry;
  /// Called before the terminator of each block.
  std::function<void(const Routine&, size_t block, const std::vector<Lanes>& registers)> on_block;

 private:
  using Body = std::function<Lanes(const std::vector<Lanes>& arguments)>;

  void run_constructors();
  /// Replaces each `byval` argument by a pointer to a copy.
  void copy_by_value(const Contract& contract, std::vector<Lanes>& arguments);
  Routine& prepare(const Function& function);
  Step prepare(const Instruction& written, Routine& routine);
  void prepare_call(Step& step, const Routine& routine);
  /// Runs `body` on the arguments, and holds it to the contract.
  Lanes honour(const Contract& contract, std::span<const Shape* const> of_arguments, const Shape& of_result,
               std::vector<Lanes> arguments, const Body& body);
  Lanes run(Routine& routine, std::vector<Lanes>& registers);
  Lanes compute(const Step& step, const std::vector<Lanes>& registers, std::vector<const Lanes*>& operands);
  Lanes expression(const Instruction& instruction);
  Bits global(Name name);
  Bits place(const Variable& variable);

  const Module& module_;
  const Environment& environment_;
  size_t budget_;
  Survey survey_;
  size_t spent_ = 0;
  const Step* current_ = nullptr;
  int depth_ = 0;
  std::vector<Object*> locals_;
  size_t frame_ = 0;                        ///< Where those of the innermost call begin.
  std::vector<const Contract*> contracts_;  ///< Of the calls under way.
  std::unordered_map<Name, const Function*> functions_;
  std::unordered_map<Name, const Variable*> variables_;
  std::unordered_map<Name, Bits> globals_;
  std::unordered_map<const Function*, Routine> routines_;
};

/// Bounds the recursion of calls and of nested constants.
class Nesting {
 public:
  explicit Nesting(int& depth) : depth_(depth) {
    if (depth_ >= 100) unsupported("calls or constants that nest too deeply");
    ++depth_;
  }
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  int& depth_;
};

/// What `body` returns, or why it stopped. Malformed IR shows as an operand or a lane that is not there.
Interpretation attempt(const std::function<int()>& body);

/// One lane of an elementwise operation, with what poison, unknown bits and flags make of it.
Cell apply_to_lane(const Arithmetic& arithmetic, Type from, Type to, Flags flags, std::span<const Cell> operands,
                   bool keeps_history);
/// What the flags of a select, a phi or a call make of its result.
Cell with_fast_math(Cell cell, Type type, Flags flags);
Lanes apply_lanewise(const Inputs& in);
/// For integers above i64.
Lanes apply_wide(const Inputs& in);
/// A decimal of any length.
Lanes wide_constant(std::string_view digits, const Shape& shape);
/// One lane of a comparison, a sum or a difference in which an address takes part. Nothing for another operation.
std::optional<Cell> apply_to_addresses(const Inputs& in, Cell a, Cell b);
Lanes run_address_cast(const Inputs& in);
/// The allocas that have a `lifetime.start`, with the pointers that lead from them to it.
Names allocas_with_lifetimes(const Function& function);
/// For a target intrinsic that `find_target_intrinsic` does not know. The environment must have a processor.
Lanes ask_processor(const Inputs& in);
/// The handler of a step that is `special`.
Handler prepare_special(Step& step);

// Each gives null for what it does not know.
Handler find_instruction(Op op);
Handler find_intrinsic(Op op);
Handler find_memory_intrinsic(Op op);
Handler find_target_intrinsic(std::string_view name);
Handler find_library_function(Name name);
Handler find_math_function(Name name);
Handler find_math_intrinsic(Op op);
/// Whether it is `stdout` or `stderr`.
bool is_stream(Name name);

template <class Key>
struct HandlerOf {
  Key key;
  Handler handler;
};
using NamedHandler = HandlerOf<std::string_view>;

template <class Key, size_t Count>
Handler find_handler(const HandlerOf<Key> (&table)[Count], const Key& key) {
  const auto* found = std::ranges::find(table, key, &HandlerOf<Key>::key);
  return found == std::end(table) ? nullptr : found->handler;
}

inline const Shape& Inputs::shape(size_t index) const { return *step.shapes.at(index); }
inline const Shape& Inputs::result() const { return *step.result; }
inline const Lanes& Inputs::operator[](size_t index) const {
  if (index >= size()) throw std::out_of_range("a missing operand");
  return *values[index];
}

}  // namespace convfuzz::ir::machine
