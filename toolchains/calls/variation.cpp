#include "toolchains/calls/variation.hpp"

#include "toolchains/calls/hints.hpp"

namespace convfuzz {
namespace {

int64_t new_value(const ExploredCall& call, int64_t old, const std::vector<ir::Bits>& constants, Random& random) {
  const int64_t other = random.pick(call.inputs).value % 4096, small = random.between(1, 5);
  const auto constant = static_cast<int64_t>(constants.empty() ? 16 : random.pick(constants)) % 4096;
  switch (old %= 4096; random.below(10)) {
    case 0: return small - 1;
    case 1: return old * small;
    case 2: return old + small - 3;
    case 3: return other;
    case 4: return other * (random.pick(call.inputs).value % 256);
    case 5: return std::abs(constant) * small + random.between(-1, 1);
    case 6: return old + std::abs(constant);
    case 7: return small << random.below(8);
    case 8: return (small << random.between(3, 8)) + random.between(0, 63);
    default: return random.pick(kCallSizes);
  }
}

void resize(CallSetting& setting, Random& random) {
  setting.sizes.clear();
  setting.size_seed = random.next();
  setting.size = kCallSizes[random.below(std::size(kCallSizes) - 3)] + random.between(0, 3);
  setting.unit = random.pick({1, 1, 1, 4, 8, 16, 32});
  setting.wide_strides = random.percent(60);
}

}  // namespace

ExploredCall explored_call(CallSetting setting, const Explored& run) {
  ExploredCall call{std::move(setting), {}, run.work, run.rounds};
  for (const caller::Input& input : run.inputs) {
    if (input.access.lane == ir::hooks::Lane::pointer || input.access.role == ir::hooks::Role::choice) continue;
    call.inputs.push_back(input);
    if (input.access.role != ir::hooks::Role::amount) pin(call.setting.sizes, input, input.value);
  }
  return call;
}

CallSetting mutant_of(const ExploredCall& call, const ir::Pins& learnt, const std::vector<ir::Bits>& constants,
                      Random& random) {
  CallSetting setting = call.setting;
  setting.may_be_large = false;
  const int way = random.between(0, 99);
  if (way < 55 && !call.inputs.empty()) {
    for (int count = random.between(1, 3); count > 0; --count) {
      const caller::Input& input = random.pick(call.inputs);
      pin(setting.pins, input, new_value(call, input.value, constants, random));
    }
  } else if (way < 80) {
    resize(setting, random);
    if (random.percent(50)) setting.pins = random.percent(50) ? learnt : ir::Pins();
  } else if (way < 88) {
    restyle(setting, random);
    setting.counts_are_data = random.percent(25);
    if (setting.counts_are_data) setting.sizes.clear();
  } else {
    setting.sharing = random.percent(80) ? random.next() : 0;
    setting.spacing = random.pick<int64_t>({0, 8, 32, 64, -64, 256, 2048});
  }
  return setting;
}

void restyle(CallSetting& setting, Random& random) {
  setting.seed = random.next();
  for (ir::Style& style : setting.styles) style = static_cast<ir::Style>(random.below(ir::kStyles));
  if (random.percent(40)) setting.styles.fill(random.percent(50) ? ir::Style::rich : setting.styles[0]);
  if (random.percent(60)) setting.choices = static_cast<CallSetting::Choices>(random.below(CallSetting::kChoices));
}

void forget(CallSetting& setting, const ExploredCall& call, ir::hooks::Role role) {
  for (const caller::Input& input : call.inputs) {
    const ir::Place end = input.place + static_cast<int64_t>(bytes_of(input.access.lane));
    if (input.access.role == role)
      setting.sizes.erase(setting.sizes.lower_bound(input.place), setting.sizes.lower_bound(end));
  }
}

void end_at_pages(CallSetting& setting, const ir::CallMemory& memory) {
  constexpr uint64_t largest_page = 1 << 16;
  for (const ir::CallObject& object : std::span(memory).subspan(1))
    setting.shifts[object.key] = -object.used_end % largest_page / object.alignment * object.alignment;
}

}  // namespace convfuzz
