#include "ir/interpreter/record.hpp"

#include "ir/interpreter/machine.hpp"
#include "support/random.hpp"

namespace convfuzz::ir {
namespace {

/// Copies of objects, each made once.
class Snapshots {
 public:
  std::shared_ptr<const std::string> take(const machine::Object& object) {
    auto& copy = copies_[&object];
    if (copy) return copy;
    std::string bytes;
    const size_t size = object.protected_ranges.empty() ? SIZE_MAX : object.protected_ranges.back().first;
    for (size_t at = 0; at < std::min(size > 0 ? size : SIZE_MAX, object.bytes.size()); ++at) {
      bytes += static_cast<char>(object.bytes[at].bits & ~object.bytes[at].unknown);
    }
    return copy = std::make_shared<const std::string>(std::move(bytes));
  }
  std::shared_ptr<const std::string> find(const machine::Object& object) const {
    const auto found = copies_.find(&object);
    return found == copies_.end() ? nullptr : found->second;
  }

 private:
  std::unordered_map<const machine::Object*, std::shared_ptr<const std::string>> copies_;
};

Sample take_sample(machine::Memory& memory, const machine::Routine& routine,
                   const std::vector<machine::Lanes>& registers, const Snapshots& on_entry) {
  Sample sample;
  Snapshots now;
  const auto add = [&](Name name, Type type) {
    const machine::Lanes& value = registers[routine.slots.at(name)];
    if (value.empty()) return;
    Recorded& recorded = sample[name];
    for (const machine::Cell cell : value) recorded.lanes.push_back(cell.bits & ~cell.unknown);
    const machine::Object* object = type.is_pointer() && value[0].known() ? memory.find(value[0].bits) : nullptr;
    if (object == nullptr) return;
    recorded.current = now.take(*object);
    recorded.on_entry = on_entry.find(*object) ? on_entry.find(*object) : recorded.current;
    recorded.offset = memory.offset_of(value[0].bits);
    recorded.element_bytes = static_cast<size_t>(object->usage.lane.bits + 7) / 8;
  };
  for (const Value& parameter : routine.function->parameters) add(parameter.name, parameter.type);
  for_each_instruction(*routine.function,
                       [&](const Instruction& instruction) { add(instruction.name, instruction.type); });
  return sample;
}

}  // namespace

std::vector<Sample> record(const Module& module, Name function, size_t block, const Environment& environment,
                           size_t most) {
  std::vector<Sample> samples;
  Snapshots on_entry;
  size_t visits = 0;
  Random random(1);
  machine::Choices choices;
  machine::Machine runner(module, environment, choices);
  runner.on_entry = [&](const Function& callee, const std::vector<machine::Lanes>& arguments) {
    if (callee.name != function) return;
    on_entry = {};
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (!callee.parameters[index].type.is_pointer()) continue;
      if (const machine::Object* object = runner.memory.find(arguments[index].at(0).bits)) on_entry.take(*object);
    }
  };
  runner.on_block = [&](const machine::Routine& routine, size_t ended, const std::vector<machine::Lanes>& registers) {
    if (ended != block || routine.function->name != function) return;
    // A reservoir, since the borders, where masks and tails act, come last as often as first.
    const size_t place = ++visits <= most ? visits - 1 : random.below(visits);
    if (place >= most) return;
    samples.resize(std::max(samples.size(), place + 1));
    samples[place] = take_sample(runner.memory, routine, registers, on_entry);
  };
  machine::attempt([&] { return runner.run_main(); });
  return samples;
}

}  // namespace convfuzz::ir
