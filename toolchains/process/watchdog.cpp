#include "toolchains/process/watchdog.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <fstream>

#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr double kTick = 0.01;

/// Gives a process that was told to print its stack the time to do so. Old versions then carry on, so wait only
/// until the dump stops growing.
void await_stack_dump(const Child& child, pid_t stuck, const MemoryFile& log) {
  const size_t before = log.content().size();
  if (stuck == 0) return;
  kill(stuck, SIGABRT);
  size_t last = before;
  for (int quiet = 0, ticks = 0; ticks < 300 && !readable(child.exit_descriptor(), kTick); ++ticks) {
    const std::string dump = log.content();
    const bool has_frames = dump.find("0x", before) != std::string::npos;
    quiet = has_frames && dump.size() == last ? quiet + 1 : 0;
    last = dump.size();
    if (quiet == 5 || (ticks == 50 && last == before)) break;
  }
}

double cpu_seconds(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// That of the children which a process has waited for.
double seconds_of_ended_children(pid_t pid) {
  constexpr size_t after_name = 13;
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line);
  const std::vector<std::string> fields = split(std::string_view(line).substr(line.rfind(')') + 1));
  if (fields.size() < after_name + 2) return 0;
  const int64_t ticks =
      parse_integer(fields[after_name]).value_or(0) + parse_integer(fields[after_name + 1]).value_or(0);
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

bool readable(int descriptor, double seconds) {
  pollfd wanted{descriptor, POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(seconds * 1000)) > 0;
}

size_t resident_memory(pid_t pid) {
  size_t mapped = 0;
  size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> mapped >> resident;
  return resident * static_cast<size_t>(getpagesize());
}

Watchdog::Watchdog(pid_t pid, Limits limits, Child::Kept kept)
    : pid_(pid), limits_(limits), kept_(kept), start_(kept == Child::Kept::yes ? 0 : cpu_seconds(pid)) {}

Watchdog::Use Watchdog::measure(pid_t pid, bool with_memory) {
  Use use{cpu_seconds(pid), with_memory ? resident_memory(pid) : 0};
  if (kept_ == Child::Kept::no) return use;
  if (pid != pid_) busiest_ = std::max(busiest_, {use.seconds, pid});
  // Before the children, so that one that ends meanwhile is not counted twice.
  use.seconds += seconds_of_ended_children(pid);
  std::error_code gone;
  for (fs::directory_iterator thread(fmt::format("/proc/{}/task", pid), gone);
       !gone && thread != fs::directory_iterator(); thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) {
      const Use more = measure(child, with_memory);
      use = {use.seconds + more.seconds, use.memory + more.memory};
    }
  }
  return use;
}

Overrun Watchdog::wait(int descriptor) {
  // The wall-clock backstop is for a process that sleeps for ever. It counts only ticks without progress, so that
  // neither a loaded machine nor a suspended one trips it.
  const double patience = std::max(2 * limits_.seconds, 5.0);
  double idle = 0;
  for (;;) {
    throw_if_stopped();
    // Measuring takes time too, so a process that has run for long is measured less often.
    const double tick = std::clamp(std::min(seconds_ / 20, limits_.seconds - seconds_), kTick, 5 * kTick);
    const bool ready = readable(descriptor, tick);
    if (ready && kept_ == Child::Kept::yes) return Overrun::none;
    busiest_ = {};
    const Use use = measure(pid_, !ready);
    idle = use.seconds - start_ > seconds_ ? 0 : idle + tick;
    seconds_ = std::max(seconds_, use.seconds - start_);
    if (ready) return Overrun::none;
    peak_memory_ = std::max(peak_memory_, use.memory);
    if (peak_memory_ > limits_.memory) return Overrun::memory;
    if (seconds_ >= limits_.seconds || idle >= patience) return Overrun::time;
  }
}

Exit run(const Command& command, std::string_view input, Limits limits) {
  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile log;
  static const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
  const auto output = [&](const MemoryFile& file) { return command.silenced ? nowhere.number() : file.number(); };
  Child child(command, {in.number(), output(out), output(log)}, Child::Kept::yes);
  Watchdog watchdog(child.pid(), limits, Child::Kept::yes);
  const Overrun overrun = watchdog.wait(child.exit_descriptor());
  if (overrun == Overrun::time && !command.silenced) await_stack_dump(child, watchdog.busiest(), log);
  const int status = child.finish();
  return {status, overrun, child.cpu_seconds(), watchdog.peak_memory(), out.content(), log.content()};
}

}  // namespace convfuzz
