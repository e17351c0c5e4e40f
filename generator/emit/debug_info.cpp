#include "generator/emit/debug_info.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace convfuzz::gen {
namespace {

constexpr std::string_view kFrame = R"(declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "conv2d", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "conv2d", file: !2, type: !DISubroutineType(types: !{null}), isDefinition: true, unit: !1)
!5 = !DIBasicType(name: "value", size: 64, encoding: DW_ATE_signed)
)";
constexpr int kNodesOfFrame = 5;

/// The type and name that a `phi` or a `load` defines, and nothing for another instruction.
std::string variable_of(std::string_view line) {
  for (const auto& [opcode, end] :
       {std::pair<std::string_view, const char*>{" = phi ", " ["}, {" = load volatile ", ","}, {" = load ", ","}}) {
    const size_t at = line.find(opcode);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = line.substr(at + opcode.size());
    return fmt::format("{} {}", rest.substr(0, rest.find(end)), trim(line.substr(0, at)));
  }
  return {};
}

}  // namespace

void describe_for_debugger(Builder::Body& body) {
  int last = kNodesOfFrame;
  body.declarations += kFrame;
  const auto node = [&](const std::string& content) {
    body.declarations += fmt::format("!{} = {}\n", ++last, content);
    return last;
  };
  std::string text;
  std::string waiting;  // Nothing may come between a block's phis.
  int location = 0;
  int count = 0;
  for (const std::string_view line : lines(body.text)) {
    if (!line.starts_with("  ")) {
      text.append(line).append("\n");
      continue;
    }
    if (count++ % 4 == 0) location = node(fmt::format("!DILocation(line: {}, scope: !4)", 1 + count / 4));
    if (!contains(line, " = phi ")) text += std::exchange(waiting, "");
    text += fmt::format("{}, !dbg !{}\n", line, location);
    const std::string value = variable_of(line);
    if (value.empty()) continue;
    const int variable = node(fmt::format(R"(!DILocalVariable(name: "v{}", scope: !4, type: !5))", count));
    waiting +=
        fmt::format("  call void @llvm.dbg.value(metadata {}, metadata !{}, metadata !DIExpression()), !dbg !{}\n",
                    value, variable, location);
    ++body.instructions;
  }
  body.text = std::move(text);
}

}  // namespace convfuzz::gen
