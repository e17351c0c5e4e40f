#include "generator/functions/source.hpp"

#include "generator/scalar/program.hpp"

namespace convfuzz {
namespace scalar {

Type Program::draw_type() {
  return k.random.percent(chance::kWideScalar) ? Type::integer(128) : draw_element(k.dialect, k.random);
}

Type Program::draw_integer() { return Type::integer(k.random.pick({8, 16, 32, 32, 64, 64})); }

Type Program::draw_vector() {
  const Type lane = draw_element(k.dialect, k.random);
  return lane.with_lanes(std::max(k.random.pick({64, 128, 128, 128, 256, 256}) / lane.bits, 2));
}

Value Program::leaf(Type type) {
  if (type.is_vector()) return k.random.coin() ? k.scalar(type) : k.load(nearby(type), 1);
  if (!k.visible.empty() && k.random.percent(chance::kLeafIsEarlier)) {
    const size_t back = k.random.below(k.random.coin() ? std::min<size_t>(k.visible.size(), 3) : k.visible.size());
    const Value earlier = k.visible[k.visible.size() - 1 - back];
    return k.convert(earlier, type, k.random.coin());
  }
  if (type != kBit && !tile::is_plain_in_memory(type)) return k.convert(leaf(draw_integer()), type, false);
  const bool is_loaded = tile::is_plain_in_memory(type) && k.random.percent(chance::kLeafIsLoaded);
  return k.visible.emplace_back(is_loaded ? k.load(nearby(type), 1) : k.scalar(type));
}

Value Program::expression() {
  const bool goes_on = !k.visible.empty() && tile::is_plain_in_memory(k.visible.back().type) && k.random.coin();
  const Type first = goes_on                               ? k.visible.back().type
                     : k.random.percent(chance::kBitField) ? Type::integer(k.random.between(2, 63))
                                                           : draw_type();
  const Formula formula = Formula::draw(k.dialect, k.random, first, k.random.pick({1, 1, 2, 2, 3, 4}));
  return formula.write(
      k, [&](size_t, Type type) { return leaf(type); }, &k.visible);
}

Value Program::expression(Type type) {
  const Value value = expression();
  return k.convert(value, type, k.random.coin());
}

Value Program::condition() {
  Value holds = k.random.coin() ? expression() : leaf(draw_type());
  if (holds.type != kBit) {
    const Value other = k.random.percent(chance::kComparedWithConstant)
                            ? Value::number(holds.type, tile::draw_number(holds.type, k.random))
                            : leaf(holds.type);
    holds = k.apply(tile::draw_predicate(holds.type, k.random), {holds, other});
  }
  if (!k.random.percent(chance::kJoinedConditions)) return holds;
  const Value other = condition();
  if (k.random.coin()) return k.apply(k.random.pick({and_, or_, xor_}), {holds, other});
  return k.random.coin() ? k.select(holds, other, number(kBit, 0)) : k.select(holds, number(kBit, 1), other);
}

void Program::note(const Value& value) {
  if (!value.type.is_vector()) k.visible.push_back(value);
  if (value.type.is_vector() || k.random.percent(chance::kValueIsResult)) k.give(value);
}

void Program::branch() {
  const Type type = draw_type();
  const Writer::Variable chosen = k.variable(Value::zero(type));
  k.set(chosen, k.random.coin() ? leaf(type) : k.invariant(type));
  const auto arm = [&] {
    write_statements(k.random.pick({0, 0, 1, 2}));
    k.set(chosen, k.random.percent(chance::kArmComputes) ? expression(type) : k.invariant(type));
  };
  const Value taken = condition();
  k.branch(taken, arm, k.random.coin() ? Writer::Body(arm) : nullptr);
  note(k.get(chosen));
}

// Dense labels make a jump table, constant arms a lookup table, and few different arms a bit test.
void Program::choose() {
  const Type type = draw_type();
  const Writer::Variable chosen = k.variable(Value::zero(type));
  Value key = leaf(draw_integer());
  if (k.random.coin()) key = k.with(and_, key, k.random.pick({3, 7, 15, 63}));
  std::vector<int64_t> labels{k.random.pick({0, 0, 0, 1, -3, 60})};
  const int gap = k.random.pick({1, 1, 2, 7});
  for (int more = k.random.between(1, 8); more > 0; --more) labels.push_back(labels.back() + k.random.between(1, gap));
  const bool is_table = k.random.percent(chance::kSwitchOfConstants);
  std::vector<Value> constants;
  for (int count = k.random.pick({2, 3, 9}); count > 0; --count)
    constants.push_back(Value::number(type, tile::draw_number(type, k.random)));
  k.choose(key, labels, [&](size_t) {
    k.set(chosen, is_table || k.random.coin() ? Value(k.random.pick(constants)) : expression(type));
  });
  note(k.get(chosen));
}

// It ends by its count, or sooner by its data.
void Program::loop() {
  const Type type = draw_type(), counted = draw_integer();
  const Writer::Variable state = k.variable(k.invariant(type)), left = k.variable(k.count(counted, 6));
  k.repeat([&] {
    k.visible.insert(k.visible.end(), {k.get(left), k.get(state)});
    write_statements(k.random.between(0, 1));
    k.set(state, expression(type));
    if (k.random.percent(chance::kScalarLoopBreaks)) k.leave_if(condition());
    const Value before = k.get(left);
    k.set(left, k.with(Op::add, before, -1));
    return k.with(Predicate::sgt, before, 0);
  });
  note(k.get(state));
}

// More values are live than there are registers, mostly across other code.
void Program::crowd_registers() {
  const Type type = k.random.percent(chance::kCrowdOfVectors) ? draw_vector() : draw_type();
  const int count = k.random.between(10, 36);
  const Value base = k.array(type, count);
  std::vector<Value> held;
  held.reserve(count);
  for (int at = 0; at < count; ++at) {
    const Value address = k.element(base, number(kOffset, at));
    held.push_back(
        k.add({.op = Op::load, .type = type, .operands = {address}, .flags = ir::kVolatile, .alignment = 1}));
  }
  k.random.coin() ? call() : write_statements(1);
  k.random.shuffle(held);
  for (int at = 0; at < count; ++at) {
    const Op op = type.is_float() ? k.random.pick({fadd, fsub, fmul}) : k.random.pick({Op::add, sub, mul, xor_});
    const Value value = k.apply(op, {held[at], k.random.pick(held)});
    k.store(value, k.element(base, number(kOffset, at)));
  }
}

void Program::write_statements(int count) {
  struct Row {
    int weight;
    bool nests;
    void (Program::*write)();
  };
  static constexpr Row rows[] = {
      {90, false, &Program::compute},       {36, true, &Program::branch},
      {9, true, &Program::choose},          {10, true, &Program::loop},
      {2, true, &Program::crowd_registers}, {36, false, &Program::access},
      {12, false, &Program::store_pieces},  {10, false, &Program::load_pieces},
      {6, false, &Program::copy_bytes},     {5, false, &Program::use_stack},
      {12, false, &Program::use_lanes},     {8, false, &Program::update_atomically},
      {12, false, &Program::call},
  };
  ++depth_;
  for (; count > 0; --count)
    (this->*k.random.weighted(rows, [&](const Row& row) { return row.nests && depth_ > 2 ? 0 : row.weight; }).write)();
  --depth_;
}

Value Program::write() {
  write_statements(k.random.pick({0, 1, 1, 2, 2, 3, 4}));
  return expression();
}

namespace {

constexpr Pipeline kPipelines[] = {{60, ""}, {25, "-O2"}, {15, "-O3"}};

}  // namespace
}  // namespace scalar

std::unique_ptr<Source> make_scalar_source(const SourceSetup& setup) {
  const auto write = [](functions::KernelWriter& kernel) { return std::optional(scalar::Program(kernel).write()); };
  return functions::make_source(setup, {"scalar", scalar::kPipelines, 32, write});
}

}  // namespace convfuzz
