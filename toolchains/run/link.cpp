#include "toolchains/run/link.hpp"

#include <sys/wait.h>

#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/binary/elf.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/binary/needs.hpp"
#include "toolchains/programs/protocol.hpp"
#include "toolchains/run/instruction_sets.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;
using Result = Execution::Result;

/// The calling convention of these differs between LLVM versions and run-time libraries, so a wrong result would prove
/// nothing.
bool is_float16_helper(std::string_view symbol) {
  const bool converts = std::ranges::any_of(std::array{"__extend", "__trunc", "__fix", "__float"},
                                            [&](const char* start) { return symbol.starts_with(start); });
  return (converts && (contains(symbol, "hf") || contains(symbol, "bf"))) || symbol == "__gnu_h2f_ieee" ||
         symbol == "__gnu_f2h_ieee";
}

NotRun link_failure(std::string_view log) {
  for (const std::string_view line : lines(log)) {
    if (const size_t at = line.find("undefined reference to "); at != std::string_view::npos)
      return {Reason::missing_symbol, std::string(line.substr(at))};
    if (contains(line, "relocation") || contains(line, "multiple definition"))
      return {Reason::relocation, std::string(trim(line))};
  }
  return {Reason::no_linker, std::string(trim(log).substr(0, 200))};
}

/// A signal that no fault raises may come from outside, as when the machine is short of memory. One that comes again
/// is the program's own doing.
Execution run_in_scratch(std::vector<std::string> words, Limits limits) {
  words.front() = fs::absolute(words.front());
  for (int tries = 0; tries < 3; ++tries) {
    const Scratch folder;
    const Exit exit = run({.words = words, .silenced = true, .folder = folder.path()}, {}, limits);
    try {
      return read_end(exit.status, exit.overrun);
    } catch (const MachineError&) {
      throw_if_stopped();
    }
  }
  return Result::trapped;
}

}  // namespace

Execution read_end(int status, Overrun overrun) {
  if (overrun == Overrun::time) return Result::endless;
  if (overrun == Overrun::memory) return NotRun{Reason::memory_limit};
  if (!WIFSIGNALED(status)) return status == 0 ? Result::right : Result::wrong_result;
  switch (WTERMSIG(status)) {
    case SIGILL: return NotRun{Reason::lacks_instruction};
    case protocol::kOutOfStack: return NotRun{Reason::stack_limit};
    case protocol::kUndefinedOnPurpose: return Result::undefined_instruction;
    case SIGSEGV:
    case SIGBUS: return Result::bad_access;
    case SIGFPE:
    case SIGTRAP:
    case SIGABRT: return Result::trapped;
    default: throw MachineError("a kernel was ended from outside");
  }
}

std::optional<NotRun> obstacle_to_running(std::string_view object, const Kernel& kernel) {
  if (!can_run_on_linux(kernel.configuration.triple)) return NotRun{Reason::other_system};
  if (!Elf::recognizes(object)) return NotRun{Reason::no_object};
  const std::vector<std::string_view> needed = undefined_symbols(object);
  if (std::ranges::any_of(needed, is_float16_helper)) return NotRun{Reason::float16_helpers};
  const auto lacks_registers = [](const Configuration& target) {
    return !has_feature(target, architecture(target.arch()).float_registers) || has(target.features, "+soft-float");
  };
  if (kernel.ir.facts().has_floats && (std::ranges::any_of(kernel.targets(), lacks_registers) ||
                                       contains(kernel.ir.text(), R"("use-soft-float"="true")")))
    return NotRun{Reason::no_float_registers};
  return std::nullopt;
}

std::optional<NotRun> link_program(std::string_view object, const Kernel& kernel, std::string_view role,
                                   const fs::path& program) {
  if (auto obstacle = obstacle_to_running(object, kernel)) return obstacle;
  const Launcher where = launcher(kernel);
  if (where.failure) return where.failure;
  const auto linker = find_program(linker_name(where.arch));
  const fs::path own = own_file(fmt::format("convfuzz-{}-{}.o", role, architecture(where.arch).gnu_name));
  if (!linker) return NotRun{Reason::no_linker, linker_name(where.arch) + " is not installed"};
  if (!fs::exists(own)) return NotRun{Reason::no_runner};
  const fs::path input = program.string() + ".o";
  write_file(input, object);
  const Exit linked = run({{*linker, "-static", own, input, "-lm", "-o", program}, {{"LC_ALL", "C"}}});
  return linked.succeeded() ? std::nullopt : std::optional(link_failure(linked.log));
}

std::vector<std::string> confined(const Launcher& where, const fs::path& program) {
  std::vector<std::string> words{own_file("convfuzz-confine")};
  words.insert(words.end(), where.words.begin(), where.words.end());
  words.push_back(program);
  return words;
}

Execution execute_stock(std::string_view object, const Kernel& program, Limits limits) {
  if (!obstacle_to_running(object, program) && has_foreign_instruction(object, program))
    return Result::foreign_instruction;
  const Scratch scratch;
  if (const auto obstacle = link_program(object, program, "faults", scratch / "kernel")) return *obstacle;
  const auto run_on = [&](const Launcher& where) {
    if (!where.is_native() && is_misread_by_qemu(object)) return Execution(NotRun{Reason::lacks_instruction});
    std::vector<std::string> words = where.words;
    words.push_back(fs::absolute(scratch / "kernel"));
    return run_in_scratch(program.ir.facts().has_entries ? confined(where, words.back()) : words, limits);
  };
  return with_emulator_as_fallback(program, launcher(program), run_on);
}

}  // namespace convfuzz
