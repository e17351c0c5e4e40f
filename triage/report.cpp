#include "triage/report.hpp"

#include <fmt/ranges.h>

#include "ir/edit/edit.hpp"
#include "kernel/lit.hpp"
#include "support/markup.hpp"
#include "support/text.hpp"
#include "toolchains/run/launcher.hpp"
#include "triage/blame/step.hpp"

namespace convfuzz {
namespace {

std::string stack_section(const Finding& finding) {
  if (finding.stack.empty()) return {};
  constexpr size_t most_frames = 24;
  std::vector<std::string> shown;
  for (const std::string& frame : finding.stack) {
    if (shown.size() < most_frames && (shown.empty() || shown.back() != frame)) shown.push_back(frame);
  }
  const bool sampled = finding.verdict != Verdict::crash && finding.verdict != Verdict::fatal;
  return fmt::format(
      "\n## Stack\n\n{}\n\n{}",
      sampled ? "The frames that three samples share, innermost first:" : "The named frames, innermost first:",
      markdown_block(fmt::format("{}", fmt::join(shown, "\n"))));
}

std::string list_of_facts(const Finding& finding) {
  std::string text;
  const auto fact = [&](const char* name, const std::string& value) {
    if (!value.empty()) text += fmt::format("- {}: {}\n", name, markdown_text(value));
  };
  fact("Verdict", name(finding.verdict));
  fact("Flaky", finding.rate < 1 ? fmt::format("fails in {:.0f}% of runs", finding.rate * 100) : "");
  fact("Build", finding.evidence.build);
  fact("First bad version of those tried", finding.regressed_in());
  fact("First fixed version of those tried", finding.first_fixed());
  if (finding.cpus)
    fact("CPUs that it hits with no other flag",
         finding.cpus->empty() ? "none" : fmt::format("{}", fmt::join(*finding.cpus, ", ")));
  fact("Pass", finding.pass);
  if (const auto combine = finding.dag_combine)
    fact("DAG combine", fmt::format("number {}: it fails with {}, and not with one fewer", *combine,
                                    first_dag_combines(*combine + 1)));
  fact("Suspects", finding.suspects.empty()
                       ? ""
                       : fmt::format("{} ({})", fmt::join(finding.suspects, ", "), finding.suspects_note));
  fact("No suspects", finding.suspects.empty() ? finding.suspects_note : "");
  if (finding.known) fact("Known to convfuzz as", std::string(trim(finding.known->file + " " + finding.known->url)));
  fact("Workaround", finding.workaround);
  fact("The same IR gives the right result with", finding.witness);
  fact("Not proven", finding.doubt);
  fact("Met in",
       finding.cut_out ? "a part that was cut out of its function, on inputs that the whole may never give it" : "");
  return text;
}

std::string how_to_repeat(const Finding& finding) {
  const Configuration& configuration = finding.configuration;
  std::string command = command_line(configuration, "repro.ll");
  if (!finding.needs_running()) return command;
  command += object_flag(configuration) + " -o repro.o\n";
  command += linker_name(finding.arch) + " -static repro.o -lm -o repro\n";
  if (finding.arch != host_arch() || !configuration.qemu_cpu.empty()) command += emulator_line(configuration) + " ";
  return command + "./repro  # exits 0 when the result is right";
}

std::string reproducer_section(const Finding& finding, const Kernel& reproducer) {
  const Evidence& evidence = finding.evidence;
  const auto part = [](const std::string& heading, const std::string& code, const char* language = "") {
    return code.empty() ? "" : fmt::format("\n## {}\n\n{}", markdown_text(heading), markdown_block(code, language));
  };
  const std::string whole = fmt::format("{}\n{}", markdown_block(how_to_repeat(finding), "sh"),
                                        markdown_block(as_lit_test(reproducer), "llvm"));
  if (evidence.lanes.empty())
    return "\n## Reproducer\n\n" + whole + part("Error", evidence.error) + part("Wrong assembly", evidence.bad, "asm") +
           part("Right assembly, from " + evidence.good_from, evidence.good, "asm");
  const ir::Module kernel = ir::without_harness(ir::parse_module(reproducer.ir.text()));
  return part("Kernel", as_lit_test({ir::Code(kernel), reproducer.configuration}), "llvm") +
         part("Inputs and results", evidence.lanes) + part("Wrong assembly", evidence.bad, "asm") +
         part("Right assembly, from " + evidence.good_from, evidence.good, "asm") +
         "\n## Reproducer\n\n<details><summary>The whole program, with a main that checks the result</summary>\n\n" +
         whole + "\n</details>\n";
}

}  // namespace

std::string emulator_line(const Configuration& configuration) {
  std::vector<std::string> words =
      emulator_command(configuration.arch(), configuration.qemu_cpu.empty() ? "max" : configuration.qemu_cpu);
  for (std::string& word : words) word = shell_quote(word);
  return fmt::format("{}", fmt::join(words, " "));
}

std::string object_flag(const Configuration& configuration) {
  return asks_for_object(configuration) ? "" : " -filetype=obj";
}

std::string report_of(const Finding& finding, const Kernel& reproducer) {
  std::string text = fmt::format("# {}\n\n{}{}", markdown_text(finding.title), list_of_facts(finding),
                                 reproducer_section(finding, reproducer));
  text += "\n## Versions\n\n| LLVM | Verdict | Symptom |\n|---|---|---|\n";
  for (const auto& [label, verdict] : finding.versions) {
    const std::string symptom = finding.symptoms.contains(label) ? finding.symptoms.at(label) : "";
    text += fmt::format("| {} | {} | {} |\n", markdown_text(label), name(verdict), markdown_text(symptom));
  }
  if (finding.verdict == Verdict::hang)
    text += fmt::format("\nA hang is a compile that has not ended after {:g} s of CPU time.\n", finding.timeout);
  return text + stack_section(finding);
}

}  // namespace convfuzz
