#include "generator/emit/builder.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <set>

#include "support/text.hpp"
#include "targets/intrinsics.hpp"

namespace convfuzz::gen {
namespace {

constexpr size_t kMostLines = 50000;
constexpr int64_t kMostLanes = 3000000;

int registers_for(Type type) { return 1 + type.lanes * std::max(type.bits, 8) / 160; }

bool is_fixed_constant(const Value& value) { return !value.constant.empty() && !value.type.scalable; }

/// Calls `use` with the number of each "%t12" in an instruction.
template <class Use>
void for_each_operand(std::string_view text, Use use) {
  for (size_t at = text.find("%t"); at != std::string_view::npos; at = text.find("%t", at + 2)) {
    size_t id = 0;
    if (std::from_chars(text.data() + at + 2, text.data() + text.size(), id).ec == std::errc()) use(id);
  }
}

}  // namespace

Value Builder::named(Type type, int id) { return {type, "%t" + std::to_string(id), id}; }

void Builder::spend(int64_t lanes) {
  if ((spent_ += 1 + lanes) > kMostLanes) throw Refusal("the tiles unroll to too many lanes");
}

int Builder::add(Line line) {
  if (lines_.size() >= kMostLines) throw Refusal(fmt::format("the tiles unroll to over {} instructions", kMostLines));
  line.since = pending_.since;
  line.declaration = std::move(pending_.declaration);
  pending_ = {};
  lines_.push_back(std::move(line));
  return static_cast<int>(lines_.size()) - 1;
}

Value Builder::fresh(Type type, std::string text, int cost) {
  return named(type, add({std::move(text), Line::Role::value, 6, cost > 0 ? cost : registers_for(type)}));
}

Value Builder::pure(Type type, std::string text, int cost) {
  if (const auto found = known_.find(text); found != known_.end()) {
    pending_ = {};
    return named(type, found->second);
  }
  Value value = fresh(type, text, cost);
  known_.emplace(std::move(text), value.id);
  return value;
}

void Builder::effect(std::string text, int cost) { add({std::move(text), Line::Role::effect, 6, cost}); }

Value Builder::constant(Type type, std::vector<Bits> lanes) {
  spend(type.lanes);
  if (std::ranges::all_of(lanes, [&](Bits lane) { return lane == lanes[0]; })) lanes.resize(1);
  Value value{.type = type, .constant = lanes};
  const Type element = type.element();
  if (!type.is_vector()) {
    value.text = ir::literal(lanes[0], type);
  } else if (value.is(0)) {
    value.text = "zeroinitializer";
  } else if (type.scalable) {
    value = splat({element, ir::literal(lanes[0], element)}, type);
    value.constant = lanes;
  } else {
    const std::string prefix = element.text() + " ";
    std::string lane;
    for (int i = 0; i < type.lanes; ++i) {
      if (i == 0 || lanes.size() > 1) lane = prefix + ir::literal(lanes[i], element);
      value.text.append(i == 0 ? "<" : ", ").append(lane);
    }
    value.text += '>';
  }
  return value;
}

Value Builder::apply(const ir::Operation& operation, const Values& operands, Type to, std::string_view flags) {
  const std::string_view name = operation.name;
  const Value& data = operands[name == "select" ? 1 : 0];
  const Type type = data.type.with_element(to);
  if (name == "select" && operands[0].constant.size() == 1) return operands[operands[0].is(0) ? 2 : 1];
  if (std::ranges::none_of(operands, [](const Value& value) { return value.constant.empty(); })) {
    size_t count = 1;
    for (const Value& operand : operands) count = std::max(count, operand.constant.size());
    std::vector<Bits> lanes;
    for (size_t i = 0; i < count; ++i) {
      std::array<Bits, 3> bits{};
      std::ranges::transform(operands, bits.begin(), [&](const Value& value) { return value.lane(i); });
      const ir::Lane lane = operation.apply(data.type.element(), to, std::span(bits.data(), operands.size()));
      if (lane.defined) lanes.push_back(lane.bits);
    }
    if (lanes.size() == count) return constant(type, lanes);
  }
  if (operation.intrinsic) {
    const bool two_types = type != data.type || name.ends_with("cmp");
    const std::string suffix = two_types ? type.mangled() + "." + data.type.mangled() : type.mangled();
    return call(type, intrinsic_name(operation), suffix, operands, flags);
  }
  // The instruction is younger than LLVM 6, and every later version reads this as it.
  if (name == "fneg") return apply("fsub", {constant(type, {ir::from_double(-0.0, to)}), data});
  const std::string head = flags.empty() ? std::string(name) : fmt::format("{} {}", name, flags);
  if (operands.size() == 1) {
    return pure(type, fmt::format("{} {} to {}", head, data.typed(), type.text()),
                std::max(registers_for(type), registers_for(data.type)));
  }
  if (name == "select") {
    return pure(type, fmt::format("select {}, {}, {}", operands[0].typed(), data.typed(), operands[2].typed()));
  }
  // These are expanded lane by lane on most targets.
  const bool expands = name.ends_with("div") || name.ends_with("rem") || (to.is_float() && to.bits == 16);
  return pure(type, fmt::format("{} {}, {}", head, data.typed(), operands[1].text),
              expands ? 1 + type.lanes : registers_for(data.type));
}

Value Builder::apply(std::string_view name, const Values& operands, std::string_view flags) {
  const bool compares = name.substr(1).starts_with("cmp ");
  return apply(*ir::find_operation(name), operands, compares ? Type::integer(1) : operands.back().type.element(),
               flags);
}

Value Builder::resize(const Value& value, Type to, bool with_sign) {
  if (value.type.element() == to) return value;
  const bool grows = to.bits > value.type.bits;
  if (to.is_float() && to.bits == value.type.bits) return resize(resize(value, Type::f32(), true), to, true);
  const char* name = to.is_float() ? (grows ? "fpext" : "fptrunc") : !grows ? "trunc" : with_sign ? "sext" : "zext";
  return apply(*ir::find_operation(name), {value}, to);
}

Value Builder::bitcast(const Value& value, Type to) {
  return value.type == to ? value : pure(to, fmt::format("bitcast {} to {}", value.typed(), to.text()));
}

Value Builder::through_call(const Value& value) {
  if (!value.constant.empty()) return value;
  const std::string type = value.type.text();
  const std::string callee = fmt::format("{} @pass.{}", type, value.type.mangled());
  pending_.declaration =
      fmt::format("define {}({} %value) noinline nounwind {{\n  ret {} %value\n}}\n", callee, type, type);
  return fresh(value.type, fmt::format("call {}({})", callee, value.typed()), 10 + 2 * value.type.lanes);
}

Value Builder::run(const Program& program, const Values& inputs, const std::function<Value(const Value&)>& on_flags) {
  Values values;
  for (const Program::Node& node : program.nodes) {
    if (node.input) {
      values.push_back(inputs[*node.input]);
    } else if (node.operation == nullptr) {
      values.push_back(constant(inputs[0].type.with_element(node.type), {node.constant}));
    } else {
      Values operands;
      for (int i = 0; i < node.operation->operands; ++i) operands.push_back(values[node.arguments[i]]);
      const std::string_view name = node.operation->name;
      // Their last argument is an immediate, which is a scalar whatever the others are.
      if (name == "abs" || name == "ctlz" || name == "cttz" || name.ends_with("fix.sat")) {
        operands.back() = constant(operands.back().type.element(), operands.back().constant);
      }
      const Value result = apply(*node.operation, operands, node.type);
      values.push_back(name.substr(1).starts_with("cmp ") ? on_flags(result) : result);
    }
  }
  return values[program.result];
}

std::string Builder::call_text(const std::string& result, std::string_view name, const std::string& suffix,
                               const std::vector<std::pair<std::string, std::string>>& arguments,
                               std::string_view flags) {
  std::string types;
  std::string values;
  for (const auto& [type, value] : arguments) {
    types.append(types.empty() ? "" : ", ").append(type);
    values.append(values.empty() ? "" : ", ").append(type).append(" ").append(value);
  }
  const std::string callee = fmt::format("{} @llvm.{}{}{}", result, name, suffix.empty() ? "" : ".", suffix);
  pending_.since = intrinsic_since(name);
  pending_.declaration = fmt::format("declare {}({})\n", callee, types);
  return fmt::format("call {}{}{}({})", flags, flags.empty() ? "" : " ", callee, values);
}

Value Builder::call(Type type, std::string_view name, const std::string& suffix, const Values& arguments,
                    std::string_view flags) {
  std::vector<std::pair<std::string, std::string>> texts;
  int cost = registers_for(type);
  for (const Value& argument : arguments) {
    texts.emplace_back(argument.type.text(), argument.text);
    cost = std::max(cost, argument.type.is_float() ? argument.type.lanes : 2 * registers_for(argument.type));
  }
  return pure(type, call_text(type.text(), name, suffix, texts, flags), cost);
}

Value Builder::splat(const Value& scalar, Type shape) {
  if (!shape.is_vector()) return scalar;
  const Type type = shape.with_element(scalar.type);
  if (!scalar.constant.empty()) return constant(type, scalar.constant);
  const Value first = insert({type, "undef"}, scalar, 0);
  if (type.lanes == 1 && !type.scalable) return first;
  return pure(type, fmt::format("shufflevector {}, {} undef, {} zeroinitializer", first.typed(), type.text(),
                                type.with_element(Type::integer(32)).text()));
}

Value Builder::extract(const Value& vector, int lane) {
  if (!vector.type.is_vector()) return vector;
  if (!vector.constant.empty()) return constant(vector.type.element(), {vector.lane(lane)});
  return pure(vector.type.element(), fmt::format("extractelement {}, i32 {}", vector.typed(), lane));
}

Value Builder::insert(const Value& vector, const Value& scalar, int lane) {
  if (!vector.type.is_vector()) return scalar;
  return pure(vector.type, fmt::format("insertelement {}, {}, i32 {}", vector.typed(), scalar.typed(), lane), 1);
}

Value Builder::shuffle(const Value& first, const std::vector<int>& mask, const Value* second) {
  if (first.type.scalable) throw Refusal("scalable vectors cannot be shuffled as this schedule needs");
  const int lanes = first.type.lanes;
  const Type type = first.type.with_lanes(static_cast<int>(mask.size()));
  if (std::ranges::max(mask) < lanes) second = nullptr;
  bool identity = type.lanes == lanes;
  for (int i = 0; identity && i < lanes; ++i) identity = mask[i] == i;
  if (identity) return first;
  if (is_fixed_constant(first) && (second == nullptr || is_fixed_constant(*second))) {
    std::vector<Bits> picked;
    for (const int i : mask) picked.push_back(i < lanes ? first.lane(std::max(i, 0)) : second->lane(i - lanes));
    return constant(type, picked);
  }
  spend(type.lanes);
  Value indices{type.with_element(Type::integer(32))};
  for (const int i : mask)
    indices.text.append(indices.text.empty() ? "<i32 " : ", i32 ").append(i < 0 ? "undef" : std::to_string(i));
  indices.text += '>';
  return pure(type,
              fmt::format("shufflevector {}, {} {}, {}", first.typed(), first.type.text(),
                          second != nullptr ? second->text : "undef", indices.typed()),
              registers_for(type) + registers_for(first.type));
}

Value Builder::slice(const Value& vector, int first, int count, int step) {
  if (first == 0 && count == vector.type.lanes && step == 1) return vector;
  std::vector<int> mask;
  for (int i = 0; i < count; ++i) mask.push_back(std::min(first + i * step, vector.type.lanes));
  const Value zero = number(vector.type, 0);
  return shuffle(vector, mask, &zero);
}

Value Builder::zip(const Value& even, const Value& odd, int count) {
  std::vector<int> mask(count);
  for (int lane = 0; lane < count; ++lane) mask[lane] = lane / 2 + lane % 2 * even.type.lanes;
  return shuffle(even, mask, &odd);
}

Value Builder::concatenate(const Values& parts) {
  if (parts.size() == 1) return parts[0];
  const auto middle = parts.begin() + static_cast<ptrdiff_t>((parts.size() + 1) / 2);
  const Value low = concatenate({parts.begin(), middle});
  const Value high = concatenate({middle, parts.end()});
  const int common = std::max(low.type.lanes, high.type.lanes);
  std::vector<int> mask(low.type.lanes + high.type.lanes);
  std::iota(mask.begin(), mask.begin() + low.type.lanes, 0);
  std::iota(mask.begin() + low.type.lanes, mask.end(), common);
  const Value second = slice(high, 0, common);
  return shuffle(slice(low, 0, common), mask, &second);
}

void Builder::start_block(const std::string& label) {
  block_ = label;
  add({label, Line::Role::label});
}

void Builder::scoped(const std::function<void()>& body) {
  const int first = static_cast<int>(lines_.size());
  body();
  for (size_t id = first; id < lines_.size(); ++id) {
    const auto found = known_.find(lines_[id].text);
    if (found != known_.end() && found->second >= first) known_.erase(found);
  }
}

void Builder::loop(const Value& end, const Value& step, Values& carried,
                   const std::function<void(const Value&)>& body) {
  const std::string before = block_;
  const int number = labels_++;
  effect(fmt::format("br label %loop{}", number));
  start_block(fmt::format("loop{}", number));
  const Values initial = carried;
  const Value counter = fresh(kIndexType, "");
  for (Value& value : carried) value = fresh(value.type, "");
  scoped([&] {
    body(counter);
    const Value next = apply("add", {counter, step}, "nuw nsw");
    const auto close = [&](int id, const Value& first, const Value& later) {
      lines_[id].text =
          fmt::format("phi {} [ {}, %{} ], [ {}, %{} ]", first.type.text(), first.text, before, later.text, block_);
    };
    close(counter.id, {kIndexType, "0"}, next);
    for (size_t i = 0; i < carried.size(); ++i) close(counter.id + 1 + static_cast<int>(i), initial[i], carried[i]);
    effect(fmt::format("br {}, label %loop{}, label %done{}", apply("icmp ult", {next, end}).typed(), number, number),
           8);
  });
  start_block(fmt::format("done{}", number));
}

Value Builder::branch(const Value& condition, const std::function<Value()>& taken, const Value& otherwise) {
  if (!condition.constant.empty()) return condition.is(0) ? otherwise : taken();
  const std::string before = block_;
  const int number = labels_++;
  effect(fmt::format("br {}, label %inside{}, label %join{}", condition.typed(), number, number), 6);
  start_block(fmt::format("inside{}", number));
  Value value;
  scoped([&] { value = taken(); });
  const std::string from = block_;
  effect(fmt::format("br label %join{}", number));
  start_block(fmt::format("join{}", number));
  return fresh(value.type, fmt::format("phi {} [ {}, %{} ], [ {}, %{} ]", value.type.text(), value.text, from,
                                       otherwise.text, before));
}

Builder::Body Builder::finish() const {
  std::vector<bool> live(lines_.size());
  std::vector<size_t> work;
  const auto keep = [&](size_t id) {
    if (!live[id]) work.push_back(id);
    live[id] = true;
  };
  for (size_t id = 0; id < lines_.size(); ++id) {
    if (lines_[id].role != Line::Role::value) keep(id);
  }
  while (!work.empty()) {
    const size_t id = work.back();
    work.pop_back();
    for_each_operand(lines_[id].text, keep);
  }

  Body body;
  std::set<std::string_view> declared;
  for (size_t id = 0; id < lines_.size(); ++id) {
    const Line& line = lines_[id];
    if (!live[id]) continue;
    if (line.role == Line::Role::label) {
      body.text.append("\n").append(line.text).append(":\n");
      continue;
    }
    body.text += line.role == Line::Role::value ? fmt::format("  %t{} = ", id) : "  ";
    body.text.append(line.text).append("\n");
    if (declared.insert(line.declaration).second) body.declarations += line.declaration;
    body.since = std::max(body.since, line.since);
    body.cost += line.cost;
    ++body.instructions;
  }
  if (contains(body.text, "bfloat")) body.since = std::max(body.since, 11);
  // They parse from 9, but most operations on them could not be selected.
  if (contains(body.text, "<vscale")) body.since = std::max(body.since, 14);
  return body;
}

}  // namespace convfuzz::gen
