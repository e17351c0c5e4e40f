#include "generator/functions/mutate.hpp"

#include "generator/functions/formula.hpp"
#include "generator/functions/hints.hpp"
#include "ir/edit/edit.hpp"
#include "support/text.hpp"

namespace convfuzz::functions {
namespace {

/// Whether a block ends in a branch to itself or to an earlier one.
bool is_latch(const ir::Function& function, const ir::Block& block) {
  const ir::Instruction& end = block.instructions.back();
  return end.is(br) && std::any_of(function.blocks.data(), &block + 1, [&](const ir::Block& earlier) {
           return has(end.operands, Value::label(earlier.label));
         });
}

/// The values that give a function its shape. A change in one of them mostly leaves no call defined, or no loop that a
/// vectorizer takes.
class Skeleton {
 public:
  explicit Skeleton(const ir::Function& function) {
    ir::for_each_instruction(function, [&](const ir::Instruction& step) { definitions_[step.name] = &step; });
    for (const ir::Block& block : function.blocks) {
      if (is_latch(function, block)) add_sources(block.instructions.back(), steering_);
      for (const ir::Instruction& step : block.instructions) {
        if (step.op == getelementptr) add_sources(step, steering_);
        if (step.op == phi) add_cycle(step, function);
      }
    }
  }

  bool has(ir::Name name) const { return steering_.contains(name) || carried_.contains(name); }
  bool is_running_sum(ir::Name name) const { return carried_.contains(name) && !steering_.contains(name); }

 private:
  void add_sources(const ir::Instruction& of, ir::Names& found) const {
    for (std::vector open{&of}; !open.empty();) {
      const ir::Instruction* step = open.back();
      open.pop_back();
      ir::for_each_use(*step, [&](ir::Name name) {
        if (found.insert(name).second && definitions_.contains(name)) open.push_back(definitions_.at(name));
      });
    }
  }

  void add_cycle(const ir::Instruction& merge, const ir::Function& function) {
    ir::Names sources, cycle{merge.name};
    add_sources(merge, sources);
    if (!sources.contains(merge.name)) return;
    ir::for_each_instruction(function, [&](const ir::Instruction& step) {
      ir::for_each_use(step, [&](ir::Name name) {
        if (cycle.contains(name) && sources.contains(step.name)) cycle.insert(step.name);
      });
    });
    carried_.merge(cycle);
  }

  std::unordered_map<ir::Name, const ir::Instruction*> definitions_;  ///< Used only while it is made.
  ir::Names steering_;  ///< Addresses and trip counts are computed from these.
  ir::Names carried_;   ///< These depend on themselves, one round earlier.
};

/// One change, at one instruction.
class Mutation : public Steps {
 public:
  Mutation(ir::Module& module, ir::Function& function, ir::Block& block, size_t at, const Skeleton& skeleton,
           const Dialect& of, Dice dice)
      : Steps(of, dice), module_(module), function_(function), block_(block), at_(at), skeleton_(skeleton) {}

  Value add(ir::Instruction made) override {
    made.name = names().derive(ir::Name("%m"), "");
    return added_.emplace_back(std::move(made)).result();
  }

  bool vary() {
    if (!computes()) return false;
    const ir::Instruction before = step();
    change_step(step(), dialect, random);
    return step() != before;
  }

  bool change_flags() {
    const ir::Flags legal = computes() ? tile::legal_flags(step(), dialect.version) : 0;
    step().flags ^= legal & tile::draw_flags(step(), dialect.version, random);
    return legal != 0;
  }

  bool swap() { return computes() && swap_operands(step()); }

  bool use_another() {
    Value* operand = data_operand();
    if (operand == nullptr) return false;
    put(*operand, leaf(operand->type));
    return true;
  }

  bool insert_formula() {
    Value* operand = data_operand();
    if (operand == nullptr || operand->type.is_vector() || operand->type.bits == 1) return false;
    const Value old = Value{operand->type, operand->kind, false, operand->name, operand->bits, operand->contents};
    const Value made = Formula::draw(dialect, random, old.type, 1).write(*this, [&](size_t index, Type type) {
      return index == 0 && type == old.type ? old : leaf(type);
    });
    put(*operand, convert(made, old.type, random.coin()));
    return true;
  }

  /// Does it in integers of another width.
  bool change_width() {
    const Type type = step().type;
    if (!computes() || !is_binary(step().op) || !type.is_integer() || type.bits == 1) return false;
    const Type lane = random.percent(chance::kOddWidthInMutant) ? tile::draw_odd_width(random)
                                                                : Type::integer(random.pick({8, 16, 32, 64}));
    if (lane == type.element() || !is_plain(type.with_element(lane))) return false;
    const bool with_sign = random.coin();
    const Value left = convert(step().operands[0], lane, with_sign),
                right = convert(step().operands[1], lane, with_sign);
    step() = {step().name, tile::conversion(lane, type.element(), with_sign), type, {apply(step().op, {left, right})}};
    put_added();
    return true;
  }

