#include "generator/loops/loop.hpp"

namespace convfuzz::loops {
namespace {

Type storable(Type type) { return tile::is_plain_in_memory(type) ? type : kByte; }

}  // namespace

Type Body::draw_type() { return k.random.percent(chance::kUsualElement) ? usual_ : draw_element(k.dialect, k.random); }

Value Body::load(Type type) { return k.visible.emplace_back(k.load(arrays.address(type))); }

Value Body::index_as(Type type) {
  return k.convert(arrays.counters.back().index, type, arrays.counters.back().is_signed);
}

Writer::Variable Body::result(Value initial) { return results_.emplace_back(k.variable(std::move(initial))); }

Value Body::leaf(Type type) {
  if (arrays.is_plain) return k.random.percent(chance::kPlainLeafIsLoaded) ? load(type) : k.scalar(type);
  const int way = k.random.between(0, 99);
  if (way < 20 && std::min(earlier_, k.visible.size()) > 0) {
    const Value earlier = k.visible[k.random.below(std::min(earlier_, k.visible.size()))];
    return k.convert(earlier, type, k.random.coin());
  }
  if (way < 74) return load(type);
  if (way < 84) return k.scalar(type);
  if (way < 90) return index_as(type);
  const Value first = k.invariant(type);
  const Writer::Variable carried = k.random.percent(chance::kCarriedValueIsResult) ? result(first) : k.variable(first);
  Value before = k.get(carried);
  // Another induction, or what the last round had.
  const Value operand = way < 95 ? k.invariant(type) : leaf(type);
  k.set(carried, way < 95 ? k.apply(type.is_float() ? fadd : Op::add, {before, operand}) : operand);
  return k.visible.emplace_back(std::move(before));
}

Value Body::expression(const std::optional<Value>& first) {
  const Type type = first ? first->type : draw_type();
  const Formula formula = Formula::draw(k.dialect, k.random, type, k.random.pick({first ? 1 : 0, 1, 1, 1, 2, 2, 3}));
  const auto leaves = [&](size_t index, Type of) { return first && index == 0 && of == type ? *first : leaf(of); };
  return formula.write(k, leaves, &k.visible);
}

Value Body::condition() {
  Value left = k.random.percent(chance::kConditionOnExpression) ? expression() : leaf(draw_type());
  if (left.type == kBit) return left;
  const Value right = k.random.coin() && tile::is_plain_in_memory(left.type)
                          ? leaf(left.type)
                          : Value::number(left.type, tile::draw_number(left.type, k.random));
  return k.apply(tile::draw_predicate(left.type, k.random), {left, right});
}

void Body::store(const Value& value) {
  const Type type = k.random.percent(chance::kStoreAsUsual) ? usual_ : storable(value.type);
  const Value held = k.convert(value, type, k.random.coin());
  k.store(held, arrays.address(type));
}

// The same formula for each field of a struct, as for the channels of a pixel.
void Body::store_group() {
  const Type from = draw_type();
  Formula formula = Formula::draw(k.dialect, k.random, from, k.random.pick({0, 1, 1, 2}));
  const Type to = storable(formula.result.type);
  std::map<size_t, std::vector<Value>> fields;
  const std::vector<Value> places = arrays.group(to);
  const size_t turn = k.random.pick({0, 0, 0, 1});
  std::vector<Value> values;
  for (size_t member = 0; member < places.size(); ++member) {
    const Value value = formula.write(k, [&](size_t index, Type type) {
      std::vector<Value>& of_leaf = fields[index];
      if (of_leaf.empty() && k.random.percent(chance::kLeafIsGroup)) {
        for (const Value& address : arrays.group(type)) of_leaf.push_back(k.load(address));
      }
      if (of_leaf.empty()) of_leaf.push_back(leaf(type));
      return of_leaf[(member + turn) % of_leaf.size()];
    });
    values.push_back(k.convert(value, to, false));
    ir::Instruction& step = formula.steps[k.random.below(formula.steps.size())];
    if (step.op != Op::load && k.random.percent(chance::kFieldsDiffer)) change_step(step, k.dialect, k.random);
  }
  for (size_t member = 0; member < places.size(); ++member) k.store(values[member], places[member]);
}

void Body::update_in_place() {
  const Type type = draw_type();
  const Value address = arrays.address(type), value = expression(k.load(address));
  k.store(k.convert(value, type, k.random.coin()), address);
}

void Body::write_statements(int count, int depth) {
  const auto arm = [&] { write_statements(k.random.pick({1, 1, 2}), depth + 1); };
  for (; count > 0; --count) {
    earlier_ = k.visible.size();
    const int way = k.random.between(0, depth < 2 ? 99 : 78);
    if (way < 19) {
      store(expression());
    } else if (way < 26) {
      update_in_place();
    } else if (way < 33) {
      store_group();
    } else if (way < 74) {
      write_reduction(*this);
    } else if (way < 79) {
      const Value last = k.visible.empty() || k.random.coin() ? expression() : Value(k.random.pick(k.visible));
      k.set(result(Value::zero(last.type)), last);
    } else if (way < 87) {
      const Value taken = condition();
      k.branch(taken, arm, k.random.percent(chance::kElseInLoop) ? Writer::Body(arm) : nullptr);
    } else if (way < 93) {
      // A value that is loaded or computed only under a condition.
      const Type type = draw_type();
      const Writer::Variable chosen = k.variable(Value::zero(type));
      k.set(chosen, k.random.coin() ? leaf(type) : k.invariant(type));
      k.branch(condition(), [&] { k.set(chosen, k.convert(expression(), type, true)); });
      store(k.visible.emplace_back(k.get(chosen)));
    } else if (way < 95) {
      const Value key = k.with(and_, load(kByte), 3);
      k.choose(key, {0, k.random.between(1, 3)}, [&](size_t) { write_statements(k.random.between(0, 1), 2); });
    } else {
      k.set(result(number(kOffset, -1)), index_as(kOffset));
      k.leave_if(condition());
    }
  }
}

// Enough for the widest vectors of the usual type, interleaved, and a tail.
int Body::most_rounds() const { return usual_.bits == 8 ? 150 : 75; }

void Body::write_plain_loop() {
  arrays.is_plain = true;
  write_plain(k, k.count(kOffset, most_rounds()), k.random.coin(), [&](const Value& index) {
    arrays.counters.push_back({index, most_rounds() + 1, true});
    if (k.random.percent(chance::kPlainLoopReduces)) {
      write_reduction(*this);
    } else {
      k.random.coin() ? store(expression()) : update_in_place();
    }
    arrays.counters.pop_back();
  });
}

void Body::write_loop(int depth) {
  const bool is_nested = !arrays.counters.empty();
  const int most = depth > 1 ? k.random.pick({2, 3, 4}) : is_nested ? k.random.pick({5, 20, 40}) : most_rounds();
  write_counted(k, most, depth == 1, [&](const Counter& counter) {
    arrays.counters.push_back(counter);
    if (depth > 1) {
      if (k.random.percent(chance::kStatementBeforeInnerLoop)) write_statements(1, 2);
      const size_t before = results_.size();
      write_loop(depth - 1);
      // What the inner loop has summed is stored, and mostly starts anew.
      for (size_t at = before; at < results_.size() && k.random.coin(); ++at) {
        const Value sum = k.get(results_[at]);
        store(sum);
        if (k.random.percent(chance::kSumStartsAnew)) k.set(results_[at], Value::zero(sum.type));
      }
    } else {
      write_statements(k.random.pick({1, 1, 1, 1, 1, 1, 2, 2, 2, 3}), 0);
    }
    arrays.counters.pop_back();
  });
}

std::optional<Value> Body::finish() {
  if (results_.empty()) return std::nullopt;
  for (const Writer::Variable variable : std::span(results_).subspan(1)) k.give(k.get(variable));
  return k.get(results_.front());
}

}  // namespace convfuzz::loops
