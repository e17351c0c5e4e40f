// simplify_control_flow, of ir/edit/edit.hpp.
#include "ir/edit/edit.hpp"

namespace convfuzz::ir {
namespace {

using BlockIndex = std::unordered_map<Name, size_t>;
/// For each label, how many edges reach it from each other label.
using Edges = std::unordered_map<Name, std::unordered_map<Name, int>>;

BlockIndex index_blocks(const Function& function) {
  BlockIndex index;
  for (size_t at = 0; at < function.blocks.size(); ++at) index[function.blocks[at].label] = at;
  return index;
}

/// The edges that can be reached from the entry.
Edges reachable_edges(const Function& function) {
  const BlockIndex index = index_blocks(function);
  Edges edges{{function.blocks[0].label, {}}};
  for (std::vector<size_t> pending{0}; !pending.empty();) {
    const Block& block = function.blocks[pending.back()];
    pending.pop_back();
    if (block.instructions.empty()) continue;
    for (const Value& target : block.instructions.back().operands) {
      if (!target.is_label() || !index.contains(target.name)) continue;
      if (!edges.contains(target.name)) pending.push_back(index.at(target.name));
      ++edges[target.name][block.label];
    }
  }
  return edges;
}

/// Keeps one entry for each edge that is left. Gives the phi's value, when it has only one.
std::optional<Value> prune_phi(Instruction& phi, std::unordered_map<Name, int> edges) {
  std::vector<Value> kept;
  std::optional<Value> only;
  bool varies = false;
  for (size_t at = 0; at + 1 < phi.operands.size(); at += 2) {
    if (edges[phi.operands[at + 1].name]-- <= 0) continue;
    kept.insert(kept.end(), {phi.operands[at], phi.operands[at + 1]});
    if (phi.operands[at].name == phi.name) continue;
    varies = varies || (only && *only != phi.operands[at]);
    only = phi.operands[at];
  }
  phi.operands = std::move(kept);
  return varies ? std::nullopt : only;
}

}  // namespace

void simplify_control_flow(Function& function) {
  if (!function.is_defined()) return;
  Edges edges = reachable_edges(function);
  std::erase_if(function.blocks, [&](const Block& block) { return !edges.contains(block.label); });

  Replacements replacements;
  for (Block& block : function.blocks) {
    for (Instruction& phi : block.instructions) {
      if (!phi.is(Op::phi)) break;
      if (const auto value = prune_phi(phi, edges[block.label])) replacements[phi.name] = *value;
    }
    std::erase_if(block.instructions, [&](const Instruction& phi) { return replacements.contains(phi.name); });
  }

  const BlockIndex index = index_blocks(function);
  for (Block& block : function.blocks) {
    auto& body = block.instructions;
    while (!body.empty() && body.back().is(Op::br) && body.back().operands.size() == 1) {
      const auto target = index.find(body.back().operands[0].name);
      if (target == index.end() || target->second == 0 || edges[target->first].size() != 1) break;
      Block& next = function.blocks[target->second];
      if (&next == &block || next.instructions.empty()) break;
      body.pop_back();
      std::ranges::move(next.instructions, std::back_inserter(body));
      next.instructions.clear();
      replacements[next.label] = Value::label(block.label);
    }
  }
  std::erase_if(function.blocks, [&](const Block& block) { return replacements.contains(block.label); });
  replace_uses(function, replacements);
}

}  // namespace convfuzz::ir
