#include "ir/machine/machine.hpp"

#include <stdexcept>

#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

/// In lanes, with a few more for each instruction: some seconds.

constexpr size_t kWorkPerStep = 8;
constexpr size_t kLargestValue = size_t{1} << 22;

/// All phis of a block read before any writes.
size_t enter_block(const std::vector<Step>& steps, size_t from, std::vector<Value>& registers) {
  std::vector<Value> incoming;
  for (size_t at = 0; steps.at(at).kind == Step::Kind::phi; ++at) {
    const auto& targets = steps[at].targets;
    const auto edge = static_cast<size_t>(std::ranges::find(targets, from) - targets.begin());
    incoming.push_back(registers[steps[at].slots.at(edge)]);
  }
  for (size_t at = 0; at < incoming.size(); ++at) registers[steps[at].slot] = std::move(incoming[at]);
  return incoming.size();
}

size_t next_block(const Inputs& in) {
  if (in.size() == 0) return in.step.targets.at(0);
  if (in.shape(0).wide) unsupported("a switch on a wide integer");
  if (!in[0].at(0).known()) undefined("a branch on a value that is undefined, or that LLVM may compute otherwise");
  const Bits value = in[0][0].bits;
  if (in.step.kind == Step::Kind::branch) return in.step.targets.at(value != 0 ? 0 : 1);
  for (size_t option = 1; option < in.size(); ++option) {
    if (in.number(option) == value) return in.step.targets.at(option);
  }
  return in.step.targets.at(0);
}

}  // namespace

Bits Inputs::number(size_t index) const {
  const Cell cell = (*this)[index].at(0);
  if (!cell.known()) undefined("an undefined operand of " + step.name);
  return cell.bits;
}

int run_main(const Module& module, Machine& machine) {
  const Function* main = module.function("@main");
  if (main == nullptr || !main->is_defined()) unsupported("a module without main");
  std::vector<Value> arguments;
  // There is one argument. Its text is not modelled, and reading it counts as undefined.
  for (const Operand& parameter : main->parameters)
    arguments.push_back({is_pointer(parameter.type) ? kPoison : Cell{1}});
  const Value status = machine.call(*main, arguments);
  if (status.size() != 1 || !status[0].known()) {
    undefined("main returns a value that is undefined, or that LLVM may compute otherwise");
  }
  return static_cast<int>(status[0].bits);
}

Interpretation attempt(const std::function<int()>& body) {
  try {
    return {Interpretation::Status::returned, body()};
  } catch (const Stop& stop) {
    return stop.outcome;
  } catch (const std::out_of_range&) {
    return {Interpretation::Status::unsupported, 0, "malformed IR"};
  }
}

Machine::Machine(const Module& module, int vscale, bool contrary)
    : memory(contrary),
      shapes(module, std::max(vscale, 1)),
      module_(module),
      vscale_(std::max(vscale, 1)),
      contrary_(contrary) {}

void Machine::spend(size_t work) {
  if (work > kLargestValue || (spent_ += work + kWorkPerStep) > budget_) unsupported("more work than the budget");
}

bool Machine::choose_freely() {
  chose_freely_ = true;
  return contrary_;
}

Bits Machine::allocate_local(size_t size, size_t alignment) {
  return locals_.emplace_back(memory.allocate(size, alignment));
}

void Machine::check_arguments(const Function& function, const std::vector<Value>& arguments) {
  if (arguments.size() != function.parameters.size()) unsupported("a variadic or mismatched call of " + function.name);
  const auto object = [&](size_t index) {
    return is_pointer(function.parameters[index].type) ? memory.find(arguments[index].at(0).bits) : nullptr;
  };
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string& attributes = function.parameters[index].attributes;
    if (attributes.empty()) continue;
    if (contains(attributes, "byval")) unsupported("a byval argument");
    if (contains(attributes, "noundef") && !std::ranges::all_of(arguments[index], &Cell::known)) {
      undefined("an undefined argument of " + function.name);
    }
    if (object(index) == nullptr) continue;
    memory.claim_alignment(arguments[index][0], stated_alignment(attributes));
    for (size_t other = 0; other < arguments.size() && contains(attributes, "noalias"); ++other) {
      if (other != index && object(other) == object(index)) unsupported("noalias arguments within one object");
    }
  }
}

Value Machine::call(const Function& function, const std::vector<Value>& arguments) {
  const Nesting nesting(depth_);
  check_arguments(function, arguments);
  const Routine& routine = prepare(function);
  spend(routine.registers.size());
  std::vector<Value> registers = routine.registers;
  for (size_t index = 0; index < arguments.size(); ++index) {
    registers[routine.slots.at(function.parameters[index].value)] = arguments[index];
  }
  if (on_entry) on_entry(function, arguments);
  const size_t outer_locals = locals_.size();
  Value result = run(routine, registers);
  for (; locals_.size() > outer_locals; locals_.pop_back()) memory.find(locals_.back())->live = false;
  return result;
}

Value Machine::compute(const Step& step, const std::vector<Value>& registers) {
  size_t work = step.result->cells;
  for (size_t index = 0; index < step.slots.size(); ++index) {
    if (registers[step.slots[index]].size() != step.shapes[index]->cells) unsupported("a malformed " + step.name);
    work = std::max(work, step.shapes[index]->cells);
  }
  spend(work);
  Value value = step.handler({*this, step, registers});
  if (value.size() != step.result->cells) unsupported("a malformed " + step.name);
  return value;
}

Value Machine::run(const Routine& routine, std::vector<Value>& registers) {
  for (size_t block = 0, previous = 0;;) {
    const std::vector<Step>& steps = routine.blocks.at(block);
    size_t at = enter_block(steps, previous, registers);
    for (; steps.at(at).kind == Step::Kind::compute; ++at) registers[steps[at].slot] = compute(steps[at], registers);
    spend(at);
    if (on_block) on_block(routine, block, registers);
    const Inputs last{*this, steps[at], registers};
    if (last.step.kind == Step::Kind::leave) return last.size() > 0 ? last[0] : Value();
    previous = block;
    block = next_block(last);
  }
}

}  // namespace convfuzz::ir::machine
