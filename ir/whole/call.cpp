#include "ir/whole/call.hpp"

#include <cstring>

#include "ir/interpreter/machine.hpp"
#include "ir/whole/hooks.hpp"

namespace convfuzz::ir {
namespace {

constexpr uint64_t kPage = 4096;

size_t alignment_of(const CallObject& object) { return std::min(object.address & -object.address, kPage); }

/// The pointers that an object holds before the call. Objects lie at addresses that no drawn number is near.
std::vector<Link> links_in(const CallObject& object, const CallMemory& memory) {
  std::vector<Link> links;
  const uint64_t lowest = memory.front().address, highest = memory.back().address + memory.back().before.size();
  for (size_t at = -object.address % sizeof(uint64_t); at + sizeof(uint64_t) <= object.before.size();
       at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &object.before[at], sizeof word);
    if (word < lowest || word > highest) continue;
    const auto target = std::prev(std::ranges::upper_bound(memory, word, {}, &CallObject::address));
    if (word - target->address <= target->before.size())
      links.push_back({at, static_cast<size_t>(target - memory.begin()), word - target->address});
  }
  return links;
}

std::vector<machine::Object*> place_objects(machine::Machine& runner, const CallMemory& memory) {
  std::vector<machine::Object*> objects;
  for (const CallObject& source : memory) {
    machine::Object& object =
        runner.memory.allocate(machine::Object::Home::global, source.before.size(), alignment_of(source));
    object.position = source.address;
    std::ranges::transform(source.before, object.bytes.begin(), [](char byte) {
      return machine::Byte{static_cast<uint8_t>(byte), 0};
    });
    objects.push_back(&object);
  }
  for (size_t index = 0; index < memory.size(); ++index) {
    for (const auto& [at, slot, offset] : links_in(memory[index], memory))
      runner.memory.store({objects[index]->address + at}, runner.shapes[Type::opaque_pointer()],
                          machine::Lanes{{objects[slot]->address + offset}}, 1);
    objects[index]->usage.stored.reset();
  }
  return objects;
}

/// What differs from an earlier run, with other choices, is not known.
void note_result(const machine::Object& object, std::string& after, std::string& known) {
  const bool is_first = after.empty();
  after.resize(object.bytes.size());
  known.resize(object.bytes.size(), '\xff');
  for (size_t at = 0; at < after.size(); ++at) {
    const machine::Byte byte = object.bytes[at];
    const unsigned differs = is_first ? 0 : byte.bits ^ static_cast<uint8_t>(after[at]);
    known[at] = static_cast<char>(byte.poison || byte.address ? 0 : known[at] & ~(byte.unknown | differs));
    after[at] = static_cast<char>(byte.bits);
  }
}

}  // namespace

Judgment judge_call(const Module& module, Name entry, const CallMemory& memory, const Environment& environment,
                    size_t work) {
  constexpr size_t bytes_for_each_step = 4;
  Judgment judgment{{}, std::vector<std::string>(memory.size()), std::vector<std::string>(memory.size())};
  size_t spent = 0, bytes = 0;
  for (const CallObject& object : memory) bytes += object.before.size();
  machine::Choices choices;
  judgment.end = machine::attempt([&] {
    do {
      if ((spent += bytes / bytes_for_each_step) > work) machine::unsupported("more work than the budget");
      machine::Machine runner(module, environment, choices, work - spent);
      runner.memory.budget += 3 * bytes;
      std::vector<machine::Object*> objects;
      const Interpretation end = machine::attempt([&] {
        runner.check_module();
        objects = place_objects(runner, memory);
        runner.call(*module.function(entry), {{{objects[0]->address + memory[0].origin - memory[0].address}}});
        return 0;
      });
      spent += runner.spent();
      if (end.status != Interpretation::Status::returned) throw machine::Stop{end};
      if (end.exit_code != 0) machine::undefined("a trap");
      for (size_t index = 0; index < memory.size(); ++index) {
        if (objects[index]->usage.stored || !memory[index].after.empty())
          note_result(*objects[index], judgment.after[index], judgment.known[index]);
      }
    } while (choices.advance());
    return 0;
  });
  judgment.end.work = spent;
  return judgment;
}

Call as_slots(const CallMemory& memory, std::span<const std::string> expected, std::span<const std::string> checked,
              bool joined) {
  // Further than any vectorizer's check for overlap looks.
  constexpr size_t gap = 2048, usual_alignment = 64;
  Call call;
  std::vector<Link> starts;
  for (size_t index = 0; index < memory.size(); ++index) {
    const CallObject& object = memory[index];
    Slot& slot = joined && index > 1 ? call.back() : call.emplace_back();
    const size_t alignment = std::min(alignment_of(object), std::max<size_t>(object.alignment, usual_alignment));
    const size_t start = slot.bytes.empty() ? 0 : (slot.bytes.size() + gap + alignment - 1) / alignment * alignment;
    slot.alignment = std::max(slot.alignment, alignment);
    slot.bytes.resize(start);
    slot.bytes += object.before;
    slot.expected.resize(slot.bytes.size());
    slot.checked.resize(slot.bytes.size());
    for (size_t at = 0; at < checked[index].size(); ++at) {
      slot.checked[start + at] = checked[index][at];
      slot.expected[start + at] = static_cast<char>(expected[index][at] & checked[index][at]);
    }
    starts.push_back({0, call.size() - 1, start});
  }
  call[0].offset = memory[0].origin - memory[0].address;
  for (size_t index = 0; index < memory.size(); ++index) {
    Slot& slot = call[starts[index].slot];
    for (const auto& [at, target, offset] : links_in(memory[index], memory)) {
      slot.links.push_back({starts[index].offset + at, starts[target].slot, starts[target].offset + offset});
      for (std::string* bytes : {&slot.bytes, &slot.expected, &slot.checked})
        bytes->replace(slot.links.back().at, sizeof(uint64_t), sizeof(uint64_t), '\0');
    }
  }
  for (Slot& slot : call) {
    if (slot.checked.find_first_not_of('\0') == std::string::npos) slot.expected.clear(), slot.checked.clear();
  }
  return call;
}

}  // namespace convfuzz::ir
