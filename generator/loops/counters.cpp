// The control of a loop: its induction, its guard and its test.
#include "generator/functions/hints.hpp"
#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

std::optional<ir::Attachment> hint_for(KernelWriter& k, bool is_innermost) {
  if (!is_innermost || k.dialect.configuration.opt.empty() || !k.random.percent(chance::kLoopWithHint))
    return std::nullopt;
  return draw_loop_hint(k.module, k.dialect, k.random);
}

/// Where a loop ends, and the most that this can be.
std::pair<Value, int> draw_end(KernelWriter& k, Type type, int most) {
  if (k.random.percent(chance::kKnownTripCount)) {
    const int power = std::min(1 << k.random.between(1, 7), most);
    const int trips = k.random.pick({k.random.between(1, std::min(most, 9)), k.random.between(1, most),
                                     k.random.between(1, most), power, power, power + 1});
    return {number(type, trips), trips};
  }
  if (k.random.percent(chance::kTinyTripCount)) return {k.with(and_, k.count(type, most), 7), 7};
  const Value end = k.count(type, most);
  if (k.random.percent(chance::kTripCountIsMultiple)) return {k.with(and_, end, -k.random.pick({2, 4, 8, 16})), most};
  return {end, most};
}

/// Runs `body` on `first` and on what it gives, for as long as it says.
void write_rounds(KernelWriter& k, const Value& enters, const Value& first, bool is_innermost,
                  const std::function<std::pair<Value, Value>(const Value&)>& body) {
  const Writer::Variable induction = k.variable(Value::zero(first.type));
  const Writer::Variable previous = k.variable(Value::zero(first.type));
  const bool is_used_after = is_innermost && k.random.percent(chance::kInductionUsedAfter);
  const auto loop = [&] {
    k.set(induction, first);
    const auto round = [&] {
      k.set(previous, k.get(induction));
      const auto [next, again] = body(k.get(induction));
      k.set(induction, next);
      return again;
    };
    k.repeat(round, hint_for(k, is_innermost));
    for (int uses = is_used_after ? k.random.between(1, 3) : 0; uses > 0; --uses) {
      const auto leaf = [&](size_t, Type type) {
        const Value last = k.get(k.random.coin() ? previous : induction);
        return k.convert(last, type, k.random.coin());
      };
      k.give(Formula::draw(k.dialect, k.random, first.type, k.random.between(0, 1)).write(k, leaf));
    }
  };
  enters.is_local() ? k.branch(enters, loop) : loop();
}

/// An 8-bit induction that starts anywhere, and so may wrap.
void write_wrapping(KernelWriter& k, int most, bool is_innermost, const std::function<void(const Counter&)>& body) {
  const Value first = k.scalar(kByte), trips = k.count(kByte, std::min(most, 255));
  const Value end = k.apply(Op::add, {first, trips});
  write_rounds(k, k.with(Predicate::ne, trips, 0), first, is_innermost, [&](const Value& now) {
    body({k.convert(now, kOffset, false), 256, false});
    const Value next = k.with(Op::add, now, 1);
    return std::pair(next, k.apply(Predicate::ne, {next, end}));
  });
}

}  // namespace

void write_counted(KernelWriter& k, int most, bool is_innermost, const std::function<void(const Counter&)>& body) {
  if (is_innermost && k.random.percent(chance::kWrappingInduction)) return write_wrapping(k, most, is_innermost, body);
  const Type type =
      Type::integer(k.random.percent(chance::kNarrowInduction) ? k.random.pick({8, 16}) : k.random.pick({32, 64, 64}));
  const bool is_signed = k.random.percent(chance::kSignedInduction), goes_down = k.random.percent(chance::kCountDown),
             is_inclusive = !goes_down && k.random.percent(chance::kInclusiveEnd);
  const int step = !goes_down && k.random.percent(chance::kLongStep) ? k.random.between(2, 4) : 1;
  // As where an `int` counts up to a `size_t`.
  const Type compared = !goes_down && k.random.percent(chance::kEndIsWider) ? kOffset : type;
  const auto [high, highest] = draw_end(k, compared, type.bits == 8 ? std::min(most, 120) : most);
  const Value low = !k.random.percent(chance::kLateStart) ? number(type, 0)
                    : k.random.coin()                     ? k.count(type, 5)
                                                          : number(type, std::min(k.random.between(1, 3), highest - 1));
  const Predicate before =
      is_inclusive ? (is_signed ? Predicate::sle : Predicate::ule) : (is_signed ? Predicate::slt : Predicate::ult);
  const Predicate test = step == 1 && !is_inclusive && k.random.coin() ? Predicate::ne : before;
  const ir::Flags flags = is_signed ? ir::kNoSignedWrap : !goes_down && k.random.coin() ? ir::kNoUnsignedWrap : 0U;
  const Value enters = low.is_local() || high.is_local() ? k.apply(before, {k.convert(low, compared, is_signed), high})
                                                         : number(kBit, 1);
  write_rounds(k, enters, goes_down ? high : low, is_innermost, [&, end = high, bound = highest + 1](const Value& now) {
    const Value index = goes_down ? k.with(Op::add, now, -1, flags) : now;
    body({type.bits < 32 ? k.convert(index, kWord, is_signed) : index, bound, is_signed});
    if (goes_down) return std::pair(index, k.apply(test, {low, index}));
    const Value next = k.with(Op::add, now, step, flags);
    return std::pair(next, k.apply(test, {k.convert(next, compared, is_signed), end}));
  });
}

void write_plain(KernelWriter& k, const Value& end, bool is_innermost, const std::function<void(const Value&)>& body) {
  const Value enters = end.is_local() ? k.with(Predicate::ne, end, 0) : number(kBit, 1);
  write_rounds(k, enters, number(kOffset, 0), is_innermost, [&](const Value& now) {
    body(now);
    const Value next = k.with(Op::add, now, 1, ir::kNoSignedWrap | ir::kNoUnsignedWrap);
    return std::pair(next, k.apply(Predicate::ne, {next, end}));
  });
}

}  // namespace convfuzz::loops
