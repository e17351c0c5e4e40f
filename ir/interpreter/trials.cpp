#include "ir/interpreter/trials.hpp"

#include "ir/interpreter/machine.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kMostWork = 1'000'000;

/// Narrows what is checked to what this run agrees on too.
void take_in(Trial& trial, const machine::Object& object) {
  const bool is_first = trial.after.empty();
  trial.after.resize(object.size);
  trial.checked.resize(object.size, '\xff');
  for (size_t at = 0; at < object.size; ++at) {
    const machine::Byte byte = object.bytes[at];
    if (is_first) trial.after[at] = static_cast<char>(byte.bits);
    const bool differs = trial.after[at] != static_cast<char>(byte.bits);
    if (!byte.known() || differs)
      trial.checked[at] =
          static_cast<char>(byte.poison || byte.address || differs ? 0 : trial.checked[at] & ~byte.unknown);
  }
}

}  // namespace

bool Trial::accepts(std::string_view actual) const {
  if (actual == after) return true;
  for (size_t at = 0; at < after.size(); ++at) {
    if (((actual.at(at) ^ after[at]) & checked[at]) != 0) return false;
  }
  return true;
}

std::vector<Trial> run_trials(const Module& module, const Function& function, std::vector<std::string> memories,
                              const Environment& environment) {
  std::vector<Trial> trials;
  trials.reserve(memories.size());
  for (std::string& memory : memories) trials.push_back({std::move(memory)});
  machine::Choices choices;
  do {
    std::optional<machine::Machine> runner;
    for (auto trial = trials.begin(); trial != trials.end();) {
      if (!runner) runner.emplace(module, environment, choices, kMostWork);
      const Interpretation end = machine::attempt([&] {
        machine::Object& object = runner->memory.allocate(machine::Object::Home::global, trial->before.size(), 64);
        std::ranges::transform(trial->before, object.bytes.begin(), [](char byte) {
          return machine::Byte{static_cast<uint8_t>(byte), 0};
        });
        runner->call(function, {{{object.address}}});
        take_in(*trial, object);
        return 0;
      });
      if (end.status == Interpretation::Status::unsupported) return {};
      if (end.status == Interpretation::Status::undefined) runner.reset();
      trial = runner ? trial + 1 : trials.erase(trial);
    }
  } while (choices.advance());
  return trials;
}

}  // namespace convfuzz::ir
