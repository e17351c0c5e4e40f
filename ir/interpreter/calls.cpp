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

/// Those that say how a value is passed, and so must be the same on a call and on its callee.
std::vector<std::string_view> passing_attributes(const Attributes& attributes) {
  std::vector<std::string_view> words;
  for (const Attribute& attribute : attributes) {
    const Attr kind = attribute.kind;
    const bool passes = kind == Attr::extension || kind == Attr::in_register || kind == Attr::sret ||
                        kind == Attr::byval || attribute.key.text() == "alignstack" ||
                        (kind == Attr::align && find(attributes, Attr::byval) != nullptr);
    if (passes) words.insert(words.end(), {attribute.key.text(), attribute.argument.text()});
  }
  std::ranges::sort(words);
  return words;
}

void check_passing(const Instruction& call, const Function& callee) {
  const auto check = [&](const Attributes& ours, const Attributes& theirs) {
    if (passing_attributes(ours) != passing_attributes(theirs))
      undefined(fmt::format("a call of {} that passes a value in another way than it takes it", callee.name.text()));
    const auto is_unusual = [&](Attr kind) { return find(ours, kind) != nullptr; };
    if (!callee.is_defined() && std::ranges::any_of(std::array{Attr::in_register, Attr::sret, Attr::byval}, is_unusual))
      undefined("a call of the C library with another convention");
  };
  check(call.result_attributes, callee.result_attributes);
  for (size_t index = 0; index < call.arguments().size(); ++index) {
    check(call.operands[index].attributes,
          index < callee.parameters.size() ? callee.parameters[index].attributes : Attributes());
  }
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
  check_passing(call, callee);
  if (passes_vectors(signature) && registers_of(callee) != registers_of(*step.caller))
    unsupported(fmt::format("vectors that {} gets from a function for another target", callee.name.text()));
}

}  // namespace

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
  const auto is_known = [](const Lanes& value) { return std::ranges::all_of(value, &Cell::known); };
  if (contract.makes_no_poison && std::ranges::any_of(result, &Cell::poison) &&
      std::ranges::all_of(arguments, is_known))
    undefined("poison from a nocreateundeforpoison function");
  if (contract.result.terms) {
    const Object* object = memory.find(result.at(0).bits);
    if (object != nullptr && (object->home != Object::Home::heap || !memory.is_younger(*object, last)))
      undefined("a noalias result that is not newly allocated");
  }
  return result;
}

void Machine::copy_by_value(const Contract& contract, std::vector<Lanes>& arguments) {
  for (size_t index = 0; index < contract.arguments.size(); ++index) {
    const Promise& promise = contract.arguments[index];
    if (promise.by_value == nullptr) continue;
    Cell& pointer = arguments[index].at(0);
    const size_t size = promise.by_value->stride;
    spend(std::min<size_t>(size / 8, 1 << 22));
    Object& copy = allocate_local(size, promise.alignment);
    std::ranges::copy(memory.access(pointer, size, promise.alignment, false), copy.bytes.begin());
    const auto& histories = memory.find(pointer.bits)->histories;
    const size_t from = memory.offset_of(pointer.bits);
    for (auto at = histories.lower_bound(from); at != histories.lower_bound(from + size); ++at)
      copy.histories[at->first - from] = at->second;
    pointer = {copy.address};
  }
}

Lanes Machine::call(const Function& function, std::vector<Lanes> arguments) {
  if (depth_ == 0 && survey_.has_invariant_loads) memory.begin_period();
  const Nesting nesting(depth_);
  Routine& routine = prepare(function);
  if (arguments.size() != function.parameters.size() || function.variadic || !function.is_defined())
    unsupported(fmt::format("this call of {}", function.name.text()));
  if (routine.calls_under_way++ > 0 && routine.contract.norecurse) undefined("recursion in a norecurse function");
  if (routine.calls_under_way > 1 && !routine.parallel_loops.empty()) unsupported("recursion in a parallel loop");
  spend(routine.registers.size());
  const auto release_locals = [&](size_t kept) {
    for (; locals_.size() > kept; locals_.pop_back()) memory.release(*locals_.back());
  };
  if (on_entry) on_entry(function, arguments);
  const size_t outer_locals = locals_.size();
  copy_by_value(routine.contract, arguments);
  Lanes result = honour(routine.contract, routine.parameters, shapes[function.type], std::move(arguments),
                        [&](const std::vector<Lanes>& lent) {
                          std::vector<Lanes> registers = routine.registers;
                          for (size_t index = 0; index < lent.size(); ++index)
                            registers[routine.slots.at(function.parameters[index].name)] = lent[index];
                          const size_t with_copies = locals_.size();
                          Lanes returned = run(routine, registers);
                          release_locals(with_copies);
                          return returned;
                        });
  release_locals(outer_locals);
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
  if (step.callee == nullptr || step.turns++ == 0) check_match(step, *callee, contract.convention);
  if (library != nullptr && contract.convention) undefined("a call of the C library with another convention");
  // The frame of the caller may be gone by then.
  for (size_t index = 0; (step.flags & (kTail | kMustTail)) != 0 && index < arguments.size(); ++index) {
    const Object* object = in.shape(index).pointer ? memory.find(arguments[index].at(0).bits) : nullptr;
    const bool is_copied = index < contract.arguments.size() && contract.arguments[index].by_value != nullptr;
    if (object != nullptr && !is_copied &&
        std::find(locals_.begin() + static_cast<ptrdiff_t>(frame_), locals_.end(), object) != locals_.end())
      undefined("a tail call that is given an alloca of its caller");
  }
  // What a harness stores before and after it calls a kernel is no part of that call.
  const bool is_period = survey_.has_invariant_loads && survey_.harness_is_apart && step.caller->is_harness();
  if (is_period) memory.begin_period();
  const size_t outer_frame = std::exchange(frame_, locals_.size());
  Lanes result = library == nullptr ? call(*callee, std::move(arguments))
                                    : honour(contract, step.shapes, *step.result, std::move(arguments),
                                             [&](const std::vector<Lanes>& lent) {
                                               std::vector<const Lanes*> operands;
                                               for (const Lanes& argument : lent) operands.push_back(&argument);
                                               return library({*this, step, operands});
                                             });
  frame_ = outer_frame;
  if (is_period) memory.begin_period();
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
