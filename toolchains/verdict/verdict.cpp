#include "toolchains/verdict/verdict.hpp"

#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr std::array kVerdictNames{"ok", "crash", "fatal", "hang", "slow", "oom", "wrong", "unsupported"};

std::string first_line_with(std::string_view log, std::string_view part) {
  for (const std::string_view line : lines(log)) {
    if (contains(line, part)) return std::string(trim(line));
  }
  return {};
}

void blame_machine(const Exit& exit, int signal) {
  for (const int outside : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ, SIGPIPE}) {
    if (signal == outside) throw MachineError(fmt::format("a compiler was ended from outside: {}", strsignal(signal)));
  }
  // convfuzz sets no address-space limit, so a failed allocation means that the machine has run out.
  for (const char* complaint : {"LLVM ERROR: out of memory", "std::bad_alloc"}) {
    if (contains(exit.log, complaint)) throw AllocationFailed(first_line_with(exit.log, complaint));
  }
  for (const char* complaint : {"IO failure on output stream", "No space left on device", "error while loading shared",
                                "symbol lookup error"}) {
    if (contains(exit.log, complaint)) throw MachineError(first_line_with(exit.log, complaint));
  }
}

/// A shell that has waited for the compiler exits with 128 more than its signal, and mostly names that too.
int signal_of(const Exit& exit) {
  constexpr int signals = 32;
  if (WIFSIGNALED(exit.status)) return WTERMSIG(exit.status);
  if (const int code = WEXITSTATUS(exit.status); code > 128 && code < 128 + signals) return code - 128;
  if (!contains(exit.log, "Stack dump:")) return 0;
  for (const int signal : {SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) {
    if (contains(exit.log, sigdescr_np(signal))) return signal;
  }
  return SIGSEGV;
}

/// The place of a crash, where the innermost frame says something: the end of a stack or of a heap is anywhere.
std::string crash_site(const Symptom& symptom) {
  if (symptom.is_anywhere) return {};
  const auto ours = std::ranges::find_if(symptom.stack, [](const std::string& frame) { return contains(frame, "::"); });
  return ours == symptom.stack.end() ? "" : *ours;
}

}  // namespace

const char* name(Verdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }

std::optional<Verdict> parse_verdict(std::string_view text) {
  const auto* found = std::ranges::find(kVerdictNames, text);
  if (found == kVerdictNames.end()) return std::nullopt;
  return static_cast<Verdict>(found - kVerdictNames.begin());
}

void Outcome::decline(Obstacle why, std::string message) {
  verdict = Verdict::unsupported;
  obstacle = why;
  symptom = {std::move(message)};
}

void Outcome::record(const Execution& run) {
  execution = run;
  if (run.went_wrong()) verdict = Verdict::wrong;
  symptom = {run.ran() ? run.fault() : "not run: " + run.not_run.text()};
}

Signature Outcome::signature() const {
  using Kind = Signature::Kind;
  switch (verdict) {
    case Verdict::ok: return {Kind::ok};
    case Verdict::unsupported: return {Kind::unsupported};
    case Verdict::wrong: return {Kind::wrong};
    case Verdict::fatal: return {Kind::fatal, symptom.message};
    case Verdict::crash:
      return {Kind::crash, fmt::format("{}: {}: {}", symptom.message, symptom.pass, crash_site(symptom))};
    default: return {in_opt ? Kind::endless_in_opt : Kind::endless};
  }
}

std::string Outcome::summary() const {
  const std::string in_pass = symptom.pass.empty() ? (in_opt ? " in opt" : "") : " in " + symptom.pass;
  switch (verdict) {
    case Verdict::crash: {
      const std::string site = crash_site(symptom);
      return symptom.message + (site.empty() ? in_pass : " in " + site);
    }
    case Verdict::hang: return "never finishes" + in_pass;
    case Verdict::slow: return fmt::format("takes {:.1f} s", seconds);
    case Verdict::oom: return "runs out of memory" + in_pass;
    case Verdict::wrong:
      return symptom.message + (execution.is_cut_out ? " in a cut-out part" : "") +
             (doubt.empty() ? "" : " (unproven: " + doubt + ")");
    default: return symptom.message;
  }
}

std::string_view Signature::unselected() const {
  constexpr std::string_view start = "Cannot select: ";
  return kind == Kind::fatal && detail.starts_with(start) ? std::string_view(detail).substr(start.size()) : "";
}

Outcome judge(Exit exit) {
  Outcome outcome{.seconds = exit.seconds, .memory = exit.memory};
  // A script around the compiler may lose its status.
  const bool died = contains(exit.log, "Stack dump:") || contains(exit.log, "LLVM ERROR: ");
  if (exit.succeeded() && !died) {
    outcome.output = std::move(exit.output);
    outcome.log = std::move(exit.log);
    return outcome;
  }
  const int signal = exit.overrun == Overrun::none ? signal_of(exit) : 0;
  if (exit.overrun == Overrun::none) blame_machine(exit, signal);
  outcome.symptom = read_symptom(exit.log, signal);
  const bool broken_input = contains(exit.log, "input module is broken") || contains(exit.log, "cannot be verified") ||
                            (contains(exit.log, "Broken module found") && outcome.symptom.pass.empty());
  if (broken_input) {
    outcome.decline(Obstacle::syntax, "the verifier refuses it: " + std::string(trim(lines(exit.log).front())));
  } else if (outcome.symptom.llvm_error) {
    outcome.verdict = Verdict::fatal;
  } else if (exit.overrun != Overrun::none) {
    outcome.verdict = exit.overrun == Overrun::time ? Verdict::hang : Verdict::oom;
  } else if (signal != 0) {
    outcome.verdict = Verdict::crash;
  } else if (const std::string flag = first_line_with(exit.log, "Unknown command line argument"); !flag.empty()) {
    outcome.decline(Obstacle::flag, flag.substr(flag.find("Unknown"), flag.find("'.") + 1 - flag.find("Unknown")));
  } else if (const std::string error = first_line_with(exit.log, "error:"); !error.empty()) {
    const size_t place = error.find("<stdin>:");
    const bool unread = place != std::string::npos;
    outcome.decline(unread ? Obstacle::syntax : Obstacle::diagnostic,
                    unread ? std::string(trim(error.substr(place + 8))) : error);
  } else if (WEXITSTATUS(exit.status) == 1 && (contains(exit.log, "option") || contains(exit.log, "pass"))) {
    outcome.decline(Obstacle::flag, std::string(trim(lines(exit.log).front())));
  } else {
    throw MachineError(
        fmt::format("a compiler exited with status {}: {}", WEXITSTATUS(exit.status), trim(exit.log).substr(0, 200)));
  }
  outcome.log = std::move(exit.log);
  return outcome;
}

double slow_threshold(std::string_view ir) {
  // Far above what a healthy back end takes, whose schedulers and combiners are quadratic in the size of a block.
  const auto size = static_cast<double>(std::ranges::count(ir, '\n'));
  // Constants take time by their length, however few lines they have.
  return 2 + size * 0.01 + size * size * 1e-6 + static_cast<double>(ir.size()) * 1e-6;
}

}  // namespace convfuzz
