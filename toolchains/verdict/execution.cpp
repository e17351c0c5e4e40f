#include "toolchains/verdict/execution.hpp"

#include <algorithm>
#include <array>

namespace convfuzz {
namespace {

struct Wording {
  const char* name;
  const char* text;
};

constexpr Wording kReasons[] = {
    {"not_compiled", "it did not compile"},
    {"no_main", "convfuzz makes calls only with --run"},
    {"not_asked", "its main runs only with --run"},
    {"lacks_instruction", "neither this CPU nor qemu has an instruction that it uses"},
    {"other_system", "it is not for Linux"},
    {"float16_helpers", "it needs the compiler's helpers for half or bfloat"},
    {"no_float_registers", "without floating-point registers it cannot call the C library"},
    {"too_large", "the layer is past the limit of work"},
    {"no_exact_inputs", "no inputs keep its float results exact"},
    {"no_calls", "convfuzz found no call of it to check"},
    {"time_limit", "it was still running at --timeout"},
    {"memory_limit", "it needs more than --memory"},
    {"stack_limit", "it needs more stack than `ulimit -s` allows"},
    {"missing_symbol", "it needs more than the C library"},
    {"relocation", "it cannot be linked"},
    {"no_object", "llc wrote no object file"},
    {"other_width", "it is compiled for another SVE width than the CPU has"},
    {"no_linker", "there is no C compiler to link it"},
    {"no_emulator", "qemu-user is not installed"},
    {"emulator_failed", "qemu does not start"},
    {"no_runner", "convfuzz was built without a compiler for this architecture"},
};
static_assert(std::size(kReasons) == static_cast<size_t>(NotRun::Reason::no_runner) + 1);

}  // namespace

std::string NotRun::text() const {
  return kReasons[static_cast<size_t>(reason)].text + (detail.empty() ? "" : ": " + detail);
}

const char* name(NotRun::Reason reason) { return kReasons[static_cast<size_t>(reason)].name; }

std::optional<NotRun::Reason> parse_reason(std::string_view text) {
  const auto* found = std::ranges::find(kReasons, text, &Wording::name);
  return found == std::end(kReasons) ? std::nullopt : std::optional(static_cast<NotRun::Reason>(found - kReasons));
}

const char* Execution::fault() const {
  constexpr std::array faults{"",
                              "gives a wrong result",
                              "touches memory outside its buffers",
                              "traps",
                              "traps",
                              "has an instruction that its CPU lacks",
                              "never returns",
                              ""};
  return faults.at(static_cast<size_t>(result));
}

}  // namespace convfuzz
