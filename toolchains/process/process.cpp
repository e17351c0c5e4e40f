#include "toolchains/process/process.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <boost/version.hpp>
#include <csignal>
#include <cstring>

#include "support/error.hpp"

// The first interface of Boost.Process has a folder of its own from 1.86.
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/posix.hpp>
#include <boost/process/v1/search_path.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>
namespace bp = boost::process;
#endif

namespace convfuzz {

Descriptor::Descriptor(int number, const char* what) : number_(number) {
  if (number < 0) throw MachineError(fmt::format("{}: {}", what, std::strerror(errno)));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

MemoryFile::MemoryFile(std::string_view content) : descriptor_(memfd_create("convfuzz", MFD_CLOEXEC), "memfd_create") {
  if (!content.empty()) assign(content);
}

fs::path MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), number()); }

void MemoryFile::assign(std::string_view content) const {
  const auto size = static_cast<ssize_t>(content.size());
  if (ftruncate(number(), size) != 0 || pwrite(number(), content.data(), content.size(), 0) != size) {
    throw MachineError(fmt::format("cannot write to memory: {}", std::strerror(errno)));
  }
  lseek(number(), 0, SEEK_SET);
}

std::string MemoryFile::content() const {
  struct stat info {};
  fstat(number(), &info);
  std::string bytes(info.st_size, '\0');
  bytes.resize(std::max<ssize_t>(pread(number(), bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0], "socketpair"), Descriptor(ends[1], "socketpair")};
}

Child::Child(const Command& command, const std::vector<int>& files, Kept kept) : kept_(kept) {
  static const std::string keeper = own_file("convfuzz-keeper");
  std::vector<std::string> words = command.words;
  if (access(words.front().c_str(), X_OK) != 0)
    throw MachineError(fmt::format("cannot start {}: {}", words.front(), std::strerror(errno)));
  if (kept == Kept::yes) words.insert(words.begin(), keeper);
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : command.environment) environment[name] = value;
  const pid_t parent = getpid();
  std::vector<int> moved = files;
  const auto prepare = [&](auto&) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTERM, SIG_DFL);
    if (getppid() != parent) _exit(127);
    if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) _exit(127);
    // Ctrl-C at the terminal must reach only the parent: a compiler killed by it would look like a failure.
    setpgid(0, 0);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    // Out of the way first, since one file's place may be another's number.
    for (int& file : moved) file = fcntl(file, F_DUPFD_CLOEXEC, 16);
    for (size_t place = 0; place < moved.size(); ++place) dup2(moved[place], static_cast<int>(place));
  };
  try {
    // A fork would copy the page tables of a whole campaign, which takes as long as a small run of llc.
    bp::child child(bp::exe = words.front(), bp::args = std::vector(words.begin() + 1, words.end()), environment,
                    bp::posix::use_vfork, bp::extend::on_exec_setup(prepare));
    pid_ = child.id();
    child.detach();
    exited_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), "pidfd_open");
  } catch (const std::runtime_error& error) {
    if (pid_ != 0) finish();
    throw MachineError(fmt::format("cannot start {}: {}", command.words.front(), error.what()));
  }
}

Child::~Child() { finish(); }

int Child::finish() {
  if (!status_) {
    kept_ == Kept::yes ? kill(pid_, SIGTERM) : kill(-pid_, SIGKILL);
    kill(pid_, SIGCONT);  // What it keeps may have stopped it.
    int status = 0;
    rusage usage{};
    while (wait4(pid_, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    status_ = status;
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      cpu_seconds_ += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    }
  }
  return *status_;
}

std::optional<fs::path> find_program(const std::string& name) {
  fs::path found = bp::search_path(name);
  if (found.empty()) return std::nullopt;
  return found;
}

bool run_attached(const std::vector<std::string>& words) {
  std::error_code error;
  bp::child child(bp::exe = words.front(), bp::args = std::vector(words.begin() + 1, words.end()), bp::std_out > stderr,
                  error);
  if (!error) child.wait(error);
  return !error && child.exit_code() == 0;
}

fs::path own_file(const std::string& name) {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  // The build tree has the layout of an installation, but with its programs at the top and in tests/.
  const fs::path beside = folder / CONVFUZZ_PRIVATE / name;
  return fs::exists(beside) ? beside : (folder.parent_path() / CONVFUZZ_PRIVATE / name);
}

}  // namespace convfuzz
