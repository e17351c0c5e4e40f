// The source `lanes`: one formula unrolled over lanes that differ a little, for the SLP vectorizer and VectorCombine.
#include "generator/functions/source.hpp"

#include <bit>
#include <numeric>

namespace convfuzz {
namespace lanes {
namespace {

using namespace functions;
using Lanes = std::vector<Value>;

constexpr Pipeline kPipelines[] = {
    {45, "-O2"}, {40, "-O3"}, {60, "-passes=slp-vectorizer"}, {10, "-passes=vector-combine"}, {5, ""}};
constexpr int kMostSteps = 160, kMostRounds = 3;

class Unrolled {
 public:
  explicit Unrolled(KernelWriter& kernel)
      : k(kernel), count_(k.random.pick({2, 2, 3, 4, 4, 4, 4, 4, 5, 6, 7, 8, 8, 8, 12, 16, 16, 32})) {}

  std::optional<Value> write() {
    Lanes values = stage({});
    const int way = k.random.between(0, 99);
    if (way < 25) {
      values = stage(values);
    } else if (way < 45) {
      values = through_phis(values, way < 35);
    }
    // A lane that is also used alone must be taken out of its vector again.
    while (!k.visible.empty() && k.random.percent(chance::kLaneUsedAlone)) k.give(Value(k.random.pick(k.visible)));
    if (k.random.percent(chance::kLanesUsedTwice)) store(stage(values));
    if (k.random.percent(chance::kLanesReduced)) return reduce(values);
    k.random.percent(chance::kLanesInserted) ? insert(values) : store(values);
    return std::nullopt;
  }

 private:
  /// For each lane a place below twice their number: mostly its own.
  std::vector<int> draw_order(Chance of_another) {
    std::vector<int> order(count_);
    std::iota(order.begin(), order.end(), 0);
    if (!k.random.percent(of_another)) return order;
    if (k.random.coin()) {
      k.random.coin() ? k.random.shuffle(order) : static_cast<void>(std::ranges::reverse(order));
      return order;
    }
    const std::vector<int> mask = tile::draw_mask(count_, k.random);
    for (int lane = 0; lane < count_; ++lane) order[lane] = std::max(mask[lane % mask.size()], 0);
    return order;
  }

  Type vector_of(Type lane) const {
    return lane.with_lanes(static_cast<int>(std::bit_ceil(static_cast<unsigned>(count_))));
  }

  Lanes load(Type type) {
    constexpr int most_stride = 4;
    const bool is_again = arrays_.contains(type) && k.random.percent(chance::kLanesShareArray);
    if (!is_again) arrays_[type] = k.array(type, static_cast<size_t>(count_) * (2 * most_stride + 1) + kMostRounds);
    const int stride = k.random.percent(chance::kStridedLanes) ? k.random.between(2, most_stride) : 1;
    const Value step = k.random.percent(chance::kLanesStridedByParameter) ? k.count(kOffset, most_stride) : Value();
    const int first = is_again ? k.random.pick({0, 1, count_ / 2, count_}) : 0;
    const Value base = k.element(arrays_[type], round_);
    Lanes values;
    for (const int place : draw_order(chance::kLoadsOutOfOrder))
      values.push_back(k.load(
          k.element(base, step.is_local() ? k.with(mul, step, place) : number(kOffset, first + place * stride))));
    return values;
  }

