#include "generator/emit/pieces.hpp"

#include <fmt/format.h>

#include <bit>

#include "generator/emit/address.hpp"

namespace convfuzz::gen {
namespace {

using Values = Builder::Values;

/// Stores a comparison's flags and reads them back, as training saves an activation's mask for the backward pass.
Value saved_mask(Context& c, const Value& flags) {
  const Schedule::Saved way = c.schedule.saved_masks;
  const int lanes = flags.type.lanes;
  if (way == Schedule::Saved::none || lanes == 0 || lanes > 64 || flags.type.scalable || !flags.constant.empty())
    return flags;
  const Type word = Type::integer(std::max(8, static_cast<int>(std::bit_ceil(static_cast<unsigned>(lanes)))));
  const bool as_word = way == Schedule::Saved::bits;
  const Value stored = as_word ? c.resize(c.bitcast(flags, Type::integer(lanes)), word, false) : flags;
  const std::string type = stored.type.text();
  const std::string pointer = c.pure({}, fmt::format("bitcast i8* %{} to {}*", c.mask_memory().name, type)).text;
  c.effect(fmt::format("store volatile {}, {}* {}, align 1", stored.typed(), type, pointer), lanes / 2 + 1);
  const Value read = c.fresh(stored.type, fmt::format("load volatile {0}, {0}* {1}, align 1", type, pointer), lanes);
  return as_word ? c.bitcast(c.resize(read, Type::integer(lanes), false), flags.type) : read;
}

class Pieces {
 public:
  Pieces(Context& c, const Program& program, const Values& inputs) : c_(c), program_(program), inputs_(inputs) {}

  Value run() {
    using enum Schedule::Pieces;
    const Schedule::Pieces way = c_.schedule.pieces;
    if (way == call) return on([&](const Value& input) { return c_.through_call(input); });
    if (way == whole || lanes_ < 2 || program_.result == 0) return on(std::identity());
    if (inputs_[0].type.scalable) return way == reversed ? scalable_reversed() : scalable_parts(way == even_odd);
    switch (way) {
      case halves: return in_runs((lanes_ + 1) / 2);
      case registers: return in_runs(std::max(1, 128 / std::max(inputs_[0].type.bits, 16)));
      case even_odd: return even_and_odd();
      case reversed: return permuted(lanes_, [&](int lane) { return lanes_ - 1 - lane; });
      case padded:
        return permuted(static_cast<int>(std::bit_ceil(lanes_ + 1U)),
                        [&](int lane) { return lane < lanes_ ? lane : -1; });
      default: return lane_by_lane();
    }
  }

 private:
  Value on(const std::function<Value(const Value&)>& part) {
    Values parts;
    for (const Value& input : inputs_) parts.push_back(part(input));
    return c_.run(program_, parts, [&](const Value& flags) { return saved_mask(c_, flags); });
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
    std::vector<int> mask;
    for (int lane = 0; lane < lanes_; ++lane) mask.push_back(lane / 2 + lane % 2 * half);
    return c_.shuffle(even, mask, &odd);
  }

  /// On `width` lanes, each from its `source`, which is its own inverse.
  Value permuted(int width, const std::function<int(int)>& source) {
    std::vector<int> mask;
    for (int lane = 0; lane < width; ++lane) mask.push_back(source(lane));
    const Value result = on([&](const Value& input) { return c_.shuffle(input, mask); });
    mask.resize(lanes_);
    return c_.shuffle(result, mask);
  }

  Value lane_by_lane() {
    Value vector{.text = "undef"};
    for (int lane = 0; lane < lanes_; ++lane) {
      const Value scalar = on([&](const Value& input) { return c_.extract(input, lane); });
      vector.type = scalar.type.with_lanes(lanes_);
      vector = c_.insert(vector, scalar, lane);
    }
    return vector;
  }

  Value scalable_reversed() {
    const auto reverse = [&](const Value& value) {
      return c_.call(value.type, "experimental.vector.reverse", value.type.mangled(), {value});
    };
    return reverse(on(reverse));
  }

  Value scalable_part(const Value& vector, bool alternate, int which) {
    const Type half = vector.type.with_lanes(lanes_ / 2);
    if (!alternate) {
      return c_.call(half, "experimental.vector.extract", half.mangled() + "." + vector.type.mangled(),
                     {vector, c_.number(kIndexType, which * half.lanes)});
    }
    const std::string pair = fmt::format("{{ {0}, {0} }}", half.text());
    const Value both = c_.pure(vector.type, c_.call_text(pair, "experimental.vector.deinterleave2",
                                                         vector.type.mangled(), {{vector.type.text(), vector.text}}));
    return c_.pure(half, fmt::format("extractvalue {} {}, {}", pair, both.text, which));
  }

  Value scalable_parts(bool alternate) {
    // LLVM supports few operations on <vscale x 1 x T>, and says so.
    if (lanes_ % 4 != 0) return on(std::identity());
    Values results;
    for (const int which : {0, 1})
      results.push_back(on([&](const Value& input) { return scalable_part(input, alternate, which); }));
    Value whole{results[0].type.with_lanes(lanes_), "undef"};
    if (alternate) return c_.call(whole.type, "experimental.vector.interleave2", whole.type.mangled(), results);
    for (const int which : {0, 1}) {
      whole = c_.call(whole.type, "experimental.vector.insert", whole.type.mangled() + "." + results[0].type.mangled(),
                      {whole, results[which], c_.number(kIndexType, which * lanes_ / 2)});
    }
    return whole;
  }

  Context& c_;
  const Program& program_;
  const Values& inputs_;
  const int lanes_ = inputs_[0].type.lanes;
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
