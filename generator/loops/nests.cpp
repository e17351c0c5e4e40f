// The loop nests of a network's layers, before any schedule.
#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

constexpr int kMostProducts = 500;

struct Axis {
  int size;
  Value index;
};

void write_nest(KernelWriter& k, std::span<Axis* const> axes, bool ends_nest, const Writer::Body& body) {
  if (axes.empty()) return body();
  Axis& axis = *axes.front();
  const Value end =
      k.random.percent(chance::kAxisOfUnknownSize) ? k.count(kOffset, axis.size) : number(kOffset, axis.size);
  write_plain(k, end, ends_nest && axes.size() == 1, [&](const Value& index) {
    axis.index = index;
    write_nest(k, axes.subspan(1), ends_nest, body);
  });
}

/// The address in a row-major array.
Value address_in(KernelWriter& k, const Value& base, std::initializer_list<Axis> axes) {
  std::optional<Value> offset;
  for (const Axis& axis : axes)
    offset = offset
                 ? k.apply(Op::add, {k.with(mul, *offset, axis.size, ir::kNoSignedWrap), axis.index}, ir::kNoSignedWrap)
                 : axis.index;
  return k.element(base, offset.value());
}

/// What a layer does to a sum before it stores it.
Value write_epilogue(KernelWriter& k, const Value& sum, Type stored) {
  const Formula formula = Formula::draw(k.dialect, k.random, sum.type, k.random.between(0, 2));
  const Value value =
      formula.write(k, [&](size_t index, Type type) { return index == 0 && type == sum.type ? sum : k.scalar(type); });
  return k.convert(value, stored, k.random.coin());
}

}  // namespace

// A convolution, a depthwise one or a pooling, for one row of the output.
void write_window(KernelWriter& k) {
  const Type data = draw_element(k.dialect, k.random), wide = data.is_float() || data.bits == 64 ? data : kWord;
  const bool is_pooling = k.random.percent(chance::kWindowPools), keeps_channels = is_pooling || k.random.coin(),
             channels_last = k.random.coin(), with_sign = k.random.coin(), weights_have_sign = k.random.coin();
  Axis row{k.random.pick({1, 2, 3})}, tap{k.random.pick({1, 2, 3, 3, 5})},
      channel{k.random.pick({1, 2, 3, 4, 8, 16, 19, 35})};
  Axis x{std::clamp(kMostProducts / (row.size * tap.size * channel.size), 2, 40)};
  const int stride = k.random.pick({1, 1, 2}), padding = k.random.percent(chance::kWindowIsPadded) ? tap.size / 2 : 0,
            width = (x.size - 1) * stride + tap.size - 2 * padding;
  const Type stored = k.random.coin() ? data : wide;
  const Value input = k.array(data, row.size * width * channel.size),
              weights = k.array(data, row.size * tap.size * channel.size),
              output = k.array(stored, x.size * channel.size);
  const Op plus = data.is_float() ? fadd : Op::add, greatest = data.is_float() ? maxnum : with_sign ? smax : umax;
  const Op op = is_pooling && k.random.coin() ? greatest : plus;
  std::vector<Axis*> outer{&x}, inner{&row, &tap};
  (keeps_channels ? outer : inner).push_back(&channel);
  k.random.shuffle(outer);
  k.random.shuffle(inner);

  const Writer::Variable sum = k.variable(Value::zero(wide));
  const auto take = [&](const Axis& column) {
    Value term = k.convert(k.load(channels_last ? address_in(k, input, {row, column, channel})
                                                : address_in(k, input, {channel, row, column})),
                           wide, with_sign);
    if (!is_pooling) {
      const Value weight = k.convert(k.load(address_in(k, weights, {row, tap, channel})), wide, weights_have_sign);
      term = k.apply(data.is_float() ? fmul : mul, {term, weight});
    }
    k.set(sum, k.combine(op, k.get(sum), term));
  };
  write_nest(k, outer, false, [&] {
    k.set(sum, Value::zero(wide));
    write_nest(k, inner, true, [&] {
      const Value start = k.with(Op::add, k.with(mul, x.index, stride, ir::kNoSignedWrap), -padding, ir::kNoSignedWrap);
      const Axis column{width, k.apply(Op::add, {start, tap.index}, ir::kNoSignedWrap)};
      padding == 0 ? take(column) : k.branch(k.with(Predicate::ult, column.index, width), [&] { take(column); });
    });
    const Value value = write_epilogue(k, k.get(sum), stored);
    k.store(value, !keeps_channels ? k.element(output, x.index)
                   : channels_last ? address_in(k, output, {x, channel})
                                   : address_in(k, output, {channel, x}));
  });
}

// The exponential is (1 + x / 4)^4, so that no library is called.
void write_softmax(KernelWriter& k) {
  constexpr int most = 40;
  const Type type = k.random.pick({Type::f32(), Type::f32(), Type::f64()});
  const Value size = k.random.coin() ? k.count(kOffset, most) : number(kOffset, k.random.between(2, most));
  const Value input = k.array(type, most), output = k.array(type, most);
  const Writer::Variable top = k.variable(k.invariant(type)), sum = k.variable(number(type, 1));
  write_plain(k, size, true, [&](const Value& index) {
    const Value value = k.load(k.element(input, index));
    k.set(top, k.extreme(k.random.pick({maxnum, maximum}), k.get(top), value));
  });
  write_plain(k, size, true, [&](const Value& index) {
    const Value below = k.apply(fsub, {k.load(k.element(input, index)), k.get(top)});
    Value power = k.extreme(maxnum, k.with(fadd, k.with(fdiv, below, 4), 1), Value::zero(type));
    for (int squarings = 0; squarings < 2; ++squarings) power = k.apply(fmul, {power, power});
    k.store(power, k.element(output, index));
    k.set(sum, k.apply(fadd, {k.get(sum), power}));
  });
  write_plain(k, size, true, [&](const Value& index) {
    const Value place = k.element(output, index);
    k.store(write_epilogue(k, k.apply(fdiv, {k.load(place), k.get(sum)}), type), place);
  });
}

}  // namespace convfuzz::loops
