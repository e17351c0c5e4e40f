#include "ir/interpreter/interpreter.hpp"

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir {

Interpretation interpret_main(const Module& module, const Environment& environment) {
  std::optional<Interpretation> first;
  machine::Choices choices;
  size_t budget = machine::kUsualBudget;
  do {
    machine::Machine machine(module, environment, choices, budget);
    Interpretation run = machine::attempt([&] { return machine.run_main(); });
    run.work = machine.spent();
    if (run.status != Interpretation::Status::returned) return run;
    if (first && first->exit_code != run.exit_code)
      return {Interpretation::Status::undefined, 0, "the result depends on " + choices.subjects()};
    first = run;
    budget -= std::min(budget, run.work);
  } while (choices.advance());
  return *first;
}

Interpretation interpret_main(std::string_view module, const Environment& environment) {
  return interpret_main(parse_module(module), environment);
}

bool is_self_contained(const Instruction& instruction) {
  const Op op = instruction.op;
  if (instruction.verbatim || op == Op::unknown_intrinsic || op == Op::trap || op == Op::assume) return false;
  if (op == Op::lifetime_start || op == Op::lifetime_end || op == Op::scope_declaration) return false;
  if (op == Op::target_intrinsic) return machine::find_target_intrinsic(operation_name(instruction)) != nullptr;
  return !is_call(op) || is_intrinsic(op) || machine::find_math_function(instruction.callee) != nullptr;
}

bool is_library_function(Name name) { return machine::find_library_function(name) != nullptr; }

}  // namespace convfuzz::ir
