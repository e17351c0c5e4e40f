#include <fmt/format.h>

#include "generator/emit/layer.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace gen {
namespace {

/// Defines the constant weights, with their margins, and returns the instruction that points at them.
std::string define_constants(const Memory& memory, std::string& globals) {
  std::string bytes = std::string(memory.margin(), kFiller) + memory.content;
  bytes.resize(memory.margin() + memory.length(), kFiller);
  const std::string type = fmt::format("[{} x i8]", bytes.size());
  globals += fmt::format("@constants = internal constant {} c\"", type);
  for (const char byte : bytes) fmt::format_to(std::back_inserter(globals), "\\{:02X}", static_cast<uint8_t>(byte));
  globals += "\", align 64\n\n";
  return fmt::format("  %{0} = getelementptr inbounds {1}, {1}* @constants, i64 0, i64 {2}\n", memory.name, type,
                     memory.margin());
}

std::string function_attributes(const Context& c) {
  std::string text = "noinline nounwind";
  if (c.schedule.size != Schedule::Size::normal) text += " optsize";
  if (c.schedule.size == Schedule::Size::minsize) text += " minsize";
  if (c.schedule.vscale_range != Schedule::VscaleRange::none) {
    text += fmt::format(" vscale_range({},{})", c.vscale.low, c.vscale.high);
  }
  if (c.schedule.registers == Schedule::Registers::narrow)
    text += R"( "prefer-vector-width"="256" "min-legal-vector-width"="256")";
  if (c.schedule.registers == Schedule::Registers::streaming) text += R"( "aarch64_pstate_sm_compatible")";
  return text;
}

Lowered lower_afresh(const Case& subject) {
  Context c(subject);
  emit_algorithm(c, open_layer(c));
  c.effect("ret void");
  Builder::Body body = c.finish();

  Lowered lowered{.kernel = {.since = body.since, .instructions = body.instructions}, .cost = body.cost};
  std::string globals;
  std::string parameters;
  for (Memory& memory : c.memories) {
    if (!contains(body.text, "%" + memory.name)) continue;
    if (memory.role == Memory::Role::weights && subject.workload.constant_weights) {
      body.text.insert(0, define_constants(memory, globals));
      ++lowered.kernel.instructions;
      continue;
    }
    parameters +=
        fmt::format("{}i8* {}%{}", parameters.empty() ? "" : ", ", c.schedule.may_alias ? "" : "noalias ", memory.name);
    lowered.arguments.push_back(std::move(memory));
  }
  if (subject.schedule.vscale_range != Schedule::VscaleRange::none) lowered.kernel.since = std::max(body.since, 13);
  // Streaming mode was being written in the versions before.
  if (subject.schedule.registers == Schedule::Registers::streaming) lowered.kernel.since = std::max(body.since, 19);
  lowered.kernel.ir =
      fmt::format("{}define void @conv2d({}) {} {{\nentry:\n{}}}\n{}{}", globals, parameters, function_attributes(c),
                  body.text, body.declarations.empty() ? "" : "\n", body.declarations);
  return lowered;
}

}  // namespace

const Lowered& lowered_case(const Case& subject) {
  thread_local std::optional<std::pair<Case, Lowered>> last;
  if (!last || last->first != subject) last = {subject, lower_afresh(subject)};
  return last->second;
}

}  // namespace gen

Kernel emit(const Case& subject) { return gen::lowered_case(subject).kernel; }

}  // namespace convfuzz
