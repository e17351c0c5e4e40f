#include "ir/calls/replay.hpp"

#include <bit>

#include "ir/cut/interface.hpp"
#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kMargin = 64;
constexpr size_t kSpareBytes = 1024;
constexpr char kFiller = 0x5a;

/// What the bytes from `begin` to `end` must hold.
void expect(Slot& slot, const machine::Object& object, size_t begin, size_t end) {
  bool is_open = false;
  for (size_t at = begin; at < end; ++at) {
    const machine::Byte byte = object.bytes[at];
    const unsigned checked = byte.poison || byte.address ? 0 : ~byte.unknown & 0xffU;
    slot.expected += static_cast<char>(byte.bits & checked);
    slot.checked += static_cast<char>(checked);
    is_open = is_open || checked != 0xff;
  }
  if (slot.checked.find_first_not_of('\0') == std::string::npos) slot.expected.clear();
  if (!is_open || slot.expected.empty()) slot.checked.clear();
}

/// Cuts a slot down to what the call used. Gives how many bytes are gone from its start.
std::optional<size_t> crop(Slot& slot, const machine::Object& object, Layout layout) {
  machine::Usage usage = object.usage;
  usage.include(slot.offset, slot.offset + 1);
  slot.lane = usage.stored.value_or(usage.lane);
  if (slot.lane.bits < 8 || !std::has_single_bit(static_cast<unsigned>(slot.lane.bits))) slot.lane = Type::integer(8);
  const size_t size = static_cast<size_t>(slot.lane.bits) / 8,
               margin = layout == Layout::roomy && usage.stored ? kMargin : 0;
  const size_t alignment = slot.alignment = std::max(usage.alignment, layout == Layout::roomy ? kMargin : size);
  const size_t begin = (usage.begin - std::min(usage.begin, margin)) / alignment * alignment;
  const size_t end = (usage.end + margin + alignment - 1) / alignment * alignment;
  if (end > slot.bytes.size()) return std::nullopt;
  if (usage.stored) expect(slot, object, begin, end);
  slot.bytes = slot.bytes.substr(begin, end - begin);
  slot.offset -= begin;
  return begin;
}

std::vector<machine::Object*> set_up(machine::Machine& runner, const Call& call) {
  std::vector<machine::Object*> objects;
  for (const Slot& slot : call) {
    objects.push_back(&runner.memory.allocate(machine::Object::Home::global, slot.bytes.size(), 4096));
    std::ranges::transform(slot.bytes, objects.back()->bytes.begin(), [](char byte) {
      return machine::Byte{static_cast<uint8_t>(byte), 0};
    });
  }
  for (size_t index = 0; index < call.size(); ++index) {
    for (const auto& [at, slot, offset] : call[index].links) {
      const machine::Lanes pointer{{objects.at(slot)->address + offset}};
      runner.memory.store({objects[index]->address + at}, runner.shapes[Type::opaque_pointer()], pointer, 1);
      objects[index]->usage.stored.reset();
      objects[slot]->usage.include(offset, offset);
    }
  }
  return objects;
}

/// A scalar of an odd width is kept in memory as the next whole one.
void call_kernel(machine::Machine& runner, const Function& kernel, const Call& call,
                 std::span<machine::Object* const> objects) {
  std::vector<machine::Lanes> arguments;
  for (const Value& parameter : kernel.parameters) {
    const Slot& slot = call.at(arguments.size());
    const machine::Cell pointer{objects[arguments.size()]->address + slot.offset};
    const Type type = parameter.type, held = held_as(type);
    arguments.push_back(type.is_pointer() && !slot.holds_pointer ? machine::Lanes{pointer}
                                                                 : runner.memory.load(pointer, runner.shapes[held], 1));
    if (held != type) arguments.back().at(0).bits = truncate(arguments.back()[0].bits, type.bits);
  }
  const machine::Lanes result = runner.call(kernel, arguments);
  const machine::Shape& shape = runner.shapes[held_as(kernel.type)];
  if (result.size() != shape.cells) machine::unsupported("a malformed ret");
  if (!result.empty()) runner.memory.store({objects.back()->address}, shape, result, 1);
}

std::optional<Call> replay_on(machine::Machine& runner, const Function& kernel, Call call, Layout layout) {
  std::vector<machine::Object*> objects;
  bool returned = false;
  machine::attempt([&] {
    objects = set_up(runner, call);
    call_kernel(runner, kernel, call, objects);
    returned = true;
    return 0;
  });
  if (!returned || runner.has_changed_variables()) return std::nullopt;
  std::vector<size_t> shifts;
  for (size_t index = 0; index < call.size(); ++index) {
    const bool is_value = index < kernel.parameters.size()
                              ? !kernel.parameters[index].type.is_pointer() || call[index].holds_pointer
                              : index + 1 == call.size() && !kernel.type.is_void();
    const auto shift = crop(call[index], *objects[index], is_value ? Layout::tight : layout);
    if (!shift) return std::nullopt;
    shifts.push_back(*shift);
  }
  for (size_t index = 0; index < call.size(); ++index) {
    for (Link& link : call[index].links) link = {link.at - shifts[index], link.slot, link.offset - shifts[link.slot]};
  }
  if (std::ranges::all_of(call, [](const Slot& slot) { return slot.expected.empty(); })) return std::nullopt;
  return call;
}

}  // namespace

std::optional<Call> replay(const Module& module, const Function& kernel, Call inputs, Layout layout,
                           const Environment& environment, size_t work) {
  if (!kernel.type.is_void()) inputs.emplace_back();
  for (Slot& slot : inputs) {
    if (slot.offset > slot.bytes.size()) return std::nullopt;
    slot.bytes.append(slot.bytes.empty() ? 16 * kSpareBytes : kSpareBytes, kFiller);
  }
  std::optional<Call> first;
  machine::Choices choices;
  do {
    machine::Machine runner(module, environment, choices, std::min(work, machine::kUsualBudget));
    std::optional<Call> call = replay_on(runner, kernel, inputs, layout);
    if (!call || (first && call != first)) return std::nullopt;
    first = std::move(call);
  } while (choices.advance());
  return first;
}

bool is_partly_open(const Call& call) {
  return std::ranges::any_of(call, [](const Slot& slot) {
    const size_t size = static_cast<size_t>(slot.lane.bits) / 8;
    for (size_t at = 0; at < slot.checked.size(); ++at) {
      const bool is_sign = slot.lane.is_float() && slot.checked[at] == '\x7f' && (at + 1) % size == 0;
      if (slot.checked[at] != '\xff' && !is_sign) return true;
    }
    return false;
  });
}

}  // namespace convfuzz::ir