  /// What one leaf of the formula is in each lane.
  Lanes feed(Type type, const Lanes& earlier) {
    Lanes values;
    const int way = k.random.between(0, 99);
    if (!earlier.empty()) {
      const bool with_sign = k.random.coin();
      for (const int place : draw_order(chance::kEarlierLanesOutOfOrder))
        values.push_back(k.convert(earlier[place % count_], type, with_sign));
    } else if (way < 8) {
      values.assign(count_, k.scalar(type));
    } else if (way < 13) {
      for (int lane = 0; lane < count_; ++lane)
        values.push_back(Value::number(type, tile::draw_number(type, k.random)));
    } else if (way < 25 && type.bits <= 64 && count_ <= 16) {
      const Type vector = vector_of(type);
      const Value both[] = {k.load(k.array(vector, 1)), k.load(k.array(vector, 1))};
      for (const int place : draw_order(chance::kExtractsOutOfOrder))
        values.push_back(
            k.add({{}, extractelement, type, {both[place / vector.lanes % 2], tile::word(place % vector.lanes)}}));
    } else {
      values = load(type);
    }
    while (k.random.percent(chance::kOneLaneFedOtherwise)) {
      const Value other = k.visible.empty() || k.random.coin() ? k.invariant(type)
                                                               : k.convert(Value(k.random.pick(k.visible)), type, true);
      values[k.random.below(count_)] = other;
    }
    return values;
  }

  /// Changes one step in some of the lanes.
  void make_differ(std::vector<Formula>& formulas) {
    const size_t at = k.random.below(formulas[0].steps.size());
    if (formulas[0].steps[at].op == Op::load) return;
    const int way = k.random.between(0, 9);
    const auto change = [&](ir::Instruction& step) {
      if (way < 6) {
        change_step(step, k.dialect, k.random);
      } else if (way < 7) {
        step.flags = tile::draw_flags(step, k.dialect.version, k.random);
      } else if (way < 8) {
        swap_operands(step);
      } else if (step.operands[0].type == step.type) {
        step = {step.name, bitcast, step.type, {step.operands[0]}};
      }
    };
    ir::Instruction changed = formulas[0].steps[at];
    change(changed);
    const uint64_t one = uint64_t{1} << k.random.below(count_);
    const auto chosen =
        k.random.pick<uint64_t>({one, one, ~one, 0xaaaaaaaa, 0x55555555, ~uint64_t{0} << count_ / 2, k.random.next()});
    const bool each_its_own = k.random.percent(chance::kEachLaneDiffers);
    for (int lane = 0; lane < count_; ++lane) {
      if (each_its_own) {
        change(formulas[lane].steps[at]);
      } else if ((chosen >> lane & 1) != 0) {
        formulas[lane].steps[at] = changed;
      }
    }
  }

  Lanes stage(const Lanes& earlier) {
    const Type first = earlier.empty() ? draw_element(k.dialect, k.random) : earlier[0].type;
    Formula formula = Formula::draw(k.dialect, k.random, first, k.random.pick({1, 1, 2, 2, 3, 4}));
    if (std::ssize(formula.steps) * count_ > kMostSteps) formula = Formula::draw(k.dialect, k.random, first, 1);
    std::vector<Formula> formulas(count_, formula);
    for (int changes = k.random.pick({0, 1, 1, 2, 3, 5}); changes > 0; --changes) make_differ(formulas);
    std::vector<Lanes> leaves;
    for (const ir::Instruction& step : formula.steps) {
      if (step.op != Op::load) continue;
      const bool is_fed = !earlier.empty() && (leaves.empty() || k.random.coin());
      leaves.push_back(feed(tile::is_plain_in_memory(step.type) ? step.type : first,
                            is_fed || !tile::is_plain_in_memory(step.type) ? earlier : Lanes()));
    }
    Lanes values;
    for (int lane = 0; lane < count_; ++lane)
      values.push_back(formulas[lane].write(
          k, [&](size_t index, Type) { return leaves[index][lane]; }, &k.visible));
    return values;
  }

