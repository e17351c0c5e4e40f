// The inputs of a kernel. They follow from its caller's text alone, so a kernel from a corpus gets them too.
#include <cmath>
#include <cstring>

#include "generator/functions/kernel_writer.hpp"
#include "ir/calls/values.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::functions {
namespace {

// The bytes of all the memories of one kernel, which is about what the interpreter's time goes by.
constexpr size_t kBytesOfAll = 24'000, kFewestTrials = 8, kMostTrials = 40;

struct Region {
  Type lane = kByte;
  Bits counts = 0;  ///< When set, it holds a count below this.
};

std::map<size_t, Region> regions_of(const ir::Function& caller) {
  std::map<size_t, Region> regions;
  std::unordered_map<ir::Name, Region*> leads_to;
  ir::for_each_instruction(caller, [&](const ir::Instruction& step) {
    if (step.operands.empty() || !step.name) return;
    if (step.is(getelementptr) && step.operands[0].name == caller.parameters[0].name) {
      leads_to[step.name] = &regions[step.operands[1].bits];
    } else if (const auto from = leads_to.find(step.operands[0].name); from != leads_to.end()) {
      Region* region = leads_to[step.name] = from->second;
      if (step.is(bitcast) && !step.type.members().empty()) region->lane = step.type.members().front().element();
      if (step.is(urem)) region->counts = step.operands[1].bits;
    }
  });
  return regions;
}

/// Mostly large, tiny, or beside a multiple of a vector's width.
Bits draw_count(Bits bound, Random& random) {
  const int way = random.between(0, 99);
  if (way < 40) return bound - 1 - random.below(bound / 3 + 1);
  if (way < 55) return random.below(10);
  if (way >= 85) return random.below(bound);
  const Bits unit = Bits{4} << random.below(5), multiple = random.below(bound) / unit * unit;
  return multiple + random.between(multiple == 0 ? 0 : -1, 1);
}

/// The numbers at which a kernel's own operations change their behaviour.
class Edges {
 public:
  explicit Edges(const ir::Module& module) {
    for (const ir::Function& function : std::span(module.functions).first(module.functions.size() - 1)) {
      std::ranges::copy(ir::constants_of(function), std::back_inserter(integers));
      ir::for_each_instruction(function, [&](const ir::Instruction& step) {
        for (const Value& operand : step.operands) {
          if (operand.kind != Value::Kind::number) continue;
          if (operand.type.is_float()) floats_.push_back(operand);
          if (is_shift(step.op) && operand.bits > 0 && operand.bits < 64) shifts_.push_back(operand.bits);
        }
      });
    }
  }

  /// One of its floats or a neighbour of that, or an integer that one of its shifts rounds from a tie.
  std::optional<Bits> draw(Type lane, Random& random) const {
    if (lane.is_float() ? floats_.empty() : shifts_.empty()) return std::nullopt;
    if (lane.is_integer()) {
      const Bits shift = random.pick(shifts_), whole = random.between(-4, 4);
      return (whole << shift) + (Bits{1} << (shift - 1)) + random.between(-1, 0);
    }
    const Value& own = random.pick(floats_);
    const Bits bits = ir::from_double(ir::to_double(own.bits, own.type), lane), near = bits + random.between(-1, 1);
    return std::isfinite(ir::to_double(ir::truncate(near, lane.bits), lane)) ? near : bits;
  }

  std::vector<Bits> integers;

 private:
  std::vector<Value> floats_;
  std::vector<Bits> shifts_;
};

}  // namespace

bool is_caller(const ir::Function& function) {
  return function.parameters.size() == 1 && function.type.is_void() && function.blocks.size() == 1 &&
         find(function.parameters[0].attributes, ir::Attr::dereferenceable) != nullptr;
}

std::vector<std::string> draw_memories(const ir::Module& module, uint64_t seed) {
  using enum ir::Style;
  constexpr std::array styles{small, rich, random, narrow, extreme, fractions, tied, sparse, spread, rich};
  const ir::Function& caller = module.functions.back();
  const size_t size = find(caller.parameters[0].attributes, ir::Attr::dereferenceable)->numbers().value().front();
  const std::map<size_t, Region> regions = regions_of(caller);
  const Edges edges(module);
  Random noise(seed);
  std::vector<std::string> memories(std::clamp(kBytesOfAll / size, kFewestTrials, kMostTrials),
                                    std::string(size, '\0'));
  for (size_t index = 0; index < memories.size(); ++index) {
    for (auto region = regions.begin(); region != regions.end(); ++region) {
      const Type lane = region->second.lane.bits > 64 ? kOffset : region->second.lane;
      const size_t width = bytes_of(lane), end = std::next(region) == regions.end() ? size : std::next(region)->first;
      const ir::Style style = index < styles.size() ? styles.at(index) : noise.pick(styles);
      for (size_t at = region->first; at + width <= end; at += width) {
        const std::optional<Bits> edge = style == rich && noise.percent(15) ? edges.draw(lane, noise) : std::nullopt;
        const Bits bits = region->second.counts > 0
                              ? (index == 0 ? region->second.counts - 1 : draw_count(region->second.counts, noise))
                          : edge ? *edge
                                 : ir::draw_lane(lane, style, seed + index, at, edges.integers);
        std::memcpy(&memories[index][at], &bits, width);
      }
    }
  }
  return memories;
}

}  // namespace convfuzz::functions
