#include "generator/cases/data.hpp"
#include "generator/cases/emit/lowered.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/reference.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace gen {
namespace {

constexpr double kMostMultiplyAdds = 150e6;
constexpr int64_t kMostBytes = int64_t{64} << 20;
/// The reference holds eight bytes for each element.
constexpr int64_t kMostElements = kMostBytes / 8;
constexpr char kPoison = static_cast<char>(0xa5);
constexpr int64_t kCanary = 64;

bool within_budget(const Workload& w, const Lowered& lowered) {
  double work = 1;
  for (const int64_t extent : axis_extents(w)) work *= static_cast<double>(extent);
  int64_t bytes = 0;
  for (const Memory& memory : lowered.arguments) bytes += std::min(kMostBytes + 1, memory.margin() + memory.length());
  const double padded = 1.0 * w.batch * w.channels * (w.height + w.pad[0] + w.pad[2]) * (w.width + w.pad[1] + w.pad[3]);
  return work <= kMostMultiplyAdds && bytes <= kMostBytes && padded <= kMostElements &&
         std::max(volume(sum_shape(w)), volume(weight_shape(w))) <= kMostElements;
}

Tensors draw_tensors(const Case& subject, int level) {
  const Workload& w = subject.workload;
  Random random(subject.seed + (static_cast<uint64_t>(level + 1) << 32));
  Tensors tensors{draw_input(w, level, random)};
  tensors.weights = w.constant_weights ? constant_weights(subject) : draw_weights(w, level, random);
  for (const bool before : {true, false}) {
    const Chain chain = before ? compile_chain(w.before, w.input) : compile_chain(w.after, w.accumulator);
    for (const auto& [fused, element] : chain.operands) {
      const int64_t count = volume(operand_shape(w, fused, before));
      (before ? tensors.before : tensors.after)
          .push_back(fused.operand == Fused::Operand::folded ? folded_operand(subject, fused, element, count)
                                                             : draw_operand(fused, element, count, level, random));
    }
  }
  return tensors;
}

/// Whether the results differ enough for a wrong sum to show. Those that all saturate would hide it.
bool is_telling(const Elements& output) {
  const auto [low, high] = std::ranges::minmax(output);
  const auto between =
      std::ranges::count_if(output, [&, low = low, high = high](Bits bits) { return bits != low && bits != high; });
  return output.size() < 4 || between * 8 >= std::ssize(output);
}

ir::Buffer make_buffer(const Case& subject, const Memory& memory, const Tensors& tensors, const Elements& result) {
  using enum Memory::Role;
  const Workload& w = subject.workload;
  const bool is_output = memory.role == output;
  const int64_t slack = is_output ? kCanary : 0;
  const int64_t alignment =
      subject.schedule.alignment == Schedule::Alignment::proven ? 64 : type_of(memory.element).bits / 8;
  const int64_t offset = memory.margin() + slack;
  const int64_t size = offset + ceil_div(memory.length() + slack, alignment) * alignment;
  ir::Buffer buffer{std::string(size, is_output ? kPoison : kFiller), static_cast<size_t>(offset),
                    static_cast<size_t>(alignment)};
  const auto put = [&](std::string& bytes, const Elements& elements, const Shape& shape) {
    const std::string packed = pack(elements, shape, memory.layout, memory.element, bytes[0]);
    bytes.replace(offset, packed.size(), packed);
  };
  const auto put_operand = [&](const Elements& elements) {
    const bool by_channel = memory.layout.pieces.size() == 1;
    put(buffer.bytes, elements, by_channel ? Shape{1, std::ssize(elements), 1, 1} : sum_shape(w));
  };
  switch (memory.role) {
    case input: put(buffer.bytes, tensors.input, input_shape(w)); break;
    case weights: put(buffer.bytes, tensors.weights, weight_shape(w)); break;
    case before_operand: put_operand(tensors.before[memory.number]); break;
    case after_operand: put_operand(tensors.after[memory.number]); break;
    case parameters: buffer.bytes.replace(offset, memory.content.size(), memory.content); break;
    case scratch: break;
    case output:
      buffer.expected = buffer.bytes;
      put(buffer.expected, result, output_shape(w));
      buffer.float_bytes = is_float(memory.element) ? bits_of(memory.element) / 8 : 0;
      break;
  }
  return buffer;
}

}  // namespace
}  // namespace gen

bool fits_harness(const Case& subject) { return gen::within_budget(subject.workload, gen::lowered_case(subject)); }

bool needs_soft_floats(const Case& subject) {
  using namespace gen;
  const Workload& w = subject.workload;
  const auto has_floats = [](const Chain& chain) {
    return std::ranges::any_of(chain.program.nodes, [](const ir::Instruction& node) { return node.type.is_float(); });
  };
  if (!has_floats(compile_chain(w.before, w.input)) && !has_floats(compile_chain(w.after, w.accumulator))) return false;
  return has_foreign_cpu(subject.configuration) ||
         !has_feature(subject.configuration, architecture(subject.configuration.arch()).float_registers);
}

std::optional<ir::Harness> make_harness(const Case& subject) {
  using namespace gen;
  const Lowered& lowered = lowered_case(subject);
  if (!within_budget(subject.workload, lowered) || needs_soft_floats(subject)) return std::nullopt;
  // Winograd's transforms double one factor, quadruple the other at most, and add three such sums.
  const Exactness exactness{.growth = subject.schedule.algorithm == Schedule::Algorithm::winograd ? 8.0 : 1.0,
                            .narrow_products = subject.schedule.product_width != Schedule::Width::accumulator,
                            .contracts = (environment_of(subject.configuration).flags & ir::kContract) != 0};
  std::optional<std::pair<Tensors, Elements>> best;
  for (int level = 0; level < kDataLevels; ++level) {
    Tensors tensors = draw_tensors(subject, level);
    std::optional<Elements> output = reference(subject.workload, tensors, exactness);
    if (!output) continue;
    const bool telling = is_telling(*output);
    if (telling || !best) best = {std::move(tensors), std::move(*output)};
    if (telling || level > 0) break;
  }
  if (!best) return std::nullopt;
  ir::Harness harness;
  for (const Memory& memory : lowered.arguments)
    harness.buffers.push_back(make_buffer(subject, memory, best->first, best->second));
  return harness;
}

}  // namespace convfuzz
