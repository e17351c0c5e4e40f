#pragma once
#include "kernel/kernel.hpp"
#include "support/files.hpp"
#include "toolchains/verdict/execution.hpp"

// Where compiled code runs: on this machine's own CPU, or under qemu-user.
namespace convfuzz {

struct Launcher {
  Arch arch = Arch::x86;
  std::vector<std::string> words;  ///< To put before a program. None natively.
  int vscale = 1;                  ///< As that CPU itself reports it.
  std::optional<NotRun> failure;

  bool is_native() const { return words.empty() && !failure; }
};

/// Natively where that is safe, unless it must be `emulated`.
Launcher launcher(const Kernel& kernel, bool emulated = false);
/// What `run_on` gives with `first`, or else under qemu when this CPU lacks an instruction.
Execution with_emulator_as_fallback(const Kernel& kernel, const Launcher& first,
                                    const std::function<Execution(const Launcher&)>& run_on);
/// The configuration's `qemu_cpu`, with the SVE width that the kernel's attributes and flags ask for.
std::string emulated_cpu(const Kernel& kernel);
/// The qemu command for a CPU, without a path.
std::vector<std::string> emulator_command(Arch arch, const std::string& cpu);
/// All that decides the kernel's meaning besides its IR.
ir::Environment environment_of(const Kernel& kernel);
/// convfuzz's own runner for an architecture. It may be missing.
fs::path runner_program(Arch arch);
/// The C compiler that links for an architecture on this machine.
std::string linker_name(Arch arch);

}  // namespace convfuzz
