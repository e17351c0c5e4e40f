#include "corpus/inputs.hpp"

#include "corpus/store/store.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "kernel/widths.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/calls/suite.hpp"
#include "toolchains/compile/read_ir.hpp"
#include "toolchains/examine/calls.hpp"
#include "toolchains/find/discover.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;

// qemu takes about a fifth of a second for this many multiply-adds.
constexpr double kMostEmulatedWork = 20e6;

void override_configuration(Configuration& configuration, const InputOptions& options, bool functions_name_cpu,
                            const ir::OwnTarget& intended = {}) {
  const std::vector<Target>& targets = options.targets;
  if (targets.size() == 1 && targets.front().fixed) {
    const Configuration& wanted = *targets.front().fixed;
    configuration = {wanted.triple,     wanted.cpu,          wanted.features,       wanted.level,
                     configuration.opt, configuration.flags, configuration.qemu_cpu};
    configuration.apply(wanted.flags);
  }
  configuration.apply(options.llc_flags);
  if (configuration.triple.empty()) {
    const bool any_will_do = targets.empty() || std::ranges::count(targets, host_arch(), &Target::arch) > 0;
    configuration.triple = default_triple(any_will_do ? host_arch() : targets.front().arch);
  }
  if (configuration.cpu.empty() && !functions_name_cpu) {
    configuration.cpu = intended.cpu == "generic" ? "" : intended.cpu;
    configuration.features.insert(configuration.features.begin(), intended.features.begin(), intended.features.end());
  }
  const auto target = std::ranges::find(targets, configuration.arch(), &Target::arch);
  if (target != targets.end() && !target->feature.empty() && configuration.cpu.empty() && !functions_name_cpu)
    configuration.apply({"-mcpu=" + typical_cpu(*target)});
  if (*architecture(configuration.arch()).scalable == 0 && configuration.vscale(0) != 0) configuration.qemu_cpu.clear();
}

/// One for each of the chosen targets that a file leaves open, or else the one that it has.
std::vector<Configuration> configurations_for(const Configuration& own, const ir::Facts& facts,
                                              const InputOptions& options) {
  const bool names_cpu =
      !facts.targets.empty() && std::ranges::none_of(facts.targets, &std::string::empty, &ir::OwnTarget::cpu);
  const auto under = [&](const std::vector<Target>& targets) {
    InputOptions narrowed = options;
    narrowed.targets = targets;
    Configuration configuration = own;
    override_configuration(configuration, narrowed, names_cpu, facts.intended);
    return configuration;
  };
  const Configuration bare = under({});
  const bool is_open = bare.cpu.empty() && bare.features.empty() && !facts.names_a_target() &&
                       !facts.has_target_intrinsics && !facts.scalable;
  std::vector<Configuration> all{under(options.targets)};
  if (!is_open) return all;
  for (const Target& target : options.targets) {
    if (const Configuration one = under({target}); one.arch() == target.arch && !has(all, one)) all.push_back(one);
  }
  return all;
}

/// A main that convfuzz wrote is all that is asked of a reproducer, unless too little is known to run under it.
bool needs_calls(const Kernel& kernel) {
  const ir::Facts& facts = kernel.ir.facts();
  return !kernel.harness ||
         (facts.kernel_instructions > 0 && (!facts.has_own_harness || share_run_by_main(kernel) < Reach::kLeastToPass));
}

/// Says what was asked for, and has no effect on this kernel.
void note_ignored(const Input& input, const InputOptions& options, std::span<const Toolchain> toolchains,
                  Remarks& remarks) {
  const Configuration& configuration = input.kernel.configuration;
  const auto note = [&](const std::string& text) {
    remarks.notes.push_back(fmt::format("{}: {}", input.label(), text));
  };
  const std::string cpu = input.kernel.targets().front().cpu;
  if (!configuration.cpu.empty() && cpu != configuration.cpu)
    note(fmt::format("its functions name the CPU {}, which llc keeps in place of {}", cpu, configuration.cpu));
  if (!options.targets.empty() && std::ranges::count(options.targets, configuration.arch(), &Target::arch) == 0)
    note(fmt::format("it is for {}, and --target does not change that", name(configuration.arch())));
  for (const std::string& flag : configuration.flags) {
    if (!input.kernel.source && !toolchains.empty() && is_retired(flag, toolchains.back().major))
      note(fmt::format("LLVM {} has no {}, and compiles without it", toolchains.back().label, flag));
  }
  for (const std::string& feature : configuration.features) {
    const auto lacks_it = [&](const Toolchain& toolchain) {
      return toolchain.lacks({.triple = configuration.triple, .features = {"+" + feature.substr(1)}}).has_value();
    };
    if (feature.starts_with('-') && std::ranges::all_of(toolchains, lacks_it))
      note(fmt::format("no chosen LLVM knows the feature {}", feature));
  }
}

