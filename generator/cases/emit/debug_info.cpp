#include "generator/cases/emit/debug_info.hpp"

#include <fmt/format.h>

#include <utility>

#include "ir/edit/edit.hpp"

namespace convfuzz::gen {
namespace {

constexpr std::string_view kFrame = R"(!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "conv2d", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "conv2d", file: !2, type: !DISubroutineType(types: !{null}), isDefinition: true, unit: !1)
!5 = !DIBasicType(name: "value", size: 64, encoding: DW_ATE_signed)
)";
constexpr int kNodesOfFrame = 5;

ir::Value as_operand(std::string node) {
  return ir::Value::of_text(ir::Type::metadata(), ir::Value::Kind::verbatim, std::move(node));
}

}  // namespace

void describe_for_debugger(ir::Module& module) {
  static const std::vector<ir::Entity> frame = ir::parse_module(kFrame).entities;
  module.entities.insert(module.entities.end(), frame.begin(), frame.end());
  int last = kNodesOfFrame;
  const auto node = [&](const std::string& content) {
    std::string name = fmt::format("!{}", ++last);
    module.entities.push_back({ir::Entity::Kind::node, ir::Name(name), name + " = " + content});
    return name;
  };
  const auto describe = [](ir::Value value, std::string variable) {
    value.as_metadata = true;
    return ir::make_intrinsic(ir::Op::debug_value, ir::Type::none(),
                              {value, as_operand(std::move(variable)), as_operand("!DIExpression()")});
  };
  ir::Function& kernel = module.functions.front();
  kernel.metadata.emplace_back("!dbg", "!4");
  std::string location;
  int count = 0;
  for (ir::Block& block : kernel.blocks) {
    std::vector<ir::Instruction> described, waiting;  // Nothing may come between a block's phis.
    for (ir::Instruction& instruction : block.instructions) {
      if (count++ % 4 == 0) location = node(fmt::format("!DILocation(line: {}, scope: !4)", 1 + count / 4));
      if (instruction.op != ir::Op::phi) std::ranges::move(std::exchange(waiting, {}), std::back_inserter(described));
      if (instruction.op == ir::Op::phi || instruction.op == ir::Op::load) {
        waiting.push_back(describe(instruction.result(),
                                   node(fmt::format(R"(!DILocalVariable(name: "v{}", scope: !4, type: !5))", count))));
        waiting.back().metadata.emplace_back("!dbg", location);
      }
      described.emplace_back(std::move(instruction)).metadata.emplace_back("!dbg", location);
    }
    block.instructions = std::move(described);
  }
  module.functions.push_back(ir::declaration_for(describe({}, "")));
}

}  // namespace convfuzz::gen
