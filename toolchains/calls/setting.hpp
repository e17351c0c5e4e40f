#pragma once
#include "ir/calls/values.hpp"
#include "ir/whole/flow.hpp"
#include "toolchains/programs/caller/messages.hpp"

namespace convfuzz {

/// All that decides the inputs of a call that is made up as it runs.
struct CallSetting {
  /// For the masks, indices and other values that steer a loop from within.
  enum class Choices : uint8_t { indices, all_set, masks, data };
  static constexpr int kChoices = 4;

  uint64_t seed = 0;
  std::array<ir::Style, caller::kPaletteSets> styles{};
  int size = 1;            ///< For each integer that steers the function.
  uint64_t size_seed = 0;  ///< When set, each of those is drawn from the multiples of `unit` up to `size`.
  int unit = 1;
  bool wide_strides = false;  ///< Rows are further apart than they are long.
  bool counts_are_data = false;
  Choices choices = Choices::indices;
  uint64_t sharing = 0;  ///< See caller::Exploration.
  int64_t spacing = 0;
  ir::Pins sizes;  ///< Those that an earlier run drew, so that they outlast a change of the data.
  ir::Pins pins;   ///< These outweigh those.
  std::map<uint64_t, uint64_t> shifts;
  /// It may take as much work and memory as a whole layer does, since it is no size of convfuzz's that makes it large.
  bool may_be_large = false;

  uint64_t size_at(ir::Place place) const;
};

struct CallBounds {
  uint64_t work = 0;
  uint64_t bytes = 0;
  uint64_t rounds = 0;
};

/// The caller::Exploration for a setting, with what follows it. `pins` stand in for the setting's own.
std::string exploration_of(const CallSetting& setting, const ir::Pins& pins, const ir::Flow& flow,
                           std::span<const ir::Bits> constants, CallBounds bounds);

/// The same call, with noise from that seed.
std::string with_noise(std::string exploration, uint64_t seed);

}  // namespace convfuzz
