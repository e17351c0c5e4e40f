#include "ir/replay.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "ir/harness.hpp"
#include "ir/machine/machine.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kMargin = 64;
constexpr size_t kSpareBytes = 1024;
constexpr char kFiller = 0x5a;

size_t lane_bytes(Type lane) { return static_cast<size_t>(lane.bits) / 8; }

/// Cuts a slot down to what the call used. False when its output is not defined.
bool crop(Slot& slot, const machine::Object& object, Layout layout) {
  machine::Usage usage = object.usage;
  usage.include(slot.offset, slot.offset + 1);
  slot.lane = usage.stored.value_or(usage.lane);
  if (slot.lane.bits < 8 || !std::has_single_bit(static_cast<unsigned>(slot.lane.bits))) slot.lane = Type::integer(8);
  const size_t size = lane_bytes(slot.lane), margin = layout == Layout::roomy && usage.stored ? kMargin : 0;
  const size_t alignment = slot.alignment = std::max(usage.alignment, layout == Layout::roomy ? kMargin : size);
  const size_t begin = (usage.begin - std::min(usage.begin, margin)) / alignment * alignment;
  const size_t end = (usage.end + margin + alignment - 1) / alignment * alignment;
  if (end > slot.bytes.size()) return false;
  for (size_t at = begin; at < end && usage.stored; ++at) {
    const machine::Byte byte = object.bytes[at];
    slot.expected += static_cast<char>(byte.bits & ~byte.unknown);
    const bool sign_of_zero = slot.lane.is_float() && byte.unknown == 0x80 && (at + 1) % size == 0 &&
                              slot.expected.ends_with(std::string(size, '\0'));
    if (byte.poison || (byte.unknown != 0 && !sign_of_zero)) return false;
  }
  slot.bytes = slot.bytes.substr(begin, end - begin);
  slot.offset -= begin;
  return true;
}

std::optional<Call> replay_on(machine::Machine& runner, const Function& kernel, Call call, Layout layout) {
  std::vector<Bits> addresses;
  const Interpretation run = machine::attempt([&] {
    for (const Slot& slot : call) {
      addresses.push_back(runner.memory.allocate(slot.bytes.size(), 4096));
      std::ranges::transform(slot.bytes, runner.memory.find(addresses.back())->bytes.begin(), [](char byte) {
        return machine::Byte{static_cast<uint8_t>(byte), 0};
      });
    }
    std::vector<machine::Value> arguments;
    for (const Operand& parameter : kernel.parameters) {
      const machine::Cell pointer{addresses.at(arguments.size()) + call[arguments.size()].offset};
      const machine::Shape& shape = runner.shapes[parameter.type];
      arguments.push_back(is_pointer(parameter.type) ? machine::Value{pointer} : runner.memory.load(pointer, shape, 1));
    }
    const machine::Value result = runner.call(kernel, arguments);
    const machine::Shape& shape = runner.shapes[kernel.type];
    if (result.size() != shape.cells) machine::unsupported("a malformed ret");
    if (!result.empty()) runner.memory.store({addresses.back()}, shape, result, 1);
    return 0;
  });
  if (run.status != Interpretation::Status::returned) return std::nullopt;
  for (size_t index = 0; index < call.size(); ++index) {
    const bool by_pointer = index < kernel.parameters.size() && is_pointer(kernel.parameters[index].type);
    if (!crop(call[index], *runner.memory.find(addresses[index]), by_pointer ? layout : Layout::tight))
      return std::nullopt;
  }
  if (std::ranges::all_of(call, [](const Slot& slot) { return slot.expected.empty(); })) return std::nullopt;
  return call;
}

/// An array of numbers where that is readable, and a string where it would be long or would not round-trip.
Operand print_data(std::string_view bytes, Type lane) {
  constexpr size_t most_numbers = 256;
  const size_t size = lane_bytes(lane), count = bytes.size() / size;
  const Operand string{fmt::format("[{} x i8]", bytes.size()), byte_array(bytes)};
  if (count > (size == 1 ? 32 : most_numbers) || string.value == "zeroinitializer") return string;
  std::vector<std::string> numbers;
  for (size_t at = 0; at < bytes.size(); at += size) {
    Bits bits = 0;
    for (size_t byte = size; byte-- > 0;) bits = bits << 8 | static_cast<unsigned char>(bytes[at + byte]);
    if (std::isnan(to_double(bits, lane))) return string;
    numbers.push_back(lane.text() + " " + literal(bits, lane));
  }
  return {fmt::format("[{} x {}]", count, lane.text()), fmt::format("[{}]", fmt::join(numbers, ", "))};
}

class MainWriter {
 public:
  MainWriter(const Function& kernel, bool guarded) : kernel_(kernel), guarded_(guarded) {}

