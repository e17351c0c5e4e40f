#include "generator/cases/emit/pieces.hpp"

#include <bit>
#include <numeric>

#include "generator/cases/emit/conditions.hpp"
#include "support/random.hpp"

namespace convfuzz::gen {
namespace {

using Values = Builder::Values;

class Pieces {
 public:
  Pieces(Context& c, const Program& program, const Values& inputs) : c_(c), program_(program), inputs_(inputs) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  Value run() {
    using enum Schedule::Pieces;
    const Schedule::Pieces way = c_.schedule.pieces;
    if (way == call) return on([&](const Value& input) { return c_.through_call(input); });
    if (way == whole || lanes_ < 2 || lanes_ > 128 || program_.result == 0) return on(std::identity());
    if (inputs_[0].type.scalable)
      return way == reversed ? scalable_reversed() : scalable_parts(way == even_odd || way == words);
    switch (way) {
      case halves: return in_runs((lanes_ + 1) / 2);
      case registers: return in_runs(std::max(1, 128 / std::max(inputs_[0].type.bits, 16)));
      case even_odd: return even_and_odd();
      case words: return lanes_ % 2 == 0 ? in_words() : even_and_odd();
      case blended: return in_two_blended();
      case reversed: return in_order({order_.rbegin(), order_.rend()});
      case padded:  // A condition that looks across lanes must not meet an undefined one.
        order_.resize(std::bit_ceil(lanes_ + 1U), c_.schedule.conditions == Schedule::Conditions::direct ? -1 : 0);
        return in_order(order_);
      case permuted: return in_order(drawn_order());
      case looked_up: return in_order_at_run_time(drawn_order());
      case packed: return lanes_ <= 64 ? active_lanes_first() : on(std::identity());
      default: return lane_by_lane();
    }
  }

 private:
  using Part = std::function<Value(const Value&)>;

  Value on(const Part& part) { return on(part, part); }

  /// Runs the program on a part of the value, and on the same part of each operand.
  Value on(const Part& of_value, const Part& of_operand) {
    Values parts;
    for (const Value& input : inputs_) parts.push_back((parts.empty() ? of_value : of_operand)(input));
    return c_.run(program_, parts, [&](const Value& flags) { return routed_condition(c_, flags); });
  }

  Value in_runs(int length) {
    Values results;
    for (int first = 0; first < lanes_; first += length)
      results.push_back(
          on([&](const Value& input) { return c_.slice(input, first, std::min(length, lanes_ - first)); }));
    return c_.concatenate(results);
  }

  Value even_and_odd() {
    const int half = (lanes_ + 1) / 2;
    const Value even = on([&](const Value& input) { return c_.slice(input, 0, half, 2); });
    const Value odd = on([&](const Value& input) { return c_.slice(input, 1, half, 2); });
    return c_.zip(even, odd, lanes_);
  }

  /// Reads each pair of lanes as one word, and takes it apart by shifting.
  Value in_words() {
    const auto word_of = [&](Type type) { return Type::integer(2 * type.bits).with_lanes(lanes_ / 2); };
    const auto half = [&](int which) {
      return on([&](const Value& input) {
        if (input.type.bits > 32 || !input.constant.empty()) return c_.slice(input, which, lanes_ / 2, 2);
        Value words = c_.bitcast(input, word_of(input.type));
        if (which == 1) words = c_.apply(Op::lshr, {words, c_.number(words.type, input.type.bits)});
        return c_.bitcast(c_.resize(words, Type::integer(input.type.bits), false), input.type.with_lanes(lanes_ / 2));
      });
    };
    const Value even = half(0);
    const Value odd = half(1);
    if (even.type.bits > 32) return c_.zip(even, odd, lanes_);
    const Type words = word_of(even.type);
    const auto widened = [&](const Value& part) {
      return c_.resize(c_.bitcast(part, part.type.with_element(Type::integer(part.type.bits))), words.element(), false);
    };
    const Value high = c_.apply(Op::shl, {widened(odd), c_.number(words, even.type.bits)});
    return c_.bitcast(c_.apply(Op::or_, {widened(even), high}), even.type.with_lanes(lanes_));
  }

  /// Some lanes in one vector and the rest in another. The lanes that a vector does not need are 0.
  Value in_two_blended() {
    std::vector<int> chosen = order_;
    for (int& lane : chosen) lane += random_.percent(50) ? lanes_ : 0;
    const auto side = [&](bool second) {
      return on([&](const Value& input) {
        const Value zero = c_.number(input.type, 0);
        return second ? c_.shuffle(zero, chosen, &input) : c_.shuffle(input, chosen, &zero);
      });
    };
    const Value first = side(false);
    const Value second = side(true);
    return c_.shuffle(first, chosen, &second);
  }

  /// A rotation, an exchange, a transposition or any order at all: what changes of layout do to lanes.
  std::vector<int> drawn_order() {
    std::vector<int> order = order_;
    const int step = random_.between(1, lanes_ - 1);
    const int rows = random_.pick({2, 2, 3, 4, 8});
    switch (random_.below(5)) {
      case 0: std::ranges::rotate(order, order.begin() + step); break;
      case 1: std::ranges::sort(order, {}, [&](int lane) { return lane ^ step; }); break;
      case 2: std::ranges::sort(order, {}, [&](int lane) { return std::pair(lane % rows, lane); }); break;
      case 3: std::swap(order[step], order[random_.below(step)]); break;
      default: random_.shuffle(order);
    }
    return order;
  }

