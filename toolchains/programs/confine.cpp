// convfuzz-confine PROGRAM [ARGUMENT...] runs compiled code that nothing has vouched for, itself or under qemu.
// The program can compute, map memory and use the descriptors that it was given. It can read files only as it starts,
// which qemu needs: faults.hpp then takes away its right to open any.
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "toolchains/programs/protocol.hpp"

namespace {

// clang-format off
constexpr std::array kAllowed{
    "read", "write", "writev", "pread64", "pwrite64", "lseek", "close", "ftruncate", "sendto", "recvfrom",
    "fstat", "newfstatat", "statx", "readlink", "readlinkat", "access", "faccessat",
    "brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "memfd_create",
    "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "rt_sigsuspend", "sigaltstack",
    "futex", "membarrier", "sched_yield", "sched_getaffinity", "set_tid_address", "set_robust_list", "rseq",
    "arch_prctl", "getrandom", "uname", "sysinfo", "getrlimit", "setrlimit",
    "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid",
    "clock_gettime", "gettimeofday", "clock_nanosleep", "execve", "exit", "exit_group"};
// clang-format on

bool install_filter() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  bool works = filter != nullptr;
  const auto allow = [&](const char* name, auto... conditions) {
    const int call = seccomp_syscall_resolve_name(name);
    works = works &&
            (call < 0 || seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, sizeof...(conditions), conditions...) == 0);
  };
  const auto self = static_cast<scmp_datum_t>(getpid());
  for (const char* name : kAllowed) allow(name);
  allow("openat", scmp_arg_cmp{2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY});
  allow("clone", scmp_arg_cmp{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD});
  allow("prlimit64", scmp_arg_cmp{0, SCMP_CMP_EQ, 0, 0});
  for (const char* name : {"kill", "tgkill"}) allow(name, scmp_arg_cmp{0, SCMP_CMP_EQ, self, 0});
  return works && seccomp_load(filter) == 0;
}

/// Or else root could raise its limit of open files again.
bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

}  // namespace

int main(int count, char** words) {
  using namespace convfuzz::protocol;
  if (count > 1 && setenv(kConfined, "1", 1) == 0 && drop_capabilities() && install_filter())
    execv(words[1], words + 1);
  std::perror("convfuzz-confine");
  return kCannotConfine;
}
