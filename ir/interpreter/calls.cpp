// Starts a program, and makes calls under their contracts.
#include <fmt/format.h>

#include "ir/interpreter/machine.hpp"
#include "ir/text/facts.hpp"

namespace convfuzz::ir::machine {
namespace {

bool passes_vectors(Type signature) {
  const std::function<bool(Type)> holds_vector = [&](Type type) {
    return type.kind != Type::Kind::pointer ? type.is_vector() || std::ranges::any_of(type.members(), holds_vector)
                                            : type.is_vector();
  };
  return holds_vector(signature);
}

/// The attributes that decide in which registers vectors are passed.
Attributes registers_of(const Function& function) {
  Attributes attributes = function.attributes;
  std::erase_if(attributes, [](const Attribute& attribute) {
    return attribute.kind < Attr::target_cpu || attribute.kind > Attr::vector_width;
  });
  std::ranges::sort(attributes, {}, [](const Attribute& attribute) { return attribute.key.text(); });
  return attributes;
}

void check_match(const Step& step, const Function& callee, Name convention) {
  const Instruction& call = *step.source;
  const Type signature = callee.signature();
  std::vector<Type> types;
  for (const Value& argument : call.arguments()) types.push_back(argument.type);
  // One module may spell a pointer both ways.
  const auto opaque = [](Type type) {
    return type.transformed(
        [](Type part) { return part.kind == Type::Kind::pointer ? part.with_element(Type::opaque_pointer()) : part; });
  };
  const Type called = call.subject != Type::unknown() ? call.subject : Type::function(call.type, types, false);
  if (called != signature && opaque(called) != opaque(signature))
    undefined(fmt::format("a call of {} with another signature than its own", callee.name.text()));
  if (step.contract.convention != convention)
    undefined(fmt::format("a call of {} with another convention than its own", callee.name.text()));
  if (passes_vectors(signature) && registers_of(callee) != registers_of(*step.caller))
    unsupported(fmt::format("vectors that {} gets from a function for another target", callee.name.text()));
}

}  // namespace

void Machine::check_module() const {
  if (!environment_.unmodelled.empty()) unsupported("the flag " + environment_.unmodelled);
  for (const Entity& entity : module_.entities) {
    const bool is_odd =
        entity.kind == Entity::Kind::layout ? !is_usual_layout(entity) : entity.kind == Entity::Kind::unknown;
    if (is_odd || entity.kind == Entity::Kind::assembly) unsupported(entity.text.substr(0, 60));
  }
  for (const Variable& variable : module_.variables) {
    if (variable.role() == Variable::Role::destructors) unsupported(std::string(variable.name.text()));
    const Attribute* section = find(variable.placement, Attr::unknown);
    if (section != nullptr && variable.role() == Variable::Role::data)
      unsupported(fmt::format("the {} of {}", section->key.text(), variable.name.text()));
  }
  // LLVM knows what these do, and makes calls of them by itself.
  for (const Function& function : module_.functions) {
    if (function.is_defined() && find_library_function(function.name) != nullptr)
      unsupported(fmt::format("a definition of {}", function.name.text()));
  }
}

void Machine::run_constructors() {
  const auto list = std::ranges::find(module_.variables, Variable::Role::constructors, &Variable::role);
  if (list == module_.variables.end() || !list->initial.contents) return;
  std::map<Bits, const Function*> by_priority;
  for (const Value& entry : list->initial.contents->items) {
    const Lanes fields = constant(entry);
    const Object* object = memory.find(fields.at(1).bits);
    if (object == nullptr || object->function == nullptr) undefined("a constructor that is no function");
    if (!by_priority.emplace(fields[0].bits, object->function).second)
      undefined("two constructors of one priority, whose order is open");
  }
  for (const auto& [priority, function] : by_priority) call(*function, {});
}

int Machine::run_main() {
  const Function* main = module_.main();
  if (main == nullptr || main->type != Type::integer(32)) unsupported("a module without a main that returns an i32");
  check_module();
  if (prepare(*main).contract.convention) undefined("a main with another convention than that of C");
  run_constructors();
  std::vector<Lanes> arguments;
  // There is one argument. Its text is not modelled.
  for (const Value& parameter : main->parameters) {
    const bool is_count = arguments.empty() && parameter.type == Type::integer(32);
    if (!is_count && !parameter.type.is_pointer()) undefined("a main with other parameters than those of C");
    arguments.push_back({{is_count ? 1 : memory.allocate(Object::Home::global, 16, 8).address}});
  }
  const Lanes status = call(*main, arguments);
  if (!status.at(0).known()) undefined("main returns a value that is undefined, or that LLVM may compute otherwise");
  return static_cast<int>(status[0].bits);
}

Lanes Machine::honour(const Contract& contract, std::span<const Shape* const> of_arguments, const Shape& of_result,
                      std::vector<Lanes> arguments, const Body& body) {
  const bool restricts = contract.effects != Effects();
  const size_t first = memory.mark();
  std::optional<Lanes> promised_result;
  for (size_t index = 0; index < arguments.size(); ++index) {
    static const Promise nothing;
    const Promise& promise = index < contract.arguments.size() ? contract.arguments[index] : nothing;
    promise.apply(arguments[index], *of_arguments[index], memory);
    if (promise.returned) promised_result = arguments[index];
    // The caller's stores to these bytes may be deleted.
    for (const auto& [begin, end] : promise.initialized)
      std::ranges::fill(memory.access({arguments[index].at(0).bits + begin}, end - begin, 1, true), Byte{});
    if (!of_arguments[index]->pointer || !(promise.terms || restricts)) continue;
    for (Cell& cell : arguments[index]) cell = memory.lend(cell, promise.terms.value_or(Terms()));
  }
  const size_t last = memory.mark();
  if (restricts) memory.restrictions.push_back({contract.effects, first, last});
  contracts_.push_back(&contract);
  Lanes result = body(arguments);
  contracts_.pop_back();
  if (restricts) memory.restrictions.pop_back();
  memory.end_loans(first, last, of_result.pointer || of_result.aggregate ? &result : nullptr);

  if (contract.noreturn) undefined("a return from a noreturn function");
  const auto same = [](const Cell& a, const Cell& b) { return a.known() && b.known() && a.bits == b.bits; };
  if (promised_result && !std::ranges::equal(*promised_result, result, same))
    undefined("a result that is not the returned argument");
  contract.result.apply(result, of_result, memory);
  if (contract.result.terms) {
    const Object* object = memory.find(result.at(0).bits);
    if (object != nullptr && (object->home != Object::Home::heap || !memory.is_younger(*object, last)))
      undefined("a noalias result that is not newly allocated");
  }
  return result;
}

Lanes Machine::call(const Function& function, std::vector<Lanes> arguments) {
  const Nesting nesting(depth_);
  Routine& routine = prepare(function);
  if (arguments.size() != function.parameters.size() || function.variadic || !function.is_defined())
    unsupported(fmt::format("this call of {}", function.name.text()));
  if (routine.calls_under_way++ > 0 && routine.contract.norecurse) undefined("recursion in a norecurse function");
  spend(routine.registers.size());
  if (on_entry) on_entry(function, arguments);
  Lanes result = honour(routine.contract, routine.parameters, shapes[function.type], std::move(arguments),
                        [&](const std::vector<Lanes>& lent) {
                          std::vector<Lanes> registers = routine.registers;
                          for (size_t index = 0; index < lent.size(); ++index)
                            registers[routine.slots.at(function.parameters[index].name)] = lent[index];
                          const size_t outer_locals = locals_.size();
                          Lanes returned = run(routine, registers);
                          for (; locals_.size() > outer_locals; locals_.pop_back()) memory.release(*locals_.back());
                          return returned;
                        });
  --routine.calls_under_way;
  return result;
}

Lanes Machine::call_from(const Inputs& in) {
  const Step& step = in.step;
  const Function* callee = step.callee;
  std::vector<Lanes> arguments;
  for (size_t index = 0; index < step.source->arguments().size(); ++index) arguments.push_back(in[index]);
  if (callee == nullptr) {
    const Bits address = in.number(in.size() - 1);
    const Object* object = memory.find(address);
    if (object == nullptr || object->function == nullptr || memory.offset_of(address) != 0)
      undefined("a call of what is no function");
    callee = object->function;
  }
  const Handler library = callee->is_defined() ? nullptr : find_library_function(callee->name);
  if (!callee->is_defined() && library == nullptr) unsupported(fmt::format("the function {}", callee->name.text()));
  const Contract& contract = prepare(*callee).contract;
  check_match(step, *callee, contract.convention);
  if (library != nullptr && contract.convention) undefined("a call of the C library with another convention");
  // The frame of the caller may be gone by then.
  for (size_t index = 0; (step.flags & (kTail | kMustTail)) != 0 && index < arguments.size(); ++index) {
    const Object* object = in.shape(index).pointer ? memory.find(arguments[index].at(0).bits) : nullptr;
    if (object != nullptr &&
        std::find(locals_.begin() + static_cast<ptrdiff_t>(frame_), locals_.end(), object) != locals_.end())
      undefined("a tail call that is given an alloca of its caller");
  }
  const size_t outer_frame = std::exchange(frame_, locals_.size());
  Lanes result = library == nullptr ? call(*callee, std::move(arguments))
                                    : honour(contract, step.shapes, *step.result, std::move(arguments),
                                             [&](const std::vector<Lanes>& lent) {
                                               std::vector<const Lanes*> operands;
                                               for (const Lanes& argument : lent) operands.push_back(&argument);
                                               return library({*this, step, operands});
                                             });
  frame_ = outer_frame;
  for (Cell& cell : result) cell = with_fast_math(cell, step.result->lane, step.flags);
  return result;
}

void Machine::use_hidden_state() const {
  if (std::ranges::any_of(contracts_,
                          [](const Contract* contract) { return contract->effects.inaccessible != kReadWrite; }))
    undefined("a call of the C library that the memory attribute of a function rules out");
}

void Machine::check_free() const {
  if (std::ranges::any_of(contracts_, &Contract::nofree)) undefined("a free within a nofree function");
}

void Machine::check_exit() const {
  use_hidden_state();
  if (std::ranges::any_of(contracts_, &Contract::willreturn)) undefined("an exit within a willreturn function");
}

}  // namespace convfuzz::ir::machine