  /// Another stage, in a loop or under a condition.
  Lanes through_phis(const Lanes& before, bool is_loop) {
    const Type type = before[0].type;
    std::vector<Writer::Variable> variables;
    for (const Value& value : before) k.set(variables.emplace_back(k.variable(Value::zero(type))), value);
    const auto now = [&] {
      Lanes values;
      for (const Writer::Variable variable : variables) values.push_back(k.get(variable));
      return values;
    };
    const auto advance = [&] {
      const Lanes next = stage(now());
      for (int lane = 0; lane < count_; ++lane) k.set(variables[lane], k.convert(next[lane], type, true));
    };
    if (!is_loop) {
      k.branch(k.scalar(kBit), advance, k.random.coin() ? Writer::Body(advance) : nullptr);
      return now();
    }
    const Writer::Variable round = k.variable(number(kOffset, 0));
    k.repeat([&] {
      round_ = k.get(round);
      advance();
      k.set(round, k.with(Op::add, round_, 1));
      return k.apply(Predicate::ult, {std::exchange(round_, number(kOffset, 0)), k.count(kOffset, kMostRounds)});
    });
    return now();
  }

  Lanes storable(Lanes values) {
    const bool keeps_type = tile::is_plain_in_memory(values[0].type) && !k.random.percent(chance::kLanesStoredAsOther);
    const Type type = keeps_type ? values[0].type : draw_element(k.dialect, k.random);
    const bool with_sign = k.random.coin();
    for (Value& value : values) value = k.convert(value, type, with_sign);
    return values;
  }

  void store(const Lanes& any) {
    const Lanes values = storable(any);
    const Type type = values[0].type;
    const bool is_in_place = arrays_.contains(type) && k.random.percent(chance::kLanesStoredInPlace);
    const Value base = is_in_place ? arrays_[type] : k.array(type, 2 * values.size());
    const std::vector<int> order = draw_order(chance::kStoresOutOfOrder);
    for (int lane = 0; lane < count_; ++lane) k.store(values[lane], k.element(base, number(kOffset, order[lane])));
  }

  void insert(const Lanes& any) {
    const Lanes values = storable(any);
    const Value place = k.array(vector_of(values[0].type), 1);
    Value vector = k.load(place);
    const std::vector<int> order = draw_order(chance::kInsertsOutOfOrder);
    for (int lane = 0; lane < count_; ++lane)
      vector =
          k.add({{}, insertelement, vector.type, {vector, values[lane], tile::word(order[lane] % vector.type.lanes)}});
    k.store(vector, place);
  }

  Value reduce(Lanes terms) {
    if (k.random.percent(chance::kTermsConverted)) terms = storable(terms);
    const Type type = terms[0].type;
    const Op op = type.is_float() ? k.random.pick({fadd, fadd, fmul, minnum, maxnum, maximum})
                  : type == kBit
                      ? k.random.pick({and_, or_, xor_, Op::add})
                      : k.random.pick({Op::add, Op::add, Op::add, mul, and_, or_, xor_, smin, smax, umin, umax});
    while (k.random.percent(chance::kTermRepeated))
      terms.push_back(k.random.coin() ? k.invariant(type) : Value(k.random.pick(terms)));
    const bool is_tree = k.random.percent(chance::kReducedAsTree), short_circuits = type == kBit && k.random.coin();
    const ir::Flags flags = k.random.percent(chance::kReducedWithoutWrap) ? ir::kNoSignedWrap : 0U;
    while (terms.size() > 1) {
      const Value &a = terms[0], &b = terms[1];
      const Value both = short_circuits && op == and_  ? k.select(a, b, number(kBit, 0))
                         : short_circuits && op == or_ ? k.select(a, number(kBit, 1), b)
                                                       : k.combine(op, a, b, flags);
      terms.erase(terms.begin(), terms.begin() + 2);
      terms.insert(is_tree ? terms.end() : terms.begin(), both);
    }
    return terms[0];
  }

  KernelWriter& k;
  int count_;
  std::unordered_map<Type, Value> arrays_;  ///< The latest of each type.
  Value round_ = number(kOffset, 0);        ///< Of the open loop.
};

}  // namespace
}  // namespace lanes

std::unique_ptr<Source> make_lane_source(const SourceSetup& setup) {
  const auto write = [](functions::KernelWriter& kernel) { return lanes::Unrolled(kernel).write(); };
  return functions::make_source(setup, {"lanes", lanes::kPipelines, 20, write});
}

}  // namespace convfuzz
