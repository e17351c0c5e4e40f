// Loops that are vector code from the start, as Halide, TVM and ISPC emit them.
#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

constexpr int kMostRounds = 20;

/// One statement for each channel of interleaved arrays.
class VectorLoop {
 public:
  explicit VectorLoop(KernelWriter& kernel)
      : k(kernel),
        usual_(draw_element(k.dialect, k.random)),
        lanes_(std::clamp(k.random.pick({64, 128, 128, 128, 256, 256, 512}) / usual_.bits, 2, 16)),
        channels_(k.random.pick({1, 1, 1, 1, 2, 2, 2, k.random.is_ordinary() ? 4 : 3})) {}

  void write() {
    const Formula formula = Formula::draw(k.dialect, k.random, usual_, k.random.pick({0, 0, 1, 1, 2, 3}));
    const Type lane = tile::is_plain_in_memory(formula.result.type) ? formula.result.type : usual_;
    std::vector<Writer::Variable> sums;
    for (const Value& start : k.random.percent(chance::kVectorLoopSums) ? draw_starts(lane) : Channels())
      k.set(sums.emplace_back(k.variable(Value::zero(start.type))), start);
    write_counted(k, kMostRounds, false, [&](const Counter& counter) {
      counter_ = counter;
      Channels values = compute(formula, lane);
      if (!sums.empty()) add_up(sums, values);
      if (sums.empty() || k.random.percent(chance::kVectorLoopStoresToo)) store(values);
    });
    const bool is_reduced = k.random.percent(chance::kVectorSumReduced);
    const Op op = lane.is_float() ? reduce_fadd : k.random.pick(tile::kIntegerReductions);
    for (const Writer::Variable sum : sums) {
      ir::Instruction total{{}, op, lane, {k.get(sum)}};
      if (lane.is_float()) total.operands.insert(total.operands.begin(), number(lane, 0));
      k.give(is_reduced && k.dialect.allows(total) ? k.add(total) : total.operands.back());
    }
  }

 private:
  using Channels = std::vector<Value>;

  Channels draw_starts(Type lane) {
    const bool is_zero = k.random.percent(chance::kSumFromZero);
    const Type type = lane.with_lanes(lanes_);
    Channels starts(channels_, Value::zero(type));
    for (Value& start : starts) start = is_zero ? start : k.load(k.array(type, 1));
    return starts;
  }

  Value shuffle(const Value& a, const Value& b, int count, const std::function<int(int)>& source_of) {
    std::vector<Bits> mask(count);
    for (int lane = 0; lane < count; ++lane) mask[lane] = source_of(lane);
    return k.add({{}, shufflevector, a.type.with_lanes(count), {a, b, Value::numbers(kWord.with_lanes(count), mask)}});
  }

  /// Where this round stands in a new array, which it walks by `step` elements.
  Value address(Type type, int step) {
    const Value base = k.array(type.element(), static_cast<size_t>(counter_.bound) * step + type.lanes);
    const ir::Flags flags = counter_.is_signed ? ir::kNoSignedWrap : 0U;
    const Value index = k.convert(k.with(mul, counter_.index, step, flags), kOffset, counter_.is_signed);
    return k.as_pointer_to(type, k.element(base, index));
  }

  Channels leaf(Type lane) {
    const Type type = lane.with_lanes(lanes_);
    const int way = k.random.between(0, 9), all = lanes_ * channels_;
    if (way == 0) return draw_starts(lane);
    if (way == 1) {
      const Value weight = k.load(address(lane, 1));
      const Value first = k.add({{}, insertelement, type, {Value::undef(type), weight, tile::word(0)}});
      return Channels(channels_, shuffle(first, Value::undef(type), lanes_, [](int) { return 0; }));
    }
    const Value whole = k.load(address(lane.with_lanes(all), way == 2 ? channels_ : all));
    if (channels_ == 1) return {whole};
    Channels values;
    for (int channel = 0; channel < channels_; ++channel)
      values.push_back(
          shuffle(whole, Value::undef(whole.type), lanes_, [&](int at) { return at * channels_ + channel; }));
    return values;
  }

  Channels compute(Formula formula, Type lane) {
    std::vector<Channels> leaves;
    for (const ir::Instruction& step : formula.steps) {
      if (step.op != Op::load) continue;
      const bool is_again =
          !leaves.empty() && leaves.back()[0].type.element() == step.type && k.random.percent(chance::kVectorLeafAgain);
      leaves.push_back(is_again ? Channels(leaves.back()) : leaf(step.type));
      if (k.random.percent(chance::kChannelsCross)) std::ranges::reverse(leaves.back());
    }
    Channels values;
    for (int channel = 0; channel < channels_; ++channel) {
      const Value value = formula.in_lanes(lanes_).write(k, [&](size_t index, Type) { return leaves[index][channel]; });
      values.push_back(k.convert(value, lane, false));
      ir::Instruction& step = formula.steps[k.random.below(formula.steps.size())];
      if (step.op != Op::load && k.random.percent(chance::kChannelsDiffer)) change_step(step, k.dialect, k.random);
    }
    return values;
  }

  void add_up(const std::vector<Writer::Variable>& sums, Channels& values) {
    const Type lane = values[0].type.element();
    Channels terms = values;
    Op op = draw_fold(lane, k.random);
    for (int count = k.random.pick({1, 1, 1, 2, 2, 3}); count > 0; --count) {
      for (int channel = 0; channel < channels_; ++channel) {
        values[channel] = k.combine(op, k.get(sums[channel]), terms[channel]);
        k.set(sums[channel], values[channel]);
        if (k.random.percent(chance::kChannelsDiffer) && k.random.coin()) op = draw_fold(lane, k.random);
      }
      if (count > 1 && !k.random.percent(chance::kVectorLeafAgain)) terms = leaf(lane);
    }
  }

  void store(Channels values) {
    const auto same = [](int lane) { return lane; };
    // One shuffle weaves two vectors together, so more are first joined in pairs.
    if (channels_ > 2) {
      const Value last = values.back();
      values = {shuffle(values[0], values[1], 2 * lanes_, same), shuffle(values[2], last, 2 * lanes_, same)};
    }
    const Value whole = channels_ == 1 ? values[0] : shuffle(values[0], values[1], lanes_ * channels_, [&](int at) {
      return at % channels_ * lanes_ + at / channels_;
    });
    k.store(whole, address(whole.type, whole.type.lanes));
  }

  KernelWriter& k;
  Type usual_;
  int lanes_;
  int channels_;
  Counter counter_{};
};

}  // namespace

void write_vector_loop(KernelWriter& k) { VectorLoop(k).write(); }

}  // namespace convfuzz::loops
