#include <fmt/format.h>

#include "generator/cases/emit/debug_info.hpp"
#include "generator/cases/emit/layer.hpp"
#include "ir/edit/edit.hpp"
#include "targets/versions.hpp"

namespace convfuzz {
namespace gen {
namespace {

constexpr int64_t kLargestOnStack = 16 << 10;

ir::Value index(int64_t number) { return ir::Value::number(kIndexType, static_cast<Bits>(number)); }

/// Defines the constant weights, with their margins, and returns the instruction that points at them.
std::vector<ir::Instruction> define_constants(const Memory& memory, ir::Module& module) {
  std::string bytes = std::string(memory.margin(), kFiller) + memory.content;
  bytes.resize(memory.margin() + memory.length(), kFiller);
  const Type type = Type::array(std::ssize(bytes), Type::integer(8));
  const ir::Name name("@constants");
  module.variables.push_back({name,
                              ir::Value::of_text(type, ir::Value::Kind::bytes, std::move(bytes)),
                              {ir::Attribute("internal")},
                              true,
                              64});
  const ir::Value start = memory.start();
  return {{start.name,
           Op::getelementptr,
           start.type,
           {ir::Value::global(Type::pointer_to(type), name), index(0), index(memory.margin())},
           ir::kInBounds,
           Predicate::none,
           type}};
}

/// Returns the instructions that make a scratch buffer, with its margins, and fill it as the harness would.
std::vector<ir::Instruction> define_on_stack(const Memory& memory, std::vector<ir::Function>& callees) {
  const int64_t size = memory.margin() + memory.length();
  const Type byte = Type::integer(8), array = Type::array(size, byte);
  const ir::Value start = memory.start();
  const ir::Instruction frame{.name = ir::Name("%" + memory.name + ".frame"),
                              .op = Op::alloca,
                              .type = Type::pointer_to(array),
                              .subject = array,
                              .alignment = 64};
  const ir::Instruction first{ir::Name("%" + memory.name + ".start"), Op::bitcast, start.type, {frame.result()}};
  const ir::Instruction fill = ir::make_intrinsic(Op::memset, Type::none(),
                                                  {first.result(), ir::Value::number(byte, whole(kFiller, byte)),
                                                   index(size), word(64), ir::Value::zero(Type::integer(1))});
  if (std::ranges::count(callees, fill.callee, &ir::Function::name) == 0) callees.push_back(ir::declaration_for(fill));
  return {frame,
          first,
          fill,
          {start.name,
           Op::getelementptr,
           start.type,
           {first.result(), index(memory.margin())},
           ir::kInBounds,
           Predicate::none,
           byte}};
}

ir::Attributes function_attributes(const Context& c) {
  ir::Attributes all;
  const auto add = [&](bool wanted, std::string_view key, std::string_view argument = {}) {
    if (wanted) all.emplace_back(key, argument);
  };
  const Schedule& s = c.schedule;
  add(true, "noinline");
  add(true, "nounwind");
  add(s.unwindable, "uwtable");
  add(s.unwindable, R"("frame-pointer")", R"(="all")");
  add(s.size != Schedule::Size::normal, "optsize");
  add(s.size == Schedule::Size::minsize, "minsize");
  add(s.vscale_range != Schedule::VscaleRange::none, "vscale_range",
      fmt::format("({},{})", c.vscale.low, c.vscale.high));
  add(s.registers == Schedule::Registers::narrow, R"("prefer-vector-width")", R"(="256")");
  add(s.registers == Schedule::Registers::narrow, R"("min-legal-vector-width")", R"(="256")");
  add(s.registers == Schedule::Registers::streaming, R"("aarch64_pstate_sm_compatible")");
  return all;
}

Lowered lower_afresh(const Case& subject) {
  Context c(subject);
  emit_algorithm(c, open_layer(c));
  c.effect(ir::make_return());
  Builder::Body body = c.finish();

  Lowered lowered{.since = body.since, .cost = body.cost};
  ir::Module& module = lowered.module;
  ir::Function kernel{
      .name = ir::Name("@conv2d"), .blocks = std::move(body.blocks), .attributes = function_attributes(c)};
  ir::Names used;
  bool nontemporal = false;
  ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
    for (const ir::Value& operand : instruction.operands) {
      if (operand.type.is_pointer()) used.insert(operand.name);
    }
    nontemporal = nontemporal || !instruction.metadata.empty();
  });
  const auto prepend = [&entry = kernel.blocks[0].instructions](const std::vector<ir::Instruction>& more) {
    entry.insert(entry.begin(), more.begin(), more.end());
  };
  for (Memory& memory : c.memories) {
    if (!used.contains(memory.start().name)) continue;
    if (memory.role == Memory::Role::weights && subject.workload.constant_weights) {
      prepend(define_constants(memory, module));
    } else if (memory.role == Memory::Role::scratch && subject.schedule.stack_scratch &&
               memory.margin() + memory.length() <= kLargestOnStack) {
      prepend(define_on_stack(memory, body.callees));
    } else {
      kernel.parameters.push_back(memory.start());
      if (!c.schedule.may_alias) kernel.parameters.back().attributes.emplace_back("noalias");
      lowered.arguments.push_back(std::move(memory));
    }
  }
  for (const ir::Attribute& attribute : kernel.attributes)
    lowered.since = std::max(lowered.since, first_llvm(attribute.kind));
  if (nontemporal) module.entities.push_back({ir::Entity::Kind::node, ir::Name("!0"), "!0 = !{i32 1}"});
  module.functions = std::move(body.callees);
  module.functions.insert(module.functions.begin(), std::move(kernel));
  if (subject.schedule.debug_info) describe_for_debugger(module);
  return lowered;
}

}  // namespace

const Lowered& lowered_case(const Case& subject) {
  thread_local std::optional<std::pair<Case, Lowered>> last;
  if (!last || last->first != subject) last = {subject, lower_afresh(subject)};
  return last->second;
}

}  // namespace gen

ir::Module emit(const Case& subject) { return gen::lowered_case(subject).module; }

Kernel kernel_of(const Case& subject, bool with_calls) {
  const gen::Lowered& lowered = gen::lowered_case(subject);
  Kernel kernel{ir::Code(lowered.module), subject.configuration, std::nullopt, std::make_shared<const Case>(subject),
                lowered.since};
  if (with_calls) kernel.harness = make_harness(subject);
  return kernel;
}

}  // namespace convfuzz
