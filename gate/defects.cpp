#include "gate/defects.hpp"

#include <fmt/ranges.h>

#include <mutex>

#include "support/text.hpp"
#include "toolchains/binary/needs.hpp"
#include "toolchains/find/discover.hpp"
#include "toolchains/run/link.hpp"

namespace convfuzz {
namespace {

using Sides = std::array<const Toolchain*, 2>;

/// Those of the two that have a tool, the new one first. Failing both, the newest that is installed.
std::vector<const Toolchain*> having(const std::string& tool, Sides toolchains) {
  std::vector<const Toolchain*> found;
  for (const Toolchain* toolchain : {toolchains[1], toolchains[0]}) {
    if (fs::exists(toolchain->tool(tool))) found.push_back(toolchain);
  }
  if (!found.empty()) return found;
  static const std::vector<Toolchain> installed = discover_toolchains();
  for (const Toolchain& toolchain : installed) {
    if (fs::exists(toolchain.tool(tool))) found = {&toolchain};
  }
  return found;
}

/// No tool prints the features of a CPU. But the inliner knows them: it keeps a call of a function that has a feature
/// which the caller lacks. False where the toolchain cannot say.
bool denies_feature(const Toolchain& toolchain, const Configuration& target, const std::string& feature) {
  if (target.cpu == "native" || toolchain.lacks(target)) return false;
  const std::string module = fmt::format(R"(define i32 @callee() "target-cpu"="{0}" "target-features"="{1}{2}+{3}" {{
  ret i32 1
}}
define i32 @caller() "target-cpu"="{0}" "target-features"="{1}" {{
  %one = call i32 @callee()
  ret i32 %one
}}
)",
                                         target.cpu.empty() ? "x86-64" : target.cpu, fmt::join(target.features, ","),
                                         target.features.empty() ? "" : ",", feature);
  static std::mutex mutex;
  static std::map<std::string, bool> known;
  const std::string key = toolchain.llc.string() + module;
  const std::scoped_lock lock(mutex);
  if (!known.contains(key)) {
    const Kernel probe{ir::Code(module), {.triple = target.triple, .opt = {"-passes=inline"}}};
    known[key] = contains(optimize_stock(toolchain, {probe}, {}).output, "call i32 @callee");
  }
  return known[key];
}

std::string foreign_instruction(std::string_view instruction, std::string_view feature, const Kernel& kernel) {
  const std::string cpu = kernel.targets().front().cpu;
  return fmt::format("its code has {}, which needs {}, and its CPU ({}) lacks that", instruction, feature,
                     cpu.empty() ? "generic" : cpu);
}

/// The object file of the old side, for 0, or of the new. Each takes a compile when it is first asked for.
using Objects = std::function<std::string_view(size_t side)>;

std::string x86_defect(const Kernel& kernel, Sides toolchains, const Objects& object) {
  const std::vector<const Toolchain*> judges = having("opt", toolchains);
  for (const auto& [feature, instruction] : x86_features_used(object(1))) {
    bool is_lacking = !judges.empty();
    for (const Toolchain* toolchain : judges) {
      for (const Configuration& target : kernel.targets())
        is_lacking = is_lacking && denies_feature(*toolchain, target, feature);
    }
    if (is_lacking && is_elf_object(object(0)) && !x86_features_used(object(0)).contains(feature))
      return foreign_instruction(instruction, feature, kernel);
  }
  return {};
}

/// What the assembler asks for under each of the kernel's targets, with an instruction that needs it.
std::map<std::string, std::string> features_refused(const Toolchain& assembler, const Kernel& kernel,
                                                    std::string_view assembly) {
  constexpr std::string_view complaint = ": error: instruction requires: ";
  std::map<std::string, std::string> refused;
  std::map<std::string, size_t> refusals;  // By their place in the assembly.
  const std::vector<Configuration> targets = kernel.targets();
  for (const Configuration& target : targets) {
    if (target.cpu == "native" || assembler.lacks(target)) return {};
    const Exit exit = run({{assembler.tool("llvm-mc"), "-filetype=null", "-triple=" + target.triple,
                            "-mcpu=" + target.cpu, fmt::format("-mattr={}", fmt::join(target.features, ","))}},
                          assembly);
    const std::vector<std::string_view> log = lines(exit.log);
    for (size_t i = 0; i + 1 < log.size(); ++i) {
      const size_t at = log[i].find(complaint);
      if (at != std::string_view::npos && ++refusals[std::string(log[i].substr(0, at))] == targets.size())
        refused.emplace(log[i].substr(at + complaint.size()), split(log[i + 1]).at(0));
    }
  }
  return refused;
}

std::string aarch64_defect(const Kernel& kernel, Sides toolchains, std::array<std::string_view, 2> assembly) {
  const std::vector<const Toolchain*> assemblers = having("llvm-mc", toolchains);
  if (assemblers.empty()) return {};
  for (const auto& [feature, instruction] : features_refused(*assemblers[0], kernel, assembly[1])) {
    if (!features_refused(*assemblers[0], kernel, assembly[0]).contains(feature))
      return foreign_instruction(instruction, feature, kernel);
  }
  return {};
}

std::string link_defect(const Kernel& kernel, const Objects& object) {
  std::vector<std::string_view> added = undefined_symbols(object(1));
  std::erase_if(added, [&](std::string_view symbol) {
    const auto is_named = [&](const char* quote, const char* end) {
      return contains(kernel.ir.text(), fmt::format("@{0}{1}{0}{2}", quote, symbol, end));
    };
    return is_named("", "(") || is_named("", " =") || is_named("\"", "") || !is_elf_object(object(0)) ||
           has(undefined_symbols(object(0)), symbol);
  });
  if (added.empty() || obstacle_to_running(object(1), kernel)) return {};
  const auto linker = find_program(linker_name(kernel.configuration.arch()));
  if (!linker) return {};
  const Scratch scratch;
  write_file(scratch / "kernel.o", object(1));
  const Exit linked =
      run({{*linker, "-static", scratch / "kernel.o", "-lm", "-o", scratch / "kernel"}, {{"LC_ALL", "C"}}});
  for (const std::string_view symbol : added) {
    if (contains(linked.log, fmt::format("undefined reference to `{}'", symbol)))
      return fmt::format("its code does not link: no library has {}", symbol);
  }
  return {};
}

}  // namespace

std::string find_defect(std::array<const Kernel*, 2> kernels, std::array<const Toolchain*, 2> toolchains,
                        std::array<std::string_view, 2> assembly, bool has_run, Limits limits) {
  if (!assembly[0].empty() && assembly[0] == assembly[1]) return {};
  const Kernel& kernel = *kernels[1];
  const bool is_x86 = kernel.configuration.arch() == Arch::x86;
  if (std::string defect = is_x86 ? "" : aarch64_defect(kernel, toolchains, assembly); !defect.empty()) return defect;
  if (!is_x86 && !has_run) return {};
  std::array<std::optional<std::string>, 2> objects;
  const Objects object = [&](size_t side) -> std::string_view {
    std::optional<std::string>& made = objects.at(side);
    if (!made) made = compile_stock(*toolchains.at(side), {*kernels.at(side), Emit::object}, limits).output;
    return *made;
  };
  if (!is_elf_object(object(1))) return {};
  const std::string defect = is_x86 ? x86_defect(kernel, toolchains, object) : "";
  return defect.empty() && has_run ? link_defect(kernel, object) : defect;
}

}  // namespace convfuzz