  bool bypass() {
    if (!computes() || step().operands.empty()) return false;
    const Value operand = random.pick(step().operands);
    if (operand.type != step().type) return false;
    ir::replace_uses(function_, {{step().name, operand}});
    return true;
  }

  bool change_hint() {
    if (!is_latch(function_, block_)) return false;
    std::vector<ir::Attachment>& metadata = block_.instructions.back().metadata;
    std::erase_if(metadata, [](const ir::Attachment& one) { return one.kind == ir::Annotation::loop; });
    if (random.percent(chance::kMutantGetsHint)) metadata.push_back(draw_loop_hint(module_, dialect, random));
    return true;
  }

 private:
  ir::Instruction& step() { return block_.instructions[at_]; }
  ir::NameSource& names() { return names_ ? *names_ : names_.emplace(function_); }
  bool is_plain(Type type) const { return type.is_numeric() && !type.scalable && dialect.allows(type); }

  /// Whether it only computes a number from numbers, each lane from the same lanes.
  bool computes() {
    const Op op = step().op;
    const bool is_lanewise = is_binary(op) || (op >= trunc && op <= uitofp) || (op >= icmp && op <= freeze) ||
                             (op >= smin && op <= nearbyint);
    return is_lanewise && !step().verbatim && is_plain(step().type) &&
           std::ranges::all_of(step().operands, [&](const Value& operand) { return is_plain(operand.type); });
  }

  Value* data_operand() {
    const bool takes_first = step().is(Op::store) || step().is(ret);
    if ((!computes() && !takes_first) || step().operands.empty()) return nullptr;
    // Nothing may come between such a call and its return.
    if (at_ > 0 && (block_.instructions[at_ - 1].flags & ir::kMustTail) != 0) return nullptr;
    const size_t index = takes_first ? 0 : random.below(step().operands.size());
    const bool is_free = is_plain(step().operands[index].type) && (takes_first || !tile::is_immediate(step(), index));
    return is_free ? &step().operands[index] : nullptr;
  }

  /// A parameter or an earlier value of the block, or else a constant.
  Value leaf(Type type) {
    std::vector<Value> candidates;
    const auto consider = [&](Type of, ir::Name name) {
      if (is_plain(of) && of.lanes == type.lanes && !skeleton_.is_running_sum(name))
        candidates.insert(candidates.end(), of == type ? 4 : 1, Value::local(of, name));
    };
    for (const Value& parameter : function_.parameters) consider(parameter.type, parameter.name);
    for (const ir::Instruction& earlier : std::span(block_.instructions).first(at_))
      consider(earlier.type, earlier.name);
    if (candidates.empty() || random.percent(chance::kConstantInMutant))
      return Value::number(type, tile::draw_number(type.element(), random));
    const Value chosen = random.pick(candidates);
    return convert(chosen, type.element(), random.coin());
  }

  void put(Value& operand, const Value& value) {
    operand = value;
    put_added();
  }

  void put_added() {
    block_.instructions.insert(block_.instructions.begin() + static_cast<ptrdiff_t>(at_), added_.begin(), added_.end());
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::Block& block_;
  size_t at_;
  const Skeleton& skeleton_;
  std::optional<ir::NameSource> names_;
  std::vector<ir::Instruction> added_;
};

struct Mutator {
  int weight;
  bool (Mutation::*apply)();
};
constexpr Mutator kMutators[] = {
    {30, &Mutation::vary},        {6, &Mutation::change_flags},    {8, &Mutation::swap},
    {14, &Mutation::use_another}, {24, &Mutation::insert_formula}, {12, &Mutation::bypass},
    {6, &Mutation::change_hint},  {12, &Mutation::change_width},
};

}  // namespace

void mutate(ir::Module& module, ir::Name name, const Dialect& dialect, Dice random) {
  ir::Function& function = *std::ranges::find(module.functions, name, &ir::Function::name);
  const Skeleton skeleton(function);
  for (int changes = random.pick({1, 1, 2, 2, 3, 5}), tries = 0; changes > 0 && tries < 60; ++tries) {
    size_t at = random.below(function.size());
    auto block = function.blocks.begin();
    for (; at >= block->instructions.size(); ++block) at -= block->instructions.size();
    if (skeleton.has(block->instructions[at].name) && !random.percent(chance::kMutateSkeleton)) continue;
    Mutation mutation(module, function, *block, at, skeleton, dialect, random);
    if ((mutation.*random.weighted(kMutators, [](const Mutator& row) { return row.weight; }).apply)()) --changes;
  }
  ir::remove_dead_code(function);
  ir::for_each_instruction(function, [](ir::Instruction& step) {
    if (is_intrinsic(step.op) && !step.callee) ir::rename_intrinsic(step, true);
  });
  ir::redeclare_intrinsics(module);
}

}  // namespace convfuzz::functions
