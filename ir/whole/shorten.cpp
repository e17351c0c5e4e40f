#include "ir/whole/shorten.hpp"

#include "ir/edit/edit.hpp"
#include "ir/model/arithmetic.hpp"
#include "ir/whole/flow.hpp"

namespace convfuzz::ir {
namespace {

std::optional<int64_t> constant_in(const Value& value) {
  if (value.kind != Value::Kind::number || !value.type.is_integer() || value.type.bits > 64) return std::nullopt;
  return to_signed(value.bits, value.type.bits);
}

/// `test` compares a counter, before or after its step, with a constant.
void shorten(Function& function, Name test_name, int rounds) {
  std::unordered_map<Name, Instruction*> definitions;
  for_each_instruction(function, [&](Instruction& instruction) { definitions[instruction.name] = &instruction; });
  Instruction* test = definitions[test_name];
  if (test == nullptr || !test->is(Op::icmp) || !test->operands[0].is_local()) return;
  const auto end = constant_in(test->operands[1]);
  Name counter = test->operands[0].name;
  if (definitions[counter] != nullptr && definitions[counter]->is(Op::add))
    counter = definitions[counter]->operands[0].name;
  Instruction* phi =
      definitions[counter] != nullptr && definitions[counter]->is(Op::phi) ? definitions[counter] : nullptr;
  int64_t step = 1;
  Value* start = nullptr;
  for (Value& incoming : phi != nullptr ? std::span(phi->operands) : std::span<Value>()) {
    const Instruction* next = incoming.is_local() ? definitions[incoming.name] : nullptr;
    if (next != nullptr && next->is(Op::add)) step = constant_in(next->operands[1]).value_or(1);
    if (constant_in(incoming)) start = &incoming;
  }
  if (!end || step == 0 || step == INT64_MIN) return;
  const __int128 first = start != nullptr ? constant_in(*start).value_or(0) : 0;
  const __int128 spared = ((*end - first) / step - rounds) * step;
  if (spared / step <= 0) return;
  Value& moved = *end == 0 && start != nullptr ? *start : test->operands[1];
  moved.bits = truncate(static_cast<Bits>(&moved == start ? first + spared : *end - spared), moved.type.bits);
}

}  // namespace

Module with_shorter_loops(Module module, int inner_rounds, int outer_rounds) {
  const Flow flow(module);
  std::set<size_t> outer;
  for (const Flow::BlockFacts& block : flow.blocks) {
    if (!block.loops.empty()) outer.insert(block.loops.begin() + 1, block.loops.end());
  }
  for (const Flow::BlockFacts& block : flow.blocks) {
    if (block.loops.empty() || !block.block->instructions.back().is(Op::br)) continue;
    shorten(module.functions[block.function - module.functions.data()],
            block.block->instructions.back().operands[0].name,
            outer.contains(block.loops[0]) ? outer_rounds : inner_rounds);
  }
  // Or else all the memory of the longer loops would still have to be there.
  for (Function& function : module.functions) {
    for (Value& parameter : function.parameters) drop_attributes(parameter.attributes, {Attr::dereferenceable});
  }
  for_each_instruction(module, [](Instruction& instruction) {
    std::erase_if(instruction.metadata,
                  [](const Attachment& attachment) { return attachment.kind == Annotation::dereferenceable; });
  });
  return module;
}

}  // namespace convfuzz::ir
