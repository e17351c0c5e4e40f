#include "generator/cases/emit/builder.hpp"

#include <fmt/format.h>

#include <numeric>

#include "ir/edit/edit.hpp"
#include "targets/versions.hpp"

namespace convfuzz::gen {
namespace {

constexpr size_t kMostLines = 50000;
constexpr int64_t kMostLanes = 3000000;

bool is_fixed_constant(const Value& value) { return !value.constant.empty() && !value.type.scalable; }

size_t hash_of(const ir::Instruction& instruction) {
  size_t hash = std::hash<Type>()(instruction.type) * 256 + static_cast<size_t>(instruction.op);
  for (const ir::Value& operand : instruction.operands) {
    hash = hash * 1000003 + operand.bits;
    if (operand.kind != ir::Value::Kind::numbers) continue;
    for (const Bits lane : operand.contents->numbers) hash = hash * 31 + lane;
  }
  return hash;
}

ir::Value label(const char* stem, int number) { return ir::Value::label(ir::Name(stem + std::to_string(number))); }

ir::Function identity(ir::Name name, Type type) {
  const ir::Value value = ir::Value::local(type, ir::Name("%value"));
  return {name,    type,
          {value}, {{ir::Name("%entry"), {ir::make_return(value)}}},
          {},      {ir::Attribute("noinline"), ir::Attribute("nounwind")}};
}

}  // namespace

void Builder::spend(int64_t lanes) {
  if ((spent_ += 1 + lanes) > kMostLanes) throw Refusal("the tiles unroll to too many lanes");
}

size_t Builder::add(ir::Instruction instruction, int cost) {
  if (instructions_.size() >= kMostLines)
    throw Refusal(fmt::format("the tiles unroll to over {} instructions", kMostLines));
  instructions_.push_back(std::move(instruction));
  costs_.push_back(cost);
  return instructions_.size() - 1;
}

Value Builder::fresh(ir::Instruction instruction, int cost) {
  const Type type = instruction.type;
  return numbered(type, add(std::move(instruction), cost > 0 ? cost : registers_for(type)));
}

Value Builder::pure(ir::Instruction instruction, int cost) {
  const size_t hash = hash_of(instruction);
  for (auto [known, end] = known_.equal_range(hash); known != end; ++known) {
    if (instructions_[known->second] == instruction) return numbered(instruction.type, known->second);
  }
  Value value = fresh(std::move(instruction), cost);
  known_.emplace(hash, value.id());
  return value;
}

void Builder::effect(ir::Instruction instruction, int cost) { add(std::move(instruction), cost); }

Value Builder::constant(Type type, std::vector<Bits> lanes) {
  spend(type.lanes);
  if (std::ranges::all_of(lanes, [&](Bits lane) { return lane == lanes[0]; })) lanes.resize(1);
  Value value;
  if (lanes.size() > 1) {
    value = ir::Value::numbers(type, lanes);
  } else if (lanes[0] == 0) {
    value = ir::Value::zero(type);
  } else {
    value =
        type.scalable ? splat(ir::Value::number(type.element(), lanes[0]), type) : ir::Value::number(type, lanes[0]);
  }
  value.constant = std::move(lanes);
  return value;
}

Value Builder::apply(Operation operation, const Values& operands, Type to, ir::Flags flags) {
  const Op op = operation.op;
  const Value& data = operands[op == Op::select ? 1 : 0];
  const Type type = data.type.with_element(to);
  if (op == Op::select && operands[0].constant.size() == 1) return operands[operands[0].is(0) ? 2 : 1];
  if (std::ranges::none_of(operands, [](const Value& value) { return value.constant.empty(); })) {
    size_t count = 1;
    for (const Value& operand : operands) count = std::max(count, operand.constant.size());
    std::vector<Bits> lanes;
    for (size_t i = 0; i < count; ++i) {
      std::array<Bits, 3> bits{};
      std::ranges::transform(operands, bits.begin(), [&](const Value& value) { return value.lane(i); });
      const ir::Lane lane =
          ir::find_arithmetic(operation)->apply(data.type.element(), to, std::span(bits.data(), operands.size()));
      if (lane.defined) lanes.push_back(lane.bits);
    }
    if (lanes.size() == count) return constant(type, lanes);
  }
  if (ir::is_intrinsic(op)) return call(op, type, operands, flags);
  // The instruction is younger than LLVM 6, and every later version reads this as it.
  if (op == Op::fneg) return apply(Op::fsub, {constant(type, {ir::from_double(-0.0, to)}), data});
  // These are expanded lane by lane on most targets.
  const bool expands = ir::divides_integers(op) || op == Op::fdiv || op == Op::frem || (to.is_float() && to.bits == 16);
  const int cost =
      operands.size() == 2 && expands ? 1 + type.lanes : std::max(registers_for(type), registers_for(data.type));
  return pure({{}, op, type, {operands.begin(), operands.end()}, flags, operation.predicate}, cost);
}

Value Builder::apply(Operation operation, const Values& operands, ir::Flags flags) {
  return apply(operation, operands, ir::is_comparison(operation.op) ? Type::integer(1) : operands.back().type.element(),
               flags);
}

Value Builder::resize(const Value& value, Type to, bool with_sign) {
  if (value.type.element() == to) return value;
  const bool grows = to.bits > value.type.bits;
  if (to.is_float() && to.bits == value.type.bits) return resize(resize(value, Type::f32(), true), to, true);
  const Op op = to.is_float() ? (grows ? Op::fpext : Op::fptrunc)
                : !grows      ? Op::trunc
                : with_sign   ? Op::sext
                              : Op::zext;
  return apply(op, {value}, to);
}

Value Builder::bitcast(const Value& value, Type to) {
  return value.type == to ? value : pure({{}, Op::bitcast, to, {value}});
}

Value Builder::through_call(const Value& value) {
  if (!value.constant.empty()) return value;
  return fresh(
      {.op = Op::call, .type = value.type, .operands = {value}, .callee = ir::Name("@pass." + value.type.mangled())},
      10 + 2 * value.type.lanes);
}

Value Builder::run(const Program& program, const Values& inputs, const std::function<Value(const Value&)>& on_flags) {
  Values values;
  values.reserve(program.nodes.size());
  for (const ir::Instruction& node : program.nodes) {
    if (const ir::Value& leaf = node.operands[0]; node.op == Op::freeze) {
      const bool is_input = leaf.kind == ir::Value::Kind::none;
      values.push_back(is_input ? inputs[leaf.bits] : constant(inputs[0].type.with_element(node.type), {leaf.bits}));
      continue;
    }
    Values operands;
    operands.reserve(node.operands.size());
    for (const ir::Value& operand : node.operands) operands.push_back(values[number_of(operand)]);
    if (ir::ends_in_immediate(node.op))
      operands.back() = constant(operands.back().type.element(), operands.back().constant);
    Value result = apply(node.operation(), operands, node.type);
    values.push_back(ir::is_comparison(node.op) ? on_flags(result) : std::move(result));
  }
  return values[program.result];
}

Value Builder::pure_call(ir::Instruction call) {
  int cost = registers_for(call.type);
  for (const ir::Value& argument : call.operands)
    cost = std::max(cost, argument.type.is_float() ? argument.type.lanes : 2 * registers_for(argument.type));
  return pure(std::move(call), cost);
}

Value Builder::call(Op intrinsic, Type type, const Values& arguments, ir::Flags flags) {
  ir::Instruction made = ir::make_intrinsic(intrinsic, type, {arguments.begin(), arguments.end()});
  made.flags = flags;
  return pure_call(std::move(made));
}

Value Builder::call(std::string_view name, std::string_view suffix, Type type, const Values& arguments) {
  const ir::Name callee(fmt::format("@llvm.{}{}{}", name, suffix.empty() ? "" : ".", suffix));
  return pure_call(
      {.op = Op::target_intrinsic, .type = type, .operands = {arguments.begin(), arguments.end()}, .callee = callee});
}

Value Builder::splat(const Value& scalar, Type shape) {
  if (!shape.is_vector()) return scalar;
  const Type type = shape.with_element(scalar.type);
  if (!scalar.constant.empty()) return constant(type, scalar.constant);
  const Value first = insert(ir::Value::undef(type), scalar, 0);
  if (type.lanes == 1 && !type.scalable) return first;
  return pure({{},
               Op::shufflevector,
               type,
               {first, ir::Value::undef(type), ir::Value::zero(type.with_element(Type::integer(32)))}});
}

Value Builder::extract(const Value& vector, int lane) {
  if (!vector.type.is_vector()) return vector;
  if (!vector.constant.empty()) return constant(vector.type.element(), {vector.lane(lane)});
  return pure({{}, Op::extractelement, vector.type.element(), {vector, word(lane)}});
}

Value Builder::insert(const Value& vector, const Value& scalar, int lane) {
  if (!vector.type.is_vector()) return scalar;
  return pure({{}, Op::insertelement, vector.type, {vector, scalar, word(lane)}}, 1);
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
  const bool leaves_open = std::ranges::min(mask) < 0;
  const Type of_mask = type.with_element(Type::integer(32));
  std::vector<ir::Value> open;
  for (size_t i = 0; i < mask.size() && leaves_open; ++i)
    open.push_back(mask[i] < 0 ? ir::Value::undef(of_mask.element()) : word(mask[i]));
  const ir::Value indices =
      leaves_open ? ir::Value::list(of_mask, std::move(open)) : ir::Value::numbers(of_mask, {mask.begin(), mask.end()});
  return pure({{},
               Op::shufflevector,
               type,
               {first, second != nullptr ? ir::Value(*second) : ir::Value::undef(first.type), indices}},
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

void Builder::start_block(const ir::Value& label) {
  block_ = label;
  add({label.name}, 0);
}

void Builder::scoped(const std::function<void()>& body) {
  const size_t first = instructions_.size();
  body();
  for (size_t id = first; id < instructions_.size(); ++id) {
    const auto [begin, end] = known_.equal_range(hash_of(instructions_[id]));
    const auto found = std::find_if(begin, end, [&](const auto& entry) { return entry.second == id; });
    if (found != end) known_.erase(found);
  }
}

void Builder::loop(const Value& end, const Value& step, Values& carried,
                   const std::function<void(const Value&)>& body) {
  const ir::Value before = block_, top = label("%loop", labels_), done = label("%done", labels_);
  ++labels_;
  effect({.op = Op::br, .operands = {top}});
  start_block(top);
  const Values initial = carried;
  const Value counter = fresh({{}, Op::phi, kIndexType});
  for (Value& value : carried) value = fresh({{}, Op::phi, value.type});
  scoped([&] {
    body(counter);
    const Value next = apply(Op::add, {counter, step}, ir::kNoUnsignedWrap | ir::kNoSignedWrap);
    instructions_[counter.id()].operands = {ir::Value::zero(kIndexType), before, next, block_};
    for (size_t i = 0; i < carried.size(); ++i)
      instructions_[counter.id() + 1 + i].operands = {initial[i], before, carried[i], block_};
    effect({.op = Op::br, .operands = {apply(Predicate::ult, {next, end}), top, done}}, 8);
  });
  start_block(done);
}

Value Builder::branch(const Value& condition, const std::function<Value()>& taken, const Value& otherwise) {
  if (!condition.constant.empty()) return condition.is(0) ? otherwise : taken();
  const ir::Value before = block_, inside = label("%inside", labels_), join = label("%join", labels_);
  ++labels_;
  effect({.op = Op::br, .operands = {condition, inside, join}}, 6);
  start_block(inside);
  Value value;
  scoped([&] { value = taken(); });
  const ir::Value from = block_;
  effect({.op = Op::br, .operands = {join}});
  start_block(join);
  return fresh({{}, Op::phi, value.type, {value, from, otherwise, before}});
}

Builder::Body Builder::finish() {
  std::vector<bool> live(instructions_.size());
  std::vector<size_t> work;
  const auto keep = [&](size_t id) {
    if (id >= live.size() || live[id]) return;
    work.push_back(id);
    live[id] = true;
  };
  for (size_t id = 0; id < instructions_.size(); ++id) {
    if (instructions_[id].type.is_void()) keep(id);
  }
  while (!work.empty()) {
    const size_t id = work.back();
    work.pop_back();
    for (const ir::Value& operand : instructions_[id].operands) keep(number_of(operand));
  }

  Body body{{{ir::Name("%entry")}}};
  ir::Names declared;
  for (size_t id = 0; id < instructions_.size(); ++id) {
    if (!live[id]) continue;
    if (instructions_[id].op == Op::unknown) {
      body.blocks.push_back({instructions_[id].name});
      continue;
    }
    ir::Instruction& kept = body.blocks.back().instructions.emplace_back(std::move(instructions_[id]));
    if (!kept.type.is_void()) kept.name = numbered(kept.type, id).name;
    body.since = std::max(body.since, first_llvm(kept.type));
    for (ir::Value& operand : kept.operands) {
      if (operand.is_local()) operand.bits = 0;
      body.since = std::max(body.since, first_llvm(operand.type));
    }
    body.cost += costs_[id];
    if (!kept.callee || !declared.insert(kept.callee).second) continue;
    body.callees.push_back(kept.op == Op::call ? identity(kept.callee, kept.type) : ir::declaration_for(kept));
    body.since = std::max(body.since, first_llvm(kept));
  }
  return body;
}

}  // namespace convfuzz::gen
