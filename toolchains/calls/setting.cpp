#include "toolchains/calls/setting.hpp"

#include <cstring>

namespace convfuzz {

uint64_t CallSetting::size_at(ir::Place place) const {
  if (size_seed == 0) return size;
  Random random(place.hash() ^ size_seed);
  const int most = std::max(size / unit, 1);
  return unit * static_cast<uint64_t>(random.percent(25)   ? most
                                      : random.percent(40) ? random.between(1, std::min(most, 4))
                                                           : random.between(1, most));
}

std::string exploration_of(const CallSetting& setting, const ir::Pins& pins, const ir::Flow& flow,
                           std::span<const ir::Bits> constants, CallBounds bounds) {
  using Choices = CallSetting::Choices;
  using ir::Type;
  caller::Exploration plan{.seed = setting.seed,
                           .most_work = bounds.work,
                           .most_bytes = bounds.bytes,
                           .most_rounds = bounds.rounds,
                           .blocks = flow.blocks.size(),
                           .tests = flow.tests.size(),
                           .sharing = setting.sharing,
                           .spacing = setting.spacing,
                           .choices_are_data = setting.choices == Choices::data ? 1U : 0U,
                           .counts_are_data = setting.counts_are_data ? 1U : 0U,
                           .pins = pins.size(),
                           .shifts = setting.shifts.size()};
  constexpr uint64_t row_unit = 64, widest_lane = 8;
  Random random(setting.seed);
  for (size_t at = 0; at < plan.counts.size(); ++at) {
    plan.counts[at] = setting.size_at({at});
    plan.strides[at] = setting.wide_strides ? (setting.size * widest_lane / row_unit + 1 + random.below(4)) * row_unit
                                            : plan.counts[at];
    plan.amounts[at] = random.below(setting.size_seed == 0 ? 4 : 15) + 1;
    plan.choices[at] = setting.choices == Choices::all_set ? ~uint64_t{0}
                       : setting.choices == Choices::masks ? -random.below(2)
                                                           : random.below(setting.size + 1);
  }
  constexpr std::array lanes{Type::integer(8), Type::integer(16), Type::integer(32), Type::integer(64),
                             Type::f16(),      Type::bf16(),      Type::f32(),       Type::f64()};
  for (size_t code = 0; code < lanes.size(); ++code) {
    if (!flow.lanes_read.contains(lanes[code])) continue;
    for (size_t set = 0; set < caller::kPaletteSets; ++set) {
      caller::Palette& palette = plan.data[set][code + static_cast<size_t>(ir::hooks::Lane::i8)];
      for (size_t at = 0; at < palette.size(); ++at)
        palette[at] = draw_lane(lanes[code], setting.styles[set], setting.seed + set, at, constants);
    }
  }
  std::vector<caller::Pin> listed;
  for (const auto& [place, byte] : pins) listed.push_back({place, byte});
  for (const auto& [object, shift] : setting.shifts) listed.push_back({{object}, shift});
  return std::string(reinterpret_cast<const char*>(&plan), sizeof plan)
      .append(reinterpret_cast<const char*>(listed.data()), listed.size() * sizeof(caller::Pin));
}

std::string with_noise(std::string exploration, uint64_t seed) {
  std::memcpy(&exploration[offsetof(caller::Exploration, noise_seed)], &seed, sizeof seed);
  return exploration;
}

}  // namespace convfuzz