  void write(const Call& call) {
    std::vector<std::string> starts, arguments;
    for (size_t index = 0; index < kernel_.parameters.size(); ++index) {
      const Slot& slot = call[index];
      const std::string& type = kernel_.parameters[index].type;
      std::string start = define_data("data", slot.bytes, slot), argument = start;
      if (!is_pointer(type)) {
        argument = assign(
            fmt::format("load volatile {0}, {0}* {1}, align {2}", type, cast(start, type + "*"), slot.alignment));
      } else {
        if (guarded_)
          argument = start = assign(fmt::format("call i8* @harness.guard(i8* {}, i64 {})", start, slot.bytes.size()));
        if (slot.offset > 0) argument = assign(fmt::format("getelementptr i8, i8* {}, i64 {}", start, slot.offset));
        argument = cast(argument, type);
      }
      starts.push_back(start);
      arguments.push_back(type + " " + argument);
    }
    const std::string invocation =
        fmt::format("call {} {}({}) noinline", kernel_.type, kernel_.name, fmt::join(arguments, ", "));
    if (kernel_.type == "void") {
      body_ += "  " + invocation + "\n";
    } else {
      const std::string result = assign(invocation);
      starts.push_back(define_data("result", call.back().bytes, call.back()));
      const std::string address = cast(starts.back(), kernel_.type + "*");
      body_ += fmt::format("  store volatile {0} {1}, {0}* {2}, align {3}\n", kernel_.type, result, address,
                           call.back().alignment);
    }
    for (size_t index = 0; index < call.size(); ++index) compare(starts[index], call[index]);
  }

  std::string text(const std::string& attributes) const {
    return fmt::format("{}define i32 @main() noinline optnone{} {{\n{}  ret i32 {}\n}}\n{}{}", globals_, attributes,
                       body_, status_.value_or("0"), compare_function(), guarded_ ? guard_function() : "");
  }

 private:
  std::string assign(const std::string& instruction) {
    std::string name = fmt::format("%t{}", values_++);
    body_ += fmt::format("  {} = {}\n", name, instruction);
    return name;
  }

  /// From `i8*`.
  std::string cast(const std::string& pointer, const std::string& type) {
    if (type == "ptr" || type == "i8*") return pointer;
    if (pointer.starts_with('%')) return assign(fmt::format("bitcast i8* {} to {}", pointer, type));
    return fmt::format("{} to {})", pointer.substr(0, pointer.rfind(" to ")), type);
  }

  /// Gives its address, as an `i8*`.
  std::string define_data(std::string_view role, std::string_view bytes, const Slot& slot) {
    const Operand data = print_data(bytes, slot.lane);
    const std::string name = fmt::format("@{}{}{}", kHarnessPrefix, role, counts_[role]++);
    globals_ += fmt::format("{} = internal global {}, align {}\n", name, data.text(), slot.alignment);
    return fmt::format("bitcast ({}* {} to i8*)", data.type, name);
  }

  void compare(const std::string& start, const Slot& slot) {
    if (slot.expected.empty()) return;
    const bool floats = slot.lane.is_float();
    const std::string expected = define_data("expected", slot.expected, slot);
    const std::string differs =
        assign(fmt::format("call i32 @harness.differs(i8* {}, i8* {}, i64 {}, i64 {}, i8 {})", start, expected,
                           slot.expected.size(), floats ? lane_bytes(slot.lane) - 1 : 0, floats ? -128 : 0));
    status_ = status_ ? assign(fmt::format("or i32 {}, {}", *status_, differs)) : differs;
  }

  const Function& kernel_;
  bool guarded_;
  int values_ = 0;
  std::unordered_map<std::string_view, int> counts_;
  std::string globals_;
  std::string body_;
  std::optional<std::string> status_;
};

}  // namespace

std::optional<Call> replay(const Module& module, const Function& kernel, Call inputs, Layout layout, int vscale,
                           size_t work) {
  if (kernel.type != "void") inputs.emplace_back();
  for (Slot& slot : inputs) {
    if (slot.offset > slot.bytes.size()) return std::nullopt;
    slot.bytes.append(slot.bytes.empty() ? 16 * kSpareBytes : kSpareBytes, kFiller);
  }
  machine::Machine usual(module, vscale, false);
  usual.limit_work(work);
  auto call = replay_on(usual, kernel, inputs, layout);
  if (!call || !usual.chose_freely()) return call;
  machine::Machine contrary(module, vscale, true);
  return replay_on(contrary, kernel, inputs, layout) == call ? call : std::nullopt;
}

std::string emit_calls(const Module& module, const Function& kernel, std::span<const Call> calls, Layout layout) {
  MainWriter writer(kernel, layout == Layout::guarded);
  for (const Call& call : calls) writer.write(call);
  // The CPU and its features decide in which registers vectors are passed, so both sides must have the same.
  std::string attributes;
  for (const std::string& attribute : module.attributes(kernel)) {
    // A caller in SME's streaming mode would need run-time support that few C libraries have.
    if (attribute.starts_with("\"aarch64_")) continue;
    if (attribute.starts_with('"') || attribute.starts_with("vscale_range")) attributes += " " + attribute;
  }
  return writer.text(attributes);
}

}  // namespace convfuzz::ir
