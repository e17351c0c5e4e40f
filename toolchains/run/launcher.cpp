#include "toolchains/run/launcher.hpp"

#include <fmt/format.h>

#include <bit>
#include <mutex>

#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/intrinsics/processor.hpp"
#include "toolchains/process/watchdog.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;

// In units of 128 bits: what qemu's `max` has, and the most that it gives without being asked.
constexpr int kQemusOwnWidth = 4;

bool runs_natively(const Kernel& kernel) {
  const Architecture& arch = architecture(kernel.configuration.arch());
  if (arch.id != host_arch() || !kernel.configuration.qemu_cpu.empty()) return false;
  // A missing instruction that traps is not held against LLVM.
  static const bool traps =
      arch.trapping_cpu != nullptr && host_supports({.triple = arch.triple, .cpu = arch.trapping_cpu});
  return traps || (std::ranges::all_of(kernel.targets(), host_supports) && !kernel.has_feature(arch.scalable));
}

/// Tries it on the runner, so that a program's failure is never qemu's.
Launcher emulator(Arch arch, const std::string& cpu) {
  Launcher made{arch, emulator_command(arch, cpu)};
  const auto program = find_program(made.words[0]);
  if (!program) return {.arch = arch, .failure = NotRun{Reason::no_emulator, made.words[0]}};
  if (!fs::exists(runner_program(arch))) return {.arch = arch, .failure = NotRun{Reason::no_runner}};
  made.words[0] = *program;
  Command probe{made.words};
  probe.words.insert(probe.words.end(), {runner_program(arch), protocol::kProbe});
  const Exit exit = run(probe);
  const auto width = exit.succeeded() ? parse_integer(trim(exit.output)) : std::nullopt;
  made.vscale = static_cast<int>(width.value_or(1));
  if (!width)
    made.failure = {Reason::emulator_failed,
                    fmt::format("-cpu {}: {}", cpu, trim(exit.log).substr(0, trim(exit.log).find('\n')))};
  return made;
}

}  // namespace

std::string emulated_cpu(const Kernel& kernel) {
  Configuration configuration = kernel.configuration;
  std::string& cpu = configuration.qemu_cpu;
  if (*architecture(configuration.arch()).scalable == 0) return cpu.empty() ? "max" : cpu;
  const VscaleRange range = kernel.vscale_range();
  const int wanted = static_cast<int>(std::bit_ceil(static_cast<unsigned>(range.low)));
  // A case that names no width was emitted for the narrowest.
  const bool is_open = cpu == "max" && (kernel.source || !range.contains(kQemusOwnWidth));
  if (cpu.empty() || is_open) configuration.set_vscale(wanted);
  if (configuration.vscale() > kQemusOwnWidth && !contains(cpu, "sve-default-vector-length"))
    cpu += fmt::format(",sve-default-vector-length={}", configuration.vscale() * 16);
  return cpu;
}

std::vector<std::string> emulator_command(Arch arch, const std::string& cpu) {
  return {fmt::format("qemu-{}", architecture(arch).gnu_name), "-cpu", cpu};
}

Launcher launcher(const Kernel& kernel, bool emulated) {
  const Arch arch = kernel.configuration.arch();
  if (!emulated && runs_natively(kernel)) return {arch};
  static std::mutex mutex;
  static std::map<std::pair<Arch, std::string>, Launcher> known;
  const std::pair key(arch, emulated_cpu(kernel));
  const std::scoped_lock lock(mutex);
  if (!known.contains(key)) known.emplace(key, emulator(arch, key.second));
  Launcher found = known[key];
  if (!found.failure && !kernel.vscale_range().contains(found.vscale) && *architecture(arch).scalable != 0)
    found.failure = {Reason::other_width, fmt::format("-cpu {} has {} bits", key.second, 128 * found.vscale)};
  return found;
}

Execution with_emulator_as_fallback(const Kernel& kernel, const Launcher& first,
                                    const std::function<Execution(const Launcher&)>& run_on) {
  Execution execution = run_on(first);
  if (!first.is_native() || !execution.lacked(Reason::lacks_instruction)) return execution;
  const Launcher second = launcher(kernel, true);
  return second.failure ? NotRun{Reason::lacks_instruction, second.failure->text()} : run_on(second);
}

ir::Environment environment_of(const Kernel& kernel) {
  ir::Environment environment = environment_of(kernel.configuration);
  const Launcher where = launcher(kernel);
  environment.vscale = where.vscale;
  environment.native = where.is_native();
  if (where.failure) return environment;
  // Where this CPU lacks a feature, the kernel may end up under qemu, whose estimates are others.
  std::vector<CpuWords> cpus{where.words};
  if (where.is_native() && kernel.ir.facts().has_target_intrinsics &&
      !std::ranges::all_of(kernel.targets(), host_supports)) {
    if (const Launcher fallback = launcher(kernel, true); !fallback.failure) cpus.push_back(fallback.words);
  }
  environment.processor = make_processor(kernel.configuration, std::move(cpus));
  return environment;
}

fs::path runner_program(Arch arch) { return own_file(fmt::format("convfuzz-runner-{}", architecture(arch).gnu_name)); }

std::string linker_name(Arch arch) {
  return arch == host_arch() ? "cc" : fmt::format("{}-linux-gnu-gcc", architecture(arch).gnu_name);
}

}  // namespace convfuzz
