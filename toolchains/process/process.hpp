#pragma once
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"

namespace convfuzz {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of the system call `what`. Throws MachineError when that failed.
  Descriptor(int number, const char* what);
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// A file in memory. Unlike a pipe it never blocks its writer, and unlike a temporary file nothing can leave it behind.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {});
  int number() const { return descriptor_.number(); }
  /// By which other processes of this user can open it while this one lives.
  fs::path path() const;
  void assign(std::string_view content) const;
  std::string content() const;

 private:
  Descriptor descriptor_;
};

/// The two ends of a connection that keeps messages whole.
std::pair<Descriptor, Descriptor> socket_pair();

struct Command {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  ///< Added to this process's own.
  bool silenced = false;                           ///< `run` throws its output away.
  fs::path folder;                                 ///< Where it starts, if not in this process's own.
};

/// A process in a group of its own that leaves no core file, and that dies with this object or with the thread that
/// started it.
class Child {
 public:
  /// Whether it runs under convfuzz-keeper, which holds all the processes that it may start. `pid` is then the
  /// keeper's.
  enum class Kept { no, yes };

  /// `files[i]` becomes its descriptor i. Throws MachineError.
  Child(const Command& command, const std::vector<int>& files, Kept kept = Kept::no);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }
  /// Becomes readable when the process has ended.
  int exit_descriptor() const { return exited_.number(); }
  /// Ends the process and its group unless they have ended, and gives the wait status.
  int finish();
  /// Known after `finish`.
  double cpu_seconds() const { return cpu_seconds_; }

 private:
  Kept kept_;
  pid_t pid_ = 0;
  Descriptor exited_;
  std::optional<int> status_;
  double cpu_seconds_ = 0;
};

/// The first program of that name on PATH.
std::optional<fs::path> find_program(const std::string& name);
/// Runs a program on this process's own terminal, with its output on standard error. True when it succeeds.
bool run_attached(const std::vector<std::string>& words);
/// One of convfuzz's own programs or data folders, in the build tree or installed.
fs::path own_file(const std::string& name);

}  // namespace convfuzz