Input load_case(const fs::path& file, const InputOptions& options) {
  Case subject = read_case(file);
  try {
    override_configuration(subject.configuration, options, false);
    if (const auto reason = refusal(subject)) throw InputError(*reason);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
  Input input{file, 0, kernel_of(subject, false)};
  const bool too_large = !launcher(input.kernel).is_native() && multiply_adds(subject.workload) > kMostEmulatedWork;
  if (!too_large) input.kernel.harness = make_harness(subject);
  if (!input.kernel.harness) input.not_run = too_large ? NotRun{Reason::too_large} : why_no_harness(subject);
  if (input.not_run.reason != Reason::too_large) return input;
  if (const auto strip = strip_of(subject, kMostEmulatedWork)) {
    Kernel kernel = kernel_of(strip->subject, true);
    if (!kernel.harness) input.not_run = why_no_harness(strip->subject);
    if (kernel.harness)
      input.strip = std::make_shared<Input>(Input{.file = file, .kernel = std::move(kernel), .extent = strip->extent});
  }
  return input;
}

/// Without being run, the reproducer of a wrong result would pass everywhere.
bool is_stored_wrong_result(const fs::path& file) {
  if (file.filename() != "repro.ll" || !fs::exists(file.parent_path() / "finding.json")) return false;
  try {
    return read_finding(file.parent_path()).needs_running();
  } catch (const InputError&) {
    return true;
  }
}

std::vector<Input> load_ir(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains,
                           Remarks& remarks) {
  const ir::Code code = read_ir(file, toolchains);
  const ir::Facts& facts = code.facts();
  if (facts.is_empty)
    throw InputError(file.string() + ": it defines no function or variable, so there is nothing to compile");
  const bool runs = facts.has_main && (options.run_main || is_stored_wrong_result(file));
  if (runs && !facts.main_gives_status)
    throw InputError(file.string() + ": its main must return an i32, and 0 when the result is right");
  RunLines lines = read_run_lines(code, file);
  for (const std::string& skipped : lines.skipped) remarks.notes.push_back(skipped + "; that line is not checked");
  const std::vector<ir::Code> parts = options.make_calls ? split_by_width(code) : std::vector{code};
  if (parts.size() > 1)
    remarks.notes.push_back(fmt::format("{}: its functions are for {} SVE widths, and each width has a result",
                                        file.string(), parts.size()));
  std::vector<Input> inputs;
  const auto add = [&](size_t line, const Configuration& configuration) {
    if (std::ranges::any_of(inputs, [&](const Input& other) { return other.kernel.configuration == configuration; }))
      return;
    for (const ir::Code& part : parts) {
      inputs.push_back({file, line, {part, configuration}, {facts.has_main ? Reason::not_asked : Reason::no_main}});
      Kernel& kernel = inputs.back().kernel;
      if (runs) kernel.harness = call_of_main();
      if (options.make_calls && needs_calls(kernel))
        kernel.calls = make_suite(kernel, file, toolchains, options.limits);
    }
  };
  for (auto& [line, own] : lines.runs) {
    if (line == 0 && !options.opt.empty()) own.opt = {options.opt};
    if (line != 0 && !options.opt.empty() && inputs.empty())
      remarks.notes.push_back(file.string() + ": it has a RUN line, which --opt does not change");
    std::vector<Configuration> configurations;
    try {
      configurations = configurations_for(own, facts, options);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
    for (const Configuration& configuration : configurations) add(line, configuration);
  }
  if (inputs.size() == parts.size()) {
    for (Input& input : inputs) input.line = 0;
  }
  return inputs;
}

std::vector<Input> load_file(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains,
                             Remarks& remarks) {
  return extension(file) == ".json" ? std::vector{load_case(file, options)}
                                    : load_ir(file, options, toolchains, remarks);
}

/// Each input also gets the calls of the one that it takes the place of.
void succeed(std::vector<Input>& inputs, std::vector<Input> older) {
  if (inputs.size() != older.size())
    throw InputError(fmt::format("{}: it has {} different RUN lines, and {} has {}", inputs[0].file.string(),
                                 inputs.size(), older[0].file.string(), older.size()));
  for (size_t at = 0; at < inputs.size(); ++at) {
    Kernel& kernel = inputs[at].kernel;
    if (kernel.calls && older[at].kernel.calls) {
      CallSuite both = *kernel.calls;
      both.inherited = older[at].kernel.calls->whole;
      kernel.calls = std::make_shared<const CallSuite>(std::move(both));
    }
    inputs[at].predecessor = std::make_shared<const Input>(std::move(older[at]));
  }
}

}  // namespace

Remarks& Remarks::operator+=(const Remarks& more) {
  errors.insert(errors.end(), more.errors.begin(), more.errors.end());
  notes.insert(notes.end(), more.notes.begin(), more.notes.end());
  return *this;
}

NotRun why_no_harness(const Case& subject) {
  return {!fits_harness(subject)       ? Reason::too_large
          : needs_soft_floats(subject) ? Reason::no_float_registers
                                       : Reason::no_exact_inputs};
}

std::string Input::label() const { return line == 0 ? file.string() : fmt::format("{}:{}", file.string(), line); }

std::vector<Input> load_inputs(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains,
                               Remarks& remarks) {
  if (const auto [first, last] = options.moved.equal_range(file); first != last) {
    std::vector<Input> moved;
    for (auto entry = first; entry != last; ++entry) {
      moved.push_back({file, 0, entry->second, {Reason::no_main}});
      moved.back().kernel.configuration.apply(options.llc_flags);
    }
    return moved;
  }
  const auto older = options.predecessors.find(file);
  const bool is_paired = older != options.predecessors.end() && !older->second.empty();
  std::vector<Input> inputs = load_file(file, options, is_paired ? toolchains.last(1) : toolchains, remarks);
  if (is_paired) succeed(inputs, load_file(older->second, options, toolchains.first(1), remarks));
  for (const Input& input : inputs) note_ignored(input, options, toolchains, remarks);
  return inputs;
}

void require_acceptable(const Input& input, std::span<const Outcome> outcomes, std::span<const Toolchain> toolchains) {
  const auto is_refusal = [&](const Outcome& outcome) {
    return outcome.obstacle == Obstacle::flag || (outcome.rejected() && !input.kernel.source);
  };
  if (!std::ranges::all_of(outcomes, is_refusal)) return;
  static const std::vector<Toolchain> installed = discover_toolchains();
  Outcome refusal = outcomes.back();
  if (!installed.empty() && installed.back().major > toolchains.back().major) {
    Configuration quick =
        refusal.rejected() ? Configuration{.triple = input.kernel.configuration.triple} : input.kernel.configuration;
    quick.level = 0;
    refusal = compile_stock(installed.back(), {input.kernel.with(quick)}, {.seconds = 2});
    if (!is_refusal(refusal)) return;
  }
  const std::string& complaint = refusal.symptom.message;
  // The parser's own begins with a line and a column.
  const bool has_line = refusal.rejected() && std::isdigit(static_cast<unsigned char>(complaint[0])) != 0;
  throw InputError(has_line ? fmt::format("{}:{}", input.file.string(), complaint)
                            : fmt::format("{}: {}", input.label(), complaint));
}

void blame_input(const Input& input, const Outcome& unblamed) {
  const std::string& reason = unblamed.symptom.message;
  if (input.kernel.source) throw MachineError(fmt::format("{}: a bug in convfuzz: {}", input.label(), reason));
  throw InputError(fmt::format("{}: main fails, but LLVM is not to blame: {}", input.label(), reason));
}

}  // namespace convfuzz
