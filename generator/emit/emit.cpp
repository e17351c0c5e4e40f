#include <fmt/format.h>

#include "generator/emit/debug_info.hpp"
#include "generator/emit/layer.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace gen {
namespace {

constexpr int64_t kLargestOnStack = 16 << 10;
constexpr std::string_view kMemset = "declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)\n";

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

/// Returns the instructions that make a scratch buffer, with its margins, and fill it as the harness would.
std::string define_on_stack(const Memory& memory) {
  const int64_t size = memory.margin() + memory.length();
  return fmt::format(
      "  %{0}.frame = alloca [{1} x i8], align 64\n"
      "  %{0}.start = bitcast [{1} x i8]* %{0}.frame to i8*\n"
      "  call void @llvm.memset.p0i8.i64(i8* %{0}.start, i8 {2}, i64 {1}, i32 64, i1 false)\n"
      "  %{0} = getelementptr inbounds i8, i8* %{0}.start, i64 {3}\n",
      memory.name, size, static_cast<int>(kFiller), memory.margin());
}

std::string function_attributes(const Context& c) {
  std::string text = "noinline nounwind";
  if (c.schedule.unwindable) text += R"( uwtable "frame-pointer"="all")";
  if (c.schedule.size != Schedule::Size::normal) text += " optsize";
  if (c.schedule.size == Schedule::Size::minsize) text += " minsize";
  if (c.schedule.vscale_range != Schedule::VscaleRange::none) {
    text += fmt::format(" vscale_range({},{})", c.vscale.low, c.vscale.high);
  }
  if (c.schedule.registers == Schedule::Registers::narrow)
    text += R"( "prefer-vector-width"="256" "min-legal-vector-width"="256")";
  if (c.schedule.registers == Schedule::Registers::streaming) text += R"( "aarch64_pstate_sm_compatible")";
  if (c.schedule.debug_info) text += kSubprogram;
  return text;
}

Lowered lower_afresh(const Case& subject) {
  Context c(subject);
  emit_algorithm(c, open_layer(c));
  c.effect("ret void");
  Builder::Body body = c.finish();

  Lowered lowered{.kernel = {.since = body.since}, .cost = body.cost};
  std::string globals;
  std::string parameters;
  for (Memory& memory : c.memories) {
    if (!contains(body.text, "%" + memory.name)) continue;
    if (memory.role == Memory::Role::weights && subject.workload.constant_weights) {
      body.text.insert(0, define_constants(memory, globals));
      ++body.instructions;
      continue;
    }
    if (memory.role == Memory::Role::scratch && subject.schedule.stack_scratch &&
        memory.margin() + memory.length() <= kLargestOnStack) {
      body.text.insert(0, define_on_stack(memory));
      if (!contains(body.declarations, kMemset)) body.declarations += kMemset;
      body.instructions += 4;
      continue;
    }
    parameters +=
        fmt::format("{}i8* {}%{}", parameters.empty() ? "" : ", ", c.schedule.may_alias ? "" : "noalias ", memory.name);
    lowered.arguments.push_back(std::move(memory));
  }
  if (subject.schedule.vscale_range != Schedule::VscaleRange::none) lowered.kernel.since = std::max(body.since, 13);
  if (subject.schedule.registers == Schedule::Registers::streaming)
    lowered.kernel.since = std::max(body.since, kStreamingSince);
  if (contains(body.text, "!nontemporal")) body.declarations += "!0 = !{i32 1}\n";
  if (subject.schedule.debug_info) describe_for_debugger(body);
  lowered.kernel.instructions = body.instructions;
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
