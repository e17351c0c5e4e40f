// Each mutator edits the steps, or acts while they are replayed. The builder mends what does not fit.
#include "generator/tiles/builder.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::tile {
namespace {

constexpr size_t kMostSteps = 28;

struct Mutation {
  TileBuilder& builder;
  ir::Instruction& step;  ///< About to be replayed. A mutator gives false when it is not one for it.
  const Tile& partner;
  Dice random = builder.random;
};

/// An operand that holds data, or null.
Value* some_operand(const Mutation& m) {
  const size_t index = m.step.operands.empty() ? 0 : m.random.below(m.step.operands.size());
  if (m.step.operands.empty() || is_immediate(m.step, index) || address_operand(m.step.op) == index) return nullptr;
  return m.step.operands[index].type.is_numeric() ? &m.step.operands[index] : nullptr;
}

/// `make` gets the operand as the new tile has it.
bool replace_operand(const Mutation& m, const std::function<Value(const Value&)>& make) {
  Value* operand = some_operand(m);
  if (operand == nullptr) return false;
  const Value made = make(m.builder.replay({{}, Op::bitcast, operand->type, {*operand}}));
  // No step has a name like this.
  *operand = Value::local(operand->type, ir::Name("%replaced"));
  m.builder.rename(operand->name, made);
  return true;
}

bool change_operation(const Mutation& m) {
  const ir::Operation before = m.step.operation();
  m.step.op = sibling_of(m.step.op, m.random);
  if (is_comparison(m.step.op)) m.step.predicate = draw_predicate(m.step.operands[0].type, m.random);
  return m.step.operation() != before;
}

bool change_flags(const Mutation& m) {
  return std::exchange(m.step.flags, draw_flags(m.step, m.builder.dialect.version, m.random)) != m.step.flags;
}

bool change_constant(const Mutation& m) {
  Value* operand = some_operand(m);
  auto lanes = operand == nullptr                     ? std::nullopt
               : operand->kind == Value::Kind::number ? std::vector{*operand}
                                                      : operand->lanes();
  if (!lanes || operand->type.bits > 64) return false;
  const Type lane = operand->type.element();
  const bool is_near = lane.is_integer() && m.random.percent(chance::kNearConstant);
  const Bits change = is_near ? m.random.pick({-2, -1, 1, 2, 3}) : draw_number(lane, m.random);
  const size_t only = m.random.percent(chance::kOneLaneOfConstant) ? m.random.below(lanes->size()) : SIZE_MAX;
  for (size_t at = 0; at < lanes->size(); ++at) {
    if (only != SIZE_MAX && at != only) continue;
    const Bits bits = ir::truncate(change + (is_near ? (*lanes)[at].bits : 0), lane.bits);
    (*lanes)[at] = Value::number(lane, is_shift(m.step.op) ? bits % lane.bits : bits);
  }
  *operand = operand->type.is_vector() ? Value::list(operand->type, std::move(*lanes)) : lanes->front();
  return true;
}

bool change_mask(const Mutation& m) {
  auto mask = m.step.op == Op::shufflevector ? m.step.operands[2].lanes() : std::nullopt;
  if (!mask) return false;
  const int lanes = m.step.operands[0].type.lanes;
  const std::vector<int> drawn = draw_mask(lanes, m.random);
  const size_t only = m.random.coin() ? m.random.below(mask->size()) : SIZE_MAX;
  for (size_t at = 0; at < mask->size(); ++at) {
    const int entry = std::max(drawn[at % drawn.size()], 0) % (m.step.operands[1].is_undefined() ? lanes : 2 * lanes);
    if (only == SIZE_MAX || at == only) (*mask)[at] = word(entry);
  }
  m.step.operands[2] = Value::list(m.step.operands[2].type, std::move(*mask));
  return true;
}

bool swap_operands(const Mutation& m) {
  std::vector<Value>& operands = m.step.operands;
  const size_t first = m.step.op == Op::select ? 1 : 0;
  if (operands.size() < first + 2 || operands[first].type != operands[first + 1].type || address_operand(m.step.op) ||
      is_immediate(m.step, first + 1))
    return false;
  std::swap(operands[first], operands[first + 1]);
  return true;
}

bool insert_step(const Mutation& m) {
  return replace_operand(m, [&](const Value& old) { return grow(m.builder, old); });
}

bool use_again(const Mutation& m) {
  return replace_operand(m,
                         [&](const Value& old) { return m.random.coin() ? m.builder.earlier() : m.builder.like(old); });
}

bool store_too(const Mutation& m) {
  return replace_operand(m, [&](const Value& old) {
    m.builder.output(m.random.coin() ? old : grow(m.builder, old));
    return old;
  });
}

/// What the partner would store takes the place of an operand, and one of its loads may become that operand.
bool splice(const Mutation& m) {
  return !m.partner.steps.empty() && replace_operand(m, [&](const Value& old) {
    Value last = old;
    bool is_fed = m.random.percent(chance::kSpliceWithOwnInputs);
    const auto foreign = [](ir::Name& name) { name = ir::Name(std::string(name.text()) + ".partner"); };
    for (ir::Instruction step : m.partner.steps) {
      if (!step.name) continue;
      foreign(step.name);
      ir::for_each_use(step, foreign);
      if (step.op == Op::load && !std::exchange(is_fed, true)) {
        m.builder.rename(step.name, old);
      } else if (const Value made = m.builder.replay(step); made.type.is_numeric()) {
        last = made;
      }
    }
    return last;
  });
}

struct Mutator {
  int weight;
  bool (*apply)(const Mutation&);
};
constexpr Mutator kMutators[] = {
    {14, change_operation}, {2, change_flags}, {18, change_constant}, {8, change_mask}, {4, swap_operands},
    {28, insert_step},      {12, use_again},   {6, store_too},        {6, splice},
};

/// Whether a step is valid for any number of lanes and any width.
bool is_flexible(const ir::Instruction& step) {
  const Op op = step.op;
  if (op == Op::bswap || op == Op::extractvalue || (op >= Op::smul_fix && op <= Op::umul_fix_sat)) return false;
  return op < Op::sadd_overflow || (op >= Op::reduce_add && op <= Op::reduce_fmaximum) || op == Op::masked_load ||
         op == Op::masked_store;
}

Value retyped_constant(const Value& constant, Type type, Bits limit) {
  const auto lane = [&](const Value& old) {
    if (old.kind != Value::Kind::number) return Value::undef(type.element());
    const Bits bits = type.is_float()
                          ? ir::from_double(ir::to_double(old.bits, old.type), type.element())
                          : ir::truncate(ir::to_signed(old.bits, std::min(old.type.bits, 64)), std::min(type.bits, 64));
    return Value::number(type.element(), limit == 0 ? bits : bits % limit);
  };
  if (constant.kind == Value::Kind::zero) return Value::zero(type);
  const auto lanes = constant.lanes();
  if (!lanes || constant.is_undefined()) return type.is_vector() ? Value::undef(type) : lane(constant);
  std::vector<Value> items;
  for (int at = 0; at < type.lanes; ++at) items.push_back(lane((*lanes)[at % lanes->size()]));
  return Value::list(type, std::move(items));
}

void retype(ir::Instruction& step, const std::function<Type(Type)>& change) {
  if (!is_flexible(step) || !std::ranges::all_of(step.operands, &Type::is_numeric, &Value::type)) return;
  if (step.type.is_numeric()) step.type = change(step.type);
  for (size_t index = 0; index < step.operands.size(); ++index) {
    Value& operand = step.operands[index];
    const bool is_last = index + 1 == step.operands.size();
    const int lanes = step.operands[0].type.lanes;
    if (is_last && step.op == Op::shufflevector) {
      operand = retyped_constant(operand, step.type.with_element(kWord), 2 * static_cast<Bits>(lanes));
    } else if (is_last && (step.op == Op::extractelement || step.op == Op::insertelement)) {
      if (!operand.is_local()) operand.bits %= lanes;
    } else if (!is_immediate(step, index) && address_operand(step.op) != index) {
      const Type type = change(operand.type);
      operand = operand.is_local() ? Value::local(type, operand.name)
                                   : retyped_constant(operand, type, is_shift(step.op) && index == 1 ? type.bits : 0);
    }
  }
}

/// Gives all values with one count of lanes another, or all with one type of lane another of its kind.
std::function<Type(Type)> draw_retyping(const Tile& tile, const Dialect& dialect, Dice random) {
  const Type from = random.pick(tile.steps).type;
  if (!from.is_numeric()) return std::identity();
  if (from.is_vector() && random.percent(chance::kRetypeLaneCount)) {
    if (random.coin() || from.scalable) {
      const bool doubles = random.coin();
      return [=](Type type) {
        return !type.is_vector() ? type
                                 : type.with_lanes(doubles ? std::min(2 * type.lanes, 64)
                                                           : std::max(type.lanes / 2, type.scalable ? 2 : 1));
      };
    }
    const int lanes = draw_lanes(from, dialect, random);
    return [=](Type type) { return type.lanes == from.lanes ? type.with_lanes(lanes) : type; };
  }
  const bool turns_odd =
      random.stays_close() && from.is_integer() && !dialect.scalable && random.percent(chance::kOddWidthInMutant);
  const Type lane = turns_odd ? draw_odd_width(random) : draw_lane_type(dialect, random);
  const bool is_plain = lane.bits >= 8 && lane.bits <= 64 && (lane.bits & (lane.bits - 1)) == 0;
  if (lane.is_float() != from.is_float() || from.bits == 1 || (!is_plain && !turns_odd)) return std::identity();
  return [=](Type type) { return type.element() == from.element() ? type.with_element(lane) : type; };
}

Tile mutate_once(Tile tile, const Tile& partner, const Dialect& dialect, Dice random) {
  TileBuilder builder(dialect, random);
  const bool retypes = random.percent(random.stays_close() ? chance::kRetypeNearFocus : chance::kRetype);
  if (retypes) {
    const auto change = draw_retyping(tile, dialect, random);
    for (ir::Instruction& step : tile.steps) retype(step, change);
  }
  builder.reserve_for(tile);
  const size_t place = random.below(tile.steps.size());
  for (size_t index = 0; index < tile.steps.size(); ++index) {
    const auto weight = [](const Mutator& mutator) { return mutator.weight; };
    for (int tries = 0; index == place && !retypes && tries < 6; ++tries) {
      if (random.weighted(kMutators, weight).apply({builder, tile.steps[index], partner})) break;
    }
    builder.replay(std::move(tile.steps[index]));
  }
  return builder.finish();
}

/// The tile after `instead` has had its say on each step. It gives true for one that it has dealt with.
Tile rebuilt(const Tile& tile, const Dialect& dialect,
             const std::function<bool(TileBuilder&, const ir::Instruction&)>& instead) {
  Random random(1);
  TileBuilder builder(dialect, random);
  builder.reserve_for(tile);
  for (const ir::Instruction& step : tile.steps) {
    if (!instead(builder, step)) builder.replay(step);
  }
  return builder.finish();
}

}  // namespace