  Value restored(const Value& result, const std::vector<int>& order) {
    std::vector<int> places(lanes_);
    for (int place = 0; place < lanes_; ++place) places[order[place]] = place;
    return c_.shuffle(result, places);
  }

  Part shuffled(const std::vector<int>& order) {
    return [this, &order](const Value& input) { return c_.shuffle(input, order); };
  }

  Value in_order(const std::vector<int>& order) {
    // An operand may become a divisor, so none of its lanes is left undefined.
    std::vector<int> defined = order;
    std::ranges::replace(defined, -1, 0);
    return restored(on(shuffled(order), shuffled(defined)), order);
  }

  /// The order is a table in memory, which is the shape that pshufb, vpermd and tbl are matched from.
  Value in_order_at_run_time(const std::vector<int>& order) {
    const Value table = c_.read_table({order.begin(), order.end()}, Type::integer(std::max(8, inputs_[0].type.bits)));
    const auto look_up = [&](const Value& input) {
      Value vector = ir::Value::undef(input.type);
      for (int lane = 0; lane < lanes_; ++lane) {
        vector = c_.insert(
            vector, c_.pure({{}, Op::extractelement, input.type.element(), {input, c_.extract(table, lane)}}), lane);
      }
      return vector;
    };
    return restored(on(look_up, shuffled(order)), order);
  }

  /// Moves the lanes that a mask in memory names to the front, as a sparse kernel does, and the others behind them.
  Value active_lanes_first() {
    const Bits active = random_.next();
    std::vector<int> order = order_;
    std::ranges::sort(order, {}, [&](int lane) { return std::pair(~active >> lane & 1, lane); });
    std::vector<Bits> bytes;
    for (const int lane : order_) bytes.push_back(active >> lane & 1);
    const Value table = c_.read_table(bytes, Type::integer(8));
    const Value flags = c_.apply(Predicate::ne, {table, c_.number(table.type, 0)});
    std::vector<int> behind = order;
    std::fill_n(behind.begin(), std::ranges::count(bytes, 1), order.back());
    const auto pack = [&](const Value& input) {
      return c_.call(Op::vector_compress, input.type, {input, flags, c_.shuffle(input, behind)});
    };
    return restored(on(pack, shuffled(order)), order);
  }

  Value lane_by_lane() {
    Value vector = ir::Value::undef({});
    for (int lane = 0; lane < lanes_; ++lane) {
      const Value scalar = on([&](const Value& input) { return c_.extract(input, lane); });
      vector.type = scalar.type.with_lanes(lanes_);
      vector = c_.insert(vector, scalar, lane);
    }
    return vector;
  }

  Value scalable_reversed() {
    const auto reverse = [&](const Value& value) { return c_.call(Op::vector_reverse, value.type, {value}); };
    return reverse(on(reverse));
  }

  Value scalable_part(const Value& vector, bool alternate, int which) {
    const Type half = vector.type.with_lanes(lanes_ / 2);
    if (!alternate) {
      return c_.call(Op::vector_extract, half, {vector, c_.number(kIndexType, which * half.lanes)});
    }
    const Value both = c_.pure(ir::make_intrinsic(Op::deinterleave2, Type::structure({half, half}), {vector}),
                               registers_for(vector.type));
    return c_.pure({{}, Op::extractvalue, half, {both, word(which)}});
  }

  Value scalable_parts(bool alternate) {
    // LLVM supports few operations on <vscale x 1 x T>, and says so.
    if (lanes_ % 4 != 0) return on(std::identity());
    Values results;
    for (const int which : {0, 1})
      results.push_back(on([&](const Value& input) { return scalable_part(input, alternate, which); }));
    Value whole = ir::Value::undef(results[0].type.with_lanes(lanes_));
    if (alternate) return c_.call(Op::interleave2, whole.type, results);
    for (const int which : {0, 1}) {
      whole =
          c_.call(Op::vector_insert, whole.type, {whole, results[which], c_.number(kIndexType, which * lanes_ / 2)});
    }
    return whole;
  }

  Context& c_;
  const Program& program_;
  const Values& inputs_;
  const int lanes_ = inputs_[0].type.lanes;
  std::vector<int> order_ = std::vector<int>(lanes_);  ///< 0, 1, 2...
  Random random_{c_.subject.seed};
};

}  // namespace

Value run_in_pieces(Context& c, const Program& program, const Values& inputs) {
  return Pieces(c, program, inputs).run();
}

Value fold_lanes(Context& c, Value vector, bool neighbours, const Value& neutral,
                 const std::function<Value(const Value&, const Value&)>& combine) {
  const int lanes = vector.type.lanes;
  for (int left = lanes; left > 1; left = (left + 1) / 2) {
    const int half = (left + 1) / 2;
    std::vector<int> first(lanes, -1);
    std::vector<int> second(lanes, -1);
    for (int i = 0; i < half; ++i) {
      first[i] = 2 * i;
      const int partner = neighbours ? 2 * i + 1 : i + half;
      second[i] = partner < left ? partner : lanes + i;
    }
    const Value kept = neighbours ? c.shuffle(vector, first) : vector;
    vector = combine(kept, c.shuffle(vector, second, &neutral));
  }
  return c.extract(vector, 0);
}

}  // namespace convfuzz::gen
