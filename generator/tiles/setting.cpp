// The blocks and attributes around a tile's steps. LLVM selects one block at a time.
#include "generator/tiles/builder.hpp"

namespace convfuzz::tile {
namespace {

Value label(std::string_view name) { return Value::label(ir::Name(name)); }

/// Moves the instructions from `first` on into a loop. If it can, the loop carries the last stored value round, in
/// place of one that was made before it.
void make_loop(ir::Function& function, size_t first) {
  const Value entry = label("%entry"), loop = label("%loop"), end = label("%end");
  static const Value turn = Value::local(kWord, ir::Name("%turn")), next = Value::local(kWord, ir::Name("%next")),
                     done = Value::local(kBit, ir::Name("%done"));
  static const ir::Name carried("%carried");
  std::vector<ir::Instruction>& before = function.blocks[0].instructions;
  before.pop_back();
  std::vector<ir::Instruction> body{{turn.name, Op::phi, kWord, {word(0), entry, next, loop}}};
  body.insert(body.end(), before.begin() + static_cast<ptrdiff_t>(first), before.end());
  before.resize(first);
  const Value last = body.back().op == Op::store ? body.back().operands[0] : Value();
  const auto start = std::ranges::find(before, last.type, &ir::Instruction::type);
  if (last.is_local() && start != before.end() && start->name != last.name) {
    for (ir::Instruction& step : body)
      ir::for_each_use(step, [&](ir::Name& name) { name = name == start->name ? carried : name; });
    body.insert(body.begin(), {carried, Op::phi, last.type, {start->result(), entry, last, loop}});
  }
  before.push_back({.op = Op::br, .operands = {loop}});
  body.push_back({next.name, Op::add, kWord, {turn, word(1)}});
  body.push_back(
      {.name = done.name, .op = Op::icmp, .type = kBit, .operands = {next, word(2)}, .predicate = ir::Predicate::eq});
  body.push_back({.op = Op::br, .operands = {done, end, loop}});
  function.blocks.push_back({loop.name, std::move(body)});
  function.blocks.push_back({end.name, {ir::make_return()}});
}

/// Puts the loads before a branch that is always taken, and the last store after it. The steps then take and give
/// values in registers, as those of a function with arguments do.
void pass_in_registers(ir::Function& function) {
  const Value entry = label("%entry"), work = label("%work"), end = label("%end"), memory = function.parameters[0];
  std::vector<ir::Instruction> before, body, after;
  ir::Names early{memory.name};
  bool has_written = false;
  function.blocks[0].instructions.pop_back();
  for (ir::Instruction& step : function.blocks[0].instructions) {
    bool is_early = step.type.kind == Type::Kind::pointer || (step.op == Op::load && !has_written);
    ir::for_each_use(step, [&](ir::Name name) { is_early = is_early && early.contains(name); });
    has_written = has_written || step.type.is_void();
    if (is_early) early.insert(step.name);
    (is_early ? before : body).push_back(std::move(step));
  }
  if (!body.empty() && body.back().op == Op::store && early.contains(body.back().operands[1].name)) {
    const Value data = body.back().operands[0];
    after = {{ir::Name("%result"), Op::phi, data.type, {Value::zero(data.type), entry, data, work}}, body.back()};
    after[1].operands[0] = after[0].result();
    body.pop_back();
  }
  before.push_back({.name = ir::Name("%given"),
                    .op = Op::icmp,
                    .type = kBit,
                    .operands = {memory, Value::zero(memory.type)},
                    .predicate = ir::Predicate::ne});
  before.push_back({.op = Op::br, .operands = {before.back().result(), work, end}});
  body.push_back({.op = Op::br, .operands = {end}});
  after.push_back(ir::make_return());
  function.blocks = {{entry.name, std::move(before)}, {work.name, std::move(body)}, {end.name, std::move(after)}};
}

}  // namespace

void surround(ir::Function& function, const Dialect::Setting& setting) {
  for (ir::Instruction& step : function.blocks[0].instructions) {
    if (setting.is_streamed && (step.op == Op::load || step.op == Op::store))
      step.metadata.emplace_back("!nontemporal", "!{i32 1}");
  }
  if (setting.before_loop) {
    make_loop(function, (function.blocks[0].instructions.size() - 1) * *setting.before_loop / 100);
  } else if (setting.in_registers) {
    pass_in_registers(function);
  }
  if (setting.is_for_size) function.attributes = {ir::Attribute("minsize"), ir::Attribute("optsize")};
}

}  // namespace convfuzz::tile
