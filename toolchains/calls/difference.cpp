#include "toolchains/calls/difference.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>

#include "ir/interpreter/regrouping.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz {
namespace {

using ir::hooks::Lane;

ir::Type type_of(Lane lane) {
  constexpr std::array floats{ir::Type::f16(), ir::Type::bf16(), ir::Type::f32(), ir::Type::f64()};
  const bool is_float = lane >= Lane::f16 && lane <= Lane::f64;
  return is_float ? floats.at(static_cast<int>(lane) - static_cast<int>(Lane::f16))
                  : ir::Type::integer(8 * static_cast<int>(bytes_of(lane)));
}

ir::Bits bits_at(std::string_view bytes, size_t offset, Lane lane) {
  ir::Bits bits = 0;
  std::memcpy(&bits, bytes.data() + offset, bytes_of(lane));
  return bits;
}

/// Of the store that wrote all of it last. Any other byte is a lane of its own.
Lane lane_from(const ir::CallObject& object, size_t offset) {
  using namespace ir::hooks;
  if (object.marks.empty()) return Lane::i8;
  const auto mark = static_cast<uint8_t>(object.marks[offset]);
  const auto lane = static_cast<Lane>(std::min(mark & kLaneBits, kLanes - 1));
  if ((mark & kWritten) == 0 || (mark & kStartsLane) == 0 || offset + bytes_of(lane) > object.marks.size())
    return Lane::i8;
  for (size_t byte = 1; byte < bytes_of(lane); ++byte) {
    if (static_cast<uint8_t>(object.marks[offset + byte]) != (mark & ~kStartsLane)) return Lane::i8;
  }
  return lane;
}

/// Calls `visit(offset, lane)` for each lane of an object.
template <class Visit>
void for_each_lane(const ir::CallObject& object, Visit visit) {
  for (size_t offset = 0; offset < object.before.size();) {
    const Lane lane = lane_from(object, offset);
    visit(offset, lane);
    offset += bytes_of(lane);
  }
}

double distance(ir::Bits a, ir::Bits b, Lane lane) {
  const ir::Type type = type_of(lane);
  if (a == b) return 0;
  if (lane == Lane::pointer) return caller::is_in_an_object(a) || a == 0 || b == 0 ? HUGE_VAL : 0;
  if (!type.is_float()) return std::fabs(static_cast<double>(ir::to_signed(ir::truncate(a - b, type.bits), type.bits)));
  const double x = to_double(a, type), y = to_double(b, type);
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) && std::isnan(y) ? 0 : HUGE_VAL;
  return std::max(std::fabs(x - y), DBL_TRUE_MIN);
}

}  // namespace

std::vector<LaneAt> differing_lanes(const ir::CallMemory& memory, const Replayed& run) {
  std::vector<LaneAt> lanes;
  for (size_t index = 0; index < memory.size(); ++index) {
    const std::string &expected = memory[index].result(), &actual = run.bytes(memory, index);
    if (&expected == &actual || expected == actual) continue;
    for_each_lane(memory[index], [&](size_t offset, Lane lane) {
      if (distance(bits_at(expected, offset, lane), bits_at(actual, offset, lane), lane) > 0)
        lanes.push_back({index, offset, lane});
    });
  }
  return lanes;
}

bool contradicts(const ir::Judgment& judgment, const ir::CallMemory& memory, const Replayed& run) {
  for (size_t index = 0; index < memory.size(); ++index) {
    const std::string &actual = run.bytes(memory, index), &known = judgment.known[index];
    if (known.empty() && actual != memory[index].before) return true;
    for (size_t at = 0; at < known.size(); ++at) {
      if (((actual[at] ^ judgment.after[index][at]) & known[at]) != 0) return true;
    }
  }
  return false;
}

void Leeway::widen(const Explored& noisy) {
  has_gone_astray_ = has_gone_astray_ || !noisy.returned();
  for (size_t index = 0; noisy.returned() && index < memory_.size(); ++index) {
    const ir::CallObject& object = memory_[index];
    const auto other = std::ranges::find(noisy.memory, object.key, &ir::CallObject::key);
    if (other == noisy.memory.end() || other->address != object.address || other->before != object.before) {
      has_gone_astray_ = true;
      return;
    }
    if (other->result() == object.result()) continue;
    spreads_[index].resize(object.before.size());
    for_each_lane(object, [&](size_t offset, Lane lane) {
      const double moved =
          distance(bits_at(object.result(), offset, lane), bits_at(other->result(), offset, lane), lane);
      if (moved > spreads_[index][offset])
        spreads_[index][offset] = moved > FLT_MAX ? HUGE_VALF : std::max(static_cast<float>(moved), FLT_TRUE_MIN);
    });
  }
}

namespace {

/// Noise has moved it by so much that it is poison, or its rounding errors outweigh it.
bool is_lost(ir::Bits expected, Lane lane, double spread) {
  const ir::Type type = type_of(lane);
  return spread > 0 &&
         !(spread <= (type.is_float() ? std::fabs(to_double(expected, type)) / 2 : std::ldexp(1, type.bits - 5)));
}

}  // namespace

bool Leeway::allows(const LaneAt& lane, const Replayed& run) const {
  const ir::Bits expected = bits_at(memory_[lane.object].result(), lane.offset, lane.type),
                 actual = bits_at(run.bytes(memory_, lane.object), lane.offset, lane.type);
  const ir::Type type = type_of(lane.type);
  const auto is_tiny = [&](ir::Bits bits) {
    return type.is_float() && (to_double(bits, type) == 0 || ir::machine::is_subnormal(bits, type));
  };
  const double spread = spreads_[lane.object].empty() ? 0 : spreads_[lane.object][lane.offset];
  return has_gone_astray_ || (is_tiny(expected) && is_tiny(actual)) || is_lost(expected, lane.type, spread) ||
         distance(expected, actual, lane.type) <= 2 * spread;
}

bool Leeway::is_boundless() const {
  size_t written = 0, lost = 0;
  for (size_t index = 0; index < memory_.size(); ++index) {
    const ir::CallObject& object = memory_[index];
    if (object.marks.empty()) continue;
    for_each_lane(object, [&](size_t offset, Lane lane) {
      written += (object.marks[offset] & ir::hooks::kWritten) != 0 && lane != Lane::pointer ? 1 : 0;
      lost += !spreads_[index].empty() && is_lost(bits_at(object.after, offset, lane), lane, spreads_[index][offset])
                  ? 1
                  : 0;
    });
  }
  return has_gone_astray_ || 2 * lost > written;
}

}  // namespace convfuzz
