// Drops what decorates the code: metadata, attributes, flags, alignments, and the lines that name the target.
#include "minimizer/passes/pass.hpp"
#include "support/text.hpp"

namespace convfuzz::passes {
namespace {

enum Annotation : unsigned { kMetadata = 1, kFlag = 2, kAttribute = 4, kAlignment = 8, kTarget = 16, kEveryKind = 31 };

/// Is asked once about each annotation, always in the same order.
using Drops = std::function<bool(Annotation)>;

void drop_text(std::string& text, Annotation kind, const Drops& drops) {
  if (!text.empty() && drops(kind)) text.clear();
}

void drop_from_instruction(ir::Instruction& instruction, const Drops& drops) {
  drop_text(instruction.metadata, kMetadata, drops);
  if (instruction.verbatim || has(instruction.flags, "atomic")) return;
  drop_text(instruction.marker, kFlag, drops);
  const bool has_predicate =
      instruction.opcode == "icmp" || instruction.opcode == "fcmp" || instruction.opcode == "atomicrmw";
  const std::string predicate = has_predicate && !instruction.flags.empty() ? instruction.flags.back() : "";
  std::erase_if(instruction.flags, [&](const std::string& flag) { return flag != predicate && drops(kFlag); });
  for (ir::Operand& operand : instruction.operands) drop_text(operand.attributes, kAttribute, drops);
  if (instruction.is_call()) drop_text(instruction.suffix, kAttribute, drops);
  if (instruction.suffix.starts_with(", align")) drop_text(instruction.suffix, kAlignment, drops);
}

void drop_from_module(ir::Module& module, const Drops& drops) {
  for (ir::Function& function : module.functions) {
    // Written out, the attributes of a group can go one by one. `alignstack=8` and the like read only in a group.
    function.suffix = module.attributes(function);
    std::erase_if(function.suffix, [&](const std::string& word) {
      if (word.starts_with("personality")) return function.blocks.size() == 1 && drops(kAttribute);
      return drops(word.starts_with('!') ? kMetadata : kAttribute) || (word[0] != '"' && contains(word, "="));
    });
    std::erase_if(function.prefix, [&](const std::string&) { return drops(kAttribute); });
    for (ir::Operand& parameter : function.parameters) drop_text(parameter.attributes, kAttribute, drops);
    for (ir::Block& block : function.blocks) {
      std::erase_if(block.instructions,
                    [&](const ir::Instruction& record) { return record.is_debug_info() && drops(kMetadata); });
      for (ir::Instruction& instruction : block.instructions) drop_from_instruction(instruction, drops);
    }
  }
  std::erase_if(module.entities, [&](const ir::Entity& entity) {
    if (entity.text.starts_with("target ")) return drops(kTarget);
    const bool is_named_metadata = entity.name.starts_with('!') && !parse_integer(entity.name.substr(1));
    return (is_named_metadata || entity.text.starts_with("source_filename")) && drops(kMetadata);
  });
  for (ir::Entity& entity : module.entities) {
    const size_t attachment = entity.name.starts_with('@') ? entity.text.rfind(", !dbg !") : std::string::npos;
    if (attachment != std::string::npos && drops(kMetadata)) entity.text.resize(attachment);
  }
}

}  // namespace

Proposals strip_annotations(const ir::Module& module) {
  constexpr unsigned boldest_first[] = {kEveryKind, kMetadata | kFlag | kAttribute, kMetadata};
  Proposals proposals;
  for (const unsigned kinds : boldest_first) {
    proposals.push_back(edited(module, [kinds](ir::Module& copy) {
      drop_from_module(copy, [kinds](Annotation kind) { return (kind & kinds) != 0; });
    }));
  }
  return proposals;
}

Proposals drop_annotations(const ir::Module& module) {
  size_t count = 0;
  ir::Module counted = module;
  drop_from_module(counted, [&](Annotation) {
    ++count;
    return false;
  });
  Proposals proposals;
  for (const Chunk chunk : chunks(count)) {
    proposals.push_back(edited(module, [chunk](ir::Module& copy) {
      size_t index = 0;
      drop_from_module(copy, [&](Annotation) { return chunk.contains(index++); });
    }));
  }
  return proposals;
}

}  // namespace convfuzz::passes
