#include "kernel/part.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "ir/calls/replay.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

/// What precedes the memory of each call in the harness's buffer. It keeps that memory aligned.
struct alignas(64) CallHeader {
  uint32_t function;
  uint32_t member;
  uint32_t size;
  uint32_t has_next;
};

// The calls are data, so that any of them can be made again without another compile. A function with one member ignores
// its second argument.
constexpr std::string_view kDriver = R"(define void @harness.run(i8* %all) noinline nounwind optnone {{
entry:
  br label %call
call:
  %header = phi i8* [ %all, %entry ], [ %after, %call ]
  %function.at = bitcast i8* %header to i32*
  %member.at = getelementptr i32, i32* %function.at, i64 1
  %size.at = getelementptr i32, i32* %function.at, i64 2
  %next.at = getelementptr i32, i32* %function.at, i64 3
  %function = load i32, i32* %function.at
  %member = load i32, i32* %member.at
  %size = load i32, i32* %size.at
  %next = load i32, i32* %next.at
  %code.at = getelementptr [{0} x i8*], [{0} x i8*]* @harness.functions, i32 0, i32 %function
  %address = load i8*, i8** %code.at
  %code = bitcast i8* %address to void (i8*, i32)*
  %memory = getelementptr i8, i8* %header, i64 64
  call void %code(i8* %memory, i32 %member)
  %after = getelementptr i8, i8* %memory, i32 %size
  %more = icmp ne i32 %next, 0
  br i1 %more, label %call, label %end
end:
  ret void
}}
@harness.functions = internal constant [{0} x i8*] [{1}]
)";

ir::Environment environment_for(const Configuration& configuration, std::shared_ptr<ir::Processor> processor) {
  ir::Environment environment = environment_of(configuration);
  environment.vscale = configuration.vscale();
  environment.processor = std::move(processor);
  return environment;
}

/// `name` as part `number` has it in a pack: "%t5.sum" for "%sum".
ir::Name name_in_part(ir::Name name, size_t number) {
  static thread_local std::vector<std::unordered_map<ir::Name, ir::Name>> known;
  if (known.size() <= number) known.resize(number + 1);
  ir::Name& made = known[number][name];
  if (!made) made = ir::Name(fmt::format("{}{}.{}", name.text()[0], Pack::name_of(number), name.text().substr(1)));
  return made;
}

/// Appends the blocks of a part to a shared function, and gives the label of the first.
Value append_blocks(const ir::Function& part, size_t number, ir::Function& shared) {
  const size_t first = shared.blocks.size();
  const ir::Name memory = part.parameters[0].name;
  const auto rename = [&](ir::Name& name) {
    if (name) name = name == memory ? shared.parameters[0].name : name_in_part(name, number);
  };
  for (const ir::Block& original : part.blocks) {
    ir::Block& block = shared.blocks.emplace_back(original);
    rename(block.label);
    for (ir::Instruction& instruction : block.instructions) {
      rename(instruction.name);
      ir::for_each_use(instruction, rename);
    }
  }
  return Value::label(shared.blocks[first].label);
}

/// Adds what a part calls, and its metadata, of which equal names mean equal nodes.
/// The functions that it defines get names of their own, also in the calls of `caller`.
void add_callees(const Part& part, size_t number, ir::Module& module, ir::Function& caller) {
  for (const ir::Entity& node : part.module.entities) {
    if (std::ranges::count(module.entities, node.name, &ir::Entity::name) == 0) module.entities.push_back(node);
  }
  const auto rename_calls = [&](ir::Function& function) {
    ir::for_each_instruction(function, [&](ir::Instruction& call) {
      const ir::Function* callee = call.is(Op::call) ? part.module.function(call.callee) : nullptr;
      if (callee != nullptr && callee->is_defined()) call.callee = name_in_part(call.callee, number);
    });
  };
  for (const ir::Function& callee : std::span(part.module.functions).first(part.module.functions.size() - 1)) {
    if (callee.is_defined()) {
      ir::Function& copy = module.functions.emplace_back(callee);
      copy.name = name_in_part(copy.name, number);
      rename_calls(copy);
      rename_calls(caller);
    } else if (module.function(callee.name) == nullptr) {
      module.functions.push_back(callee);
    }
  }
}

}  // namespace

Part::Part(ir::Module code, Memories memories, const Configuration& configuration, std::shared_ptr<ir::Processor> asked)
    : module(std::move(code)),
      processor(std::move(asked)),
      memories_(std::move(memories)),
      environment_(environment_for(configuration, processor)) {}

const std::vector<ir::Trial>& Part::trials() const {
  if (!trials_) trials_ = ir::run_trials(module, function(), memories_(module), environment_);
  return *trials_;
}

size_t Part::size() const {
  size_t all = 0;
  for (const ir::Function& one : module.functions) all += one.size();
  return all;
}

