#pragma once
#include "toolchains/process/watchdog.hpp"
#include "toolchains/run/launcher.hpp"

namespace convfuzz {

/// Links an object that has a `main` with the stock C compiler, and runs it in a fresh process. What this CPU lacks an
/// instruction for is tried under qemu.
Execution execute_stock(std::string_view object, const Kernel& program, Limits limits);

/// Links an object with one of convfuzz's own, which is named by its `role`. Gives why it cannot be run, if so.
std::optional<NotRun> link_program(std::string_view object, const Kernel& kernel, std::string_view role,
                                   const fs::path& program);
/// The words that run a program with no access to files, the network or other processes.
std::vector<std::string> confined(const Launcher& where, const fs::path& program);
/// Why an object can be run in no way, if so.
std::optional<NotRun> obstacle_to_running(std::string_view object, const Kernel& kernel);
/// What the end of a process that ran compiled code means. Throws MachineError.
Execution read_end(int status, Overrun overrun);

}  // namespace convfuzz
