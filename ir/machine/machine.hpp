#pragma once
#include "ir/machine/memory.hpp"

namespace convfuzz::ir::machine {

class Machine;
struct Step;

/// The operands of one execution of a step. A call's do not include its callee.
struct Inputs {
  Machine& machine;
  const Step& step;
  const std::vector<Value>& registers;

  size_t size() const;
  const Value& operator[](size_t index) const;
  const Shape& shape(size_t index) const;
  const Shape& result() const;
  /// A scalar operand that decides what happens, and so must be defined.
  Bits number(size_t index) const;
};

using Handler = Value (*)(const Inputs&);

enum Flag : unsigned {
  kNoSignedWrap = 1,
  kNoUnsignedWrap = 2,
  kExact = 4,
  kDisjoint = 8,
  kNonNegative = 16,
  kSameSign = 32,
  kInBounds = 64,
  kNoInfinities = 128,
  kNoNans = 256,
  kNoSignedZeros = 512,
  kRewritable = 1024,   ///< It may be contracted or reassociated.
  kApproximate = 2048,  ///< It may use an estimate of a reciprocal or a root.
};

/// An instruction, with everything looked up that does not change between executions.
struct Step {
  enum class Kind { compute, phi, branch, choose, leave };

  Kind kind = Kind::compute;
  const Instruction* source = nullptr;
  std::string name;  ///< The opcode, or the intrinsic without "llvm." and "experimental.", or the callee.
  Handler handler = nullptr;
  const Operation* operation = nullptr;
  const Function* callee = nullptr;
  unsigned flags = 0;
  size_t alignment = 0;
  const Shape* result = nullptr;
  const Shape* subject = nullptr;
  size_t slot = 0;
  std::vector<size_t> slots;
  std::vector<const Shape*> shapes;
  std::vector<size_t> targets;  ///< The blocks that its labels name.
};

/// A function that is ready to run.
struct Routine {
  const Function* function = nullptr;
  std::unordered_map<std::string, size_t> slots;
  std::vector<Value> registers;  ///< As a call starts: only the constants are set.
  std::vector<std::vector<Step>> blocks;
};

class Machine {
 public:
  /// Some things are the compiler's to choose: addresses, and the lanes of a partial reduction. A machine that is
  /// `contrary` chooses them differently, so a result that both agree on does not depend on them.
  Machine(const Module& module, int vscale, bool contrary);

  /// Throws Stop.
  Value call(const Function& function, const std::vector<Value>& arguments);
  Value constant(const Operand& operand);
  /// Stack memory, which ends with the current call.
  Bits allocate_local(size_t size, size_t alignment);
  void spend(size_t work);
  size_t spent() const { return spent_; }
  /// Allows less work than the usual budget.
  void limit_work(size_t work) { budget_ = std::min(budget_, work); }
  /// Whether to make the contrary choice.
  bool choose_freely();
  bool chose_freely() const { return chose_freely_; }
  int vscale() const { return vscale_; }

  Memory memory;
  Shapes shapes;
  std::function<void(const Function&, const std::vector<Value>& arguments)> on_entry;
  /// Called before the terminator of each block.
  std::function<void(const Routine&, size_t block, const std::vector<Value>& registers)> on_block;

 private:
  const Routine& prepare(const Function& function);
  Step prepare(const Instruction& instruction, Routine& routine, unsigned flags);
  void check_arguments(const Function& function, const std::vector<Value>& arguments);
  Value run(const Routine& routine, std::vector<Value>& registers);
  Value compute(const Step& step, const std::vector<Value>& registers);
  Value expression(const Operand& operand);
  Bits global(const std::string& name);

  const Module& module_;
  int vscale_;
  bool contrary_;
  bool chose_freely_ = false;
  size_t spent_ = 0;
  size_t budget_ = 300'000'000;
  int depth_ = 0;
  std::vector<Bits> locals_;
  std::unordered_map<std::string, Bits> globals_;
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

/// The exit status of `main`. Throws Stop.
int run_main(const Module& module, Machine& machine);
/// What `body` returns, or why it stopped. Malformed IR shows as an operand or a lane that is not there.
Interpretation attempt(const std::function<int()>& body);

/// One lane of an elementwise operation, with what poison, unknown bits and flags make of it.
Cell apply_to_lane(const Operation& operation, Type from, Type to, unsigned flags, std::span<const Cell> operands);
Value apply_lanewise(const Inputs& in);
/// For integers above i64.
Value apply_wide(const Inputs& in);

// Each gives null for a name that it does not know.
Handler find_instruction(std::string_view name);
Handler find_intrinsic(std::string_view name);
Handler find_memory_call(std::string_view name);
Handler find_target_intrinsic(std::string_view name);

struct NamedHandler {
  std::string_view name;
  Handler handler;
};

inline Handler find_handler(std::span<const NamedHandler> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedHandler::name);
  return found == table.end() ? nullptr : found->handler;
}

inline size_t Inputs::size() const { return step.slots.size(); }
inline const Value& Inputs::operator[](size_t index) const { return registers[step.slots.at(index)]; }
inline const Shape& Inputs::shape(size_t index) const { return *step.shapes.at(index); }
inline const Shape& Inputs::result() const { return *step.result; }

}  // namespace convfuzz::ir::machine