Pack::Pack(std::span<const Part* const> parts, std::span<const size_t> chosen, size_t most_in_function)
    : parts_(parts) {
  for (const size_t index : chosen) {
    const Part* first = functions_.empty() ? nullptr : parts[functions_.back().members.front()];
    const bool joins = first != nullptr && functions_.back().members.size() < most_in_function &&
                       first->may_share_function && parts[index]->may_share_function &&
                       first->function().attributes == parts[index]->function().attributes;
    if (joins) {
      functions_.back().number = parts.size() + functions_.size() - 1;
      functions_.back().members.push_back(index);
    } else {
      functions_.push_back({index, {index}});
    }
  }
}

void Pack::add(const Function& function, ir::Module& module) const {
  const ir::Function& first = parts_[function.members.front()]->function();
  ir::Function made;
  if (function.members.size() == 1) {
    made = first;
  } else {
    // Each part keeps blocks of its own, and LLVM selects one block at a time, so it is selected as if it were alone.
    const Value member = Value::local(Type::integer(32), ir::Name("%member"));
    made = {.parameters = {first.parameters[0], member}, .blocks = {{ir::Name("%choose")}}};
    made.attributes = first.attributes;
    ir::Instruction choice{.op = Op::switch_, .operands = {member}};
    for (const size_t index : function.members) {
      const Value start = append_blocks(parts_[index]->function(), index, made);
      if (choice.operands.size() > 1) choice.operands.push_back(Value::number(member.type, index));
      choice.operands.push_back(start);
    }
    made.blocks[0].instructions.push_back(std::move(choice));
  }
  made.name = ir::Name("@" + name_of(function.number));
  for (const size_t index : function.members) add_callees(*parts_[index], index, module, made);
  module.functions.push_back(std::move(made));
}

ir::Code Pack::code() const {
  ir::Module module;
  std::vector<std::string> addresses;
  for (const Function& function : functions_) {
    add(function, module);
    addresses.push_back(fmt::format("i8* bitcast (void (i8*{})* @{} to i8*)",
                                    function.members.size() > 1 ? ", i32" : "", name_of(function.number)));
  }
  // A worker can tell which function a pass is at only while no declaration lies between them.
  std::ranges::stable_partition(module.functions, &ir::Function::is_defined);
  return ir::Code(module, fmt::format(kDriver, addresses.size(), fmt::join(addresses, ", ")));
}

ir::Harness Pack::harness_for(std::span<const size_t> members) const {
  // Any byte that is expected makes the runner send the memory back.
  ir::Buffer buffer{.alignment = alignof(CallHeader), .expected = "?"};
  for (const size_t member : members) {
    const auto function =
        std::ranges::find_if(functions_, [&](const Function& other) { return has(other.members, member); });
    for (const ir::Trial& trial : parts_[member]->trials()) {
      const bool is_last = member == members.back() && &trial == &parts_[member]->trials().back();
      const CallHeader header{static_cast<uint32_t>(function - functions_.begin()), static_cast<uint32_t>(member),
                              static_cast<uint32_t>(trial.before.size()), is_last ? 0U : 1U};
      buffer.bytes.append(reinterpret_cast<const char*>(&header), sizeof header).append(trial.before);
    }
  }
  return {"harness.run", {std::move(buffer)}};
}

std::vector<std::optional<size_t>> Pack::judge(std::span<const size_t> members, std::string_view buffer) const {
  std::vector<std::optional<size_t>> wrong;
  for (const size_t member : members) {
    std::optional<size_t>& first = wrong.emplace_back();
    const std::vector<ir::Trial>& trials = parts_[member]->trials();
    for (size_t at = 0; at < trials.size(); ++at) {
      const size_t size = trials[at].after.size();
      if (!first && !trials[at].accepts(buffer.substr(sizeof(CallHeader), size))) first = at;
      buffer.remove_prefix(sizeof(CallHeader) + size);
    }
  }
  return wrong;
}

Kernel Pack::kernel_of(const Function& function, const Configuration& configuration) const {
  ir::Module module;
  add(function, module);
  return {ir::Code(module), configuration};
}

Kernel Pack::program_of(const Function& function, const Configuration& configuration, size_t member,
                        size_t trial) const {
  ir::Module module;
  add(function, module);
  ir::Call inputs{{parts_[member]->trials().at(trial).before}};
  if (function.members.size() > 1) {
    const auto number = static_cast<uint32_t>(member);
    inputs.push_back({std::string(reinterpret_cast<const char*>(&number), sizeof number)});
  }
  const ir::Function& called = module.functions.back();
  const std::optional<ir::Call> call = ir::replay(module, called, inputs, ir::Layout::roomy,
                                                  environment_for(configuration, parts_[member]->processor), SIZE_MAX);
  if (!call) return {ir::Code(module), configuration};
  return {module.text() + ir::emit_calls(called, {&*call, 1}, ir::Layout::roomy), configuration, call_of_main()};
}

}  // namespace convfuzz