Tile mutate(const Tile& parent, const Tile& partner, const Dialect& dialect, Dice random) {
  Tile tile = parent;
  for (int turns = random.pick({1, 1, 2, 2, 3, 4}); turns > 0 && !tile.steps.empty(); --turns)
    tile = mutate_once(std::move(tile), partner, dialect, random);
  return tile.steps.empty() || tile.steps.size() > std::max(kMostSteps, parent.steps.size()) ? draw(dialect, random)
                                                                                             : tile;
}

void vary(TileBuilder& builder, ir::Instruction& step) {
  const Tile none;
  const Mutation mutation{builder, step, none};
  // Each try at a constant looks at one operand, chosen by chance.
  if (!change_mask(mutation) && !change_constant(mutation) && !change_constant(mutation)) change_operation(mutation);
}

Tile nudge(const Tile& parent, const Dialect& dialect, Dice random) { return mutate_once(parent, {}, dialect, random); }

Tile translate(const Tile& tile, const Dialect& dialect) {
  return rebuilt(tile, dialect, [](TileBuilder&, const ir::Instruction&) { return false; });
}

std::vector<Tile> simplifications(const Tile& tile, const Dialect& dialect) {
  using Step = const ir::Instruction&;
  std::vector<Tile> all;
  for (Step chosen : tile.steps) {
    const auto at_chosen = [&](const std::function<void(TileBuilder&)>& act) {
      all.push_back(rebuilt(tile, dialect, [&](TileBuilder& builder, Step step) {
        if (&step == &chosen) act(builder);
        return &step == &chosen;
      }));
    };
    if (!chosen.name) at_chosen([](TileBuilder&) {});
    if (!chosen.type.is_numeric() || chosen.op == Op::load) continue;
    at_chosen([&](TileBuilder& builder) { builder.rename(chosen.name, builder.input(chosen.type)); });
    for (const Value& operand : chosen.operands) {
      if (operand.type == chosen.type && operand.is_local())
        at_chosen([&](TileBuilder& builder) { builder.replay({chosen.name, Op::bitcast, chosen.type, {operand}}); });
    }
    all.push_back(rebuilt(tile, dialect, [&](TileBuilder& builder, Step step) {
      if (&step == &chosen) builder.output(builder.replay(step));
      return &step >= &chosen;
    }));
  }
  std::erase_if(all, [&](const Tile& other) { return other.steps.empty() || other.steps.size() >= tile.steps.size(); });
  std::ranges::stable_sort(all, {}, [](const Tile& other) { return other.steps.size(); });
  return all;
}

}  // namespace convfuzz::tile
