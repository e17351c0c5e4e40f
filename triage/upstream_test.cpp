#include "triage/upstream_test.hpp"

#include <fmt/ranges.h>

#include "kernel/lit.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// Checks that match just these lines, in this order.
std::string checks_for(std::string_view output) {
  constexpr size_t most = 200;
  std::string checks;
  size_t count = 0;
  bool follows = false;
  for (std::string_view line : lines(output)) {
    line = trim(line);
    // What names the file, the host or the version would keep the checks from ever matching again.
    const bool is_noise =
        line.empty() ||
        std::ranges::any_of(std::array{".file", ".ident", "; ModuleID", "source_filename", "target ", "attributes "},
                            [&](const char* start) { return line.starts_with(start); });
    const bool has_pattern = contains(line, "{{") || contains(line, "[[");
    if (!is_noise && ++count <= most)
      checks += fmt::format("; WRONG{}{}: {}\n", follows ? "-NEXT" : "", has_pattern ? "{LITERAL}" : "",
                            fmt::join(split(line), " "));
    follows = !is_noise;
  }
  return checks;
}

}  // namespace

std::string upstream_test(const Failure& failure, const Finding& finding, bool ends_after_opt) {
  const Kernel kernel{finding.evidence.kernel, finding.configuration};
  const Configuration& configuration = kernel.configuration;
  std::string command = command_line(configuration, "%s");
  if (ends_after_opt) command = "opt -S" + command.substr(3, command.find(" < %s") + 2);
  std::string text = fmt::format("; RUN: {} | FileCheck %s\n", command);
  std::string wrong;
  if (failure.signature.is_wrong()) {
    wrong = checks_for(
        failure.tools.compile(failure.toolchain, {kernel, ends_after_opt ? Emit::ir : Emit::assembly}, failure.brief())
            .output);
    if (!wrong.empty()) text += fmt::format("; RUN: {} | not FileCheck %s --check-prefix=WRONG\n", command);
  }
  text += fmt::format("\n; {}\n; Once that is fixed, {}run utils/{} on this file.\n\n", finding.title,
                      wrong.empty() ? "" : "delete what is marked WRONG, and ",
                      ends_after_opt ? "update_test_checks.py" : "update_llc_test_checks.py");
  const ir::Module module = ir::parse_module(kernel.ir.text());
  const auto first = std::ranges::find_if(module.functions, &ir::Function::is_defined);
  if (first != module.functions.end())
    text += fmt::format(fmt::runtime(ends_after_opt ? "; CHECK-LABEL: @{}(\n" : "; CHECK-LABEL: {}:\n"),
                        first->name.text().substr(1));
  return text + module.text() + (wrong.empty() ? "" : "\n" + wrong);
}

}  // namespace convfuzz
