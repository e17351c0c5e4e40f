#include "triage/report.hpp"

#include <fmt/ranges.h>

#include "kernel/lit.hpp"
#include "support/markup.hpp"
#include "support/text.hpp"
#include "toolchains/run/launcher.hpp"
#include "triage/blame/step.hpp"
#include "triage/blame/suspect.hpp"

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

std::string list_of(std::initializer_list<std::pair<const char*, std::string>> facts) {
  std::string text;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) text += fmt::format("- {}: {}\n", name, markdown_text(value));
  }
  return text;
}

std::string opening(const Finding& finding) {
  const std::string tool = finding.configuration.opt.empty() ? "`llc`" : "`opt` and `llc`";
  const std::string rate = finding.rate < 1 ? fmt::format(", in {:.0f}% of runs", finding.rate * 100) : "";
  switch (finding.verdict) {
    case Verdict::wrong:
      return fmt::format("The code that {} made of the IR below gives a wrong result{}.{}", tool, rate,
                         finding.proven ? " The call has no undefined behaviour." : "");
    case Verdict::crash: return fmt::format("The IR below crashes the compiler{}.", rate);
    case Verdict::fatal: return fmt::format("The IR below is valid, and ends the compiler with an error{}.", rate);
    case Verdict::hang:
      return fmt::format("The IR below is still being compiled after {:g} s of CPU time{}.", finding.timeout, rate);
    case Verdict::slow:
      return fmt::format("The IR below takes more than {:.1f} s to compile{}.", finding.timeout, rate);
    default: return fmt::format("The IR below takes more than {} MiB to compile{}.", finding.memory >> 20, rate);
  }
}

std::string list_of_facts(const Finding& finding) {
  constexpr size_t most_cpus = 8;
  std::vector<std::string> names;
  std::ranges::copy_if(finding.suspects, std::back_inserter(names), std::not_fn(is_address));
  return list_of({{"Version", finding.evidence.build},
                  {"First bad version of those tried", finding.regressed_in()},
                  {"First fixed version of those tried", finding.first_fixed()},
                  {"Pass", finding.pass},
                  {"Likely in", fmt::format("{}", fmt::join(names, ", "))},
                  {"DAG combine", finding.dag_combine ? fmt::format("it fails with {}, and not with one fewer",
                                                                    first_dag_combines(*finding.dag_combine + 1))
                                                      : ""},
                  {"CPUs that it hits with no other flag", finding.cpus ? list_some(*finding.cpus, most_cpus) : ""},
                  {"Workaround", finding.workaround},
                  {"May be the same as", finding.known ? finding.known->url : ""}});
}

/// What a maintainer does not need, and its reporter may.
std::string appendix(const Finding& finding) {
  const std::string notes = list_of(
      {{"Shipped with convfuzz as", finding.known ? finding.known->file : ""},
       {"Suspects", finding.suspects_note},
       {"The same IR gives the right result with", finding.witness},
       {"Not proven", finding.doubt},
       {"Met in",
        finding.cut_out ? "a part that was cut out of its function, on inputs that the whole may never give it" : ""}});
  return notes.empty()
             ? ""
             : fmt::format("\n<details><summary>Found and reduced by convfuzz</summary>\n\n{}\n</details>\n", notes);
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
  // A finding of an earlier release, or a joined one, has only the portable text.
  const std::string& own = finding.needs_running() ? evidence.program : evidence.kernel;
  const std::string whole = fmt::format("{}\n{}", markdown_block(own.empty() ? as_lit_test(reproducer) : own, "llvm"),
                                        markdown_block(how_to_repeat(finding), "sh"));
  const std::string assembly = part("Wrong assembly", evidence.bad, "asm") +
                               part("Right assembly, from " + evidence.good_from, evidence.good, "asm");
  if (evidence.lanes.empty()) return "\n## Reproducer\n\n" + whole + part("Error", evidence.error) + assembly;
  return part("Kernel", evidence.kernel.empty() ? as_lit_test(kernel_alone(reproducer)) : evidence.kernel, "llvm") +
         part("Inputs and results", evidence.lanes) + assembly +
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
  std::string text = fmt::format("# {}\n\n{}\n\n{}{}", markdown_text(finding.title), opening(finding),
                                 list_of_facts(finding), reproducer_section(finding, reproducer));
  text += "\n## Versions\n\n| LLVM | Verdict | Symptom |\n|---|---|---|\n";
  for (const auto& [label, verdict] : finding.versions) {
    const std::string symptom = finding.symptoms.contains(label) ? finding.symptoms.at(label) : "";
    text += fmt::format("| {} | {} | {} |\n", markdown_text(label), name(verdict), markdown_text(symptom));
  }
  return text + stack_section(finding) + appendix(finding);
}

}  // namespace convfuzz
