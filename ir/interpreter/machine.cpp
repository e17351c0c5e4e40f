#include "ir/interpreter/machine.hpp"

#include <stdexcept>

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kWorkPerStep = 8;
constexpr size_t kLargestValue = size_t{1} << 22;

/// All phis of a block read before any writes.
size_t enter_block(const std::vector<Step>& steps, size_t from, std::vector<Lanes>& registers,
                   std::vector<Lanes>& incoming) {
  size_t count = 0;
  for (; steps.at(count).op == Op::phi; ++count) {
    const Step& phi = steps[count];
    const auto edge = static_cast<size_t>(std::ranges::find(phi.targets, from) - phi.targets.begin());
    if (count == incoming.size()) incoming.emplace_back();
    incoming[count] = registers[phi.slots.at(edge)];
    if (phi.flags == 0) continue;
    for (Cell& cell : incoming[count]) cell = with_fast_math(cell, phi.result->lane, phi.flags);
  }
  for (size_t at = 0; at < count; ++at) registers[steps[at].slot].swap(incoming[at]);
  return count;
}

size_t next_block(const Step& step, const std::vector<Lanes>& registers) {
  if (step.slots.empty() || step.op == Op::invoke) return step.targets.at(0);  // Nothing that is modelled unwinds.
  if (step.shapes[0]->wide()) unsupported("a switch on a wide integer");
  const Cell cell = registers[step.slots[0]].at(0);
  if (!cell.known()) undefined("a branch on a value that is undefined, or that LLVM may compute otherwise");
  if (step.op == Op::br) return step.targets.at(cell.bits != 0 ? 0 : 1);
  for (size_t option = 1; option < step.slots.size(); ++option) {
    if (registers[step.slots[option]].at(0).bits == cell.bits) return step.targets.at(option);
  }
  return step.targets.at(0);
}

}  // namespace

std::string Step::name() const {
  return std::string(op != Op::call ? operation_name(*source) : special ? "asm" : source->callee.text());
}

Bits Inputs::number(size_t index) const {
  const Cell cell = (*this)[index].at(0);
  if (!cell.known()) undefined("an undefined operand of " + step.name());
  return cell.bits;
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

Machine::Machine(const Module& module, const Environment& environment, Choices& free_choices, size_t budget)
    : nodes(module),
      shapes(module, environment),
      choices(free_choices),
      module_(module),
      environment_(environment),
      budget_(budget),
      survey_(module, environment, nodes) {
  for (const Function& function : module.functions) functions_[function.name] = &function;
  for (const Variable& variable : module.variables) variables_[variable.name] = &variable;
}

void Machine::spend(size_t work) {
  if (work > kLargestValue || (spent_ += work + kWorkPerStep) > budget_) unsupported("more work than the budget");
}

Object& Machine::allocate_local(size_t size, size_t alignment) {
  return *locals_.emplace_back(&memory.allocate(Object::Home::stack, size, alignment));
}

Lanes Machine::compute(const Step& step, const std::vector<Lanes>& registers, std::vector<const Lanes*>& operands) {
  if (step.stop) throw Stop{*step.stop};
  size_t work = step.result->cells;
  operands.clear();
  for (size_t index = 0; index < step.slots.size(); ++index) {
    operands.push_back(&registers[step.slots[index]]);
    if (operands.back()->size() != step.shapes[index]->cells) unsupported("a malformed " + step.name());
    work = std::max(work, step.shapes[index]->cells);
  }
  spend(work);
  current_ = &step;
  const Aliasing::ClaimId claim = step.annotations.claim, outer = claim != 0 ? aliasing.enter(claim) : 0;
  const size_t outer_loops = memory.parallel_loops.size();
  for (ParallelLoop* loop : step.parallel_loops) memory.parallel_loops.push_back(loop);
  memory.reads_invariant = step.annotations.invariant;
  Lanes value;
  if (step.contract.is_empty) {
    value = step.handler({*this, step, operands});
  } else {
    std::vector<Lanes> arguments;
    for (const Lanes* operand : operands) arguments.push_back(*operand);
    value = honour(step.contract, step.shapes, *step.result, std::move(arguments), [&](const std::vector<Lanes>& lent) {
      std::ranges::transform(lent, operands.begin(), [](const Lanes& argument) { return &argument; });
      return step.handler({*this, step, operands});
    });
  }
  memory.reads_invariant = false;
  if (!step.parallel_loops.empty()) memory.parallel_loops.resize(outer_loops);
  if (claim != 0) aliasing.restore(outer);
  if (value.size() != step.result->cells) unsupported("a malformed " + step.name());
  if (!step.annotations.result.is_empty) step.annotations.result.apply(value, *step.result, memory);
  return value;
}

Lanes Machine::run(Routine& routine, std::vector<Lanes>& registers) {
  std::vector<const Lanes*> operands;
  std::vector<Lanes> incoming;
  for (size_t block = 0, previous = 0;;) {
    const std::vector<Step>& steps = routine.blocks.at(block);
    size_t at = enter_block(steps, previous, registers, incoming);
    for (; steps.at(at).handler != nullptr || steps[at].stop; ++at) {
      registers[steps[at].slot] = compute(steps[at], registers, operands);
      if (steps[at].op == Op::invoke) break;
    }
    spend(at);
    if (on_block) on_block(routine, block, registers);
    const Step& last = steps[at];
    if (last.op == Op::ret) return last.slots.empty() ? Lanes() : registers[last.slots[0]];
    previous = block;
    block = next_block(last, registers);
    for (ParallelLoop& loop : routine.parallel_loops) loop.follow(previous, block);
  }
}

}  // namespace convfuzz::ir::machine
