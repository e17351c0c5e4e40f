#pragma once
#include "toolchains/process/process.hpp"

namespace convfuzz {

struct Limits {
  double seconds = 20;  ///< Of CPU time.
  size_t memory = size_t{4} << 30;

  Limits at_most(double shorter) const { return {std::min(seconds, shorter), memory}; }
};

enum class Overrun { none, time, memory };

/// Holds a process to its limits, from the moment that this object is made. Those of a keeper count all below it.
class Watchdog {
 public:
  Watchdog(pid_t pid, Limits limits, Child::Kept kept = Child::Kept::no);
  /// Waits until `descriptor` is readable or a limit is passed. Throws Interrupted.
  Overrun wait(int descriptor);
  double seconds() const { return seconds_; }
  size_t peak_memory() const { return peak_memory_; }
  /// The process that had used the most CPU time when they were last measured, or 0.
  pid_t busiest() const { return busiest_.second; }

 private:
  struct Use {
    double seconds = 0;
    size_t memory = 0;
  };
  Use measure(pid_t pid, bool with_memory);

  pid_t pid_;
  Limits limits_;
  Child::Kept kept_;
  std::pair<double, pid_t> busiest_{0, 0};
  double start_ = 0;
  double seconds_ = 0;
  size_t peak_memory_ = 0;
};

bool readable(int descriptor, double seconds);
size_t resident_memory(pid_t pid);

/// How a process, or one job of a worker, ended.
struct Exit {
  int status = 0;  ///< As from `wait`.
  Overrun overrun = Overrun::none;
  double seconds = 0;
  size_t memory = 0;
  std::string output;
  std::string log;

  bool succeeded() const { return status == 0 && overrun == Overrun::none; }
};

/// Runs a command to its end under a watchdog. Past the time limit it gets SIGABRT first, on which LLVM's tools say
/// where they were.
Exit run(const Command& command, std::string_view input = {}, Limits limits = {});

}  // namespace convfuzz
