// convfuzz-keeper PROGRAM [ARGUMENT...]
//
// Runs a program, and ends as it does. The program may be a script that starts others: all of them stay below this
// process, where a watchdog finds them, and none outlives the program, a SIGTERM, or convfuzz itself.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace {

/// The children of each that is killed become this process's own, and are next.
void kill_descendants() {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%d/children", getpid());
  do {
    std::FILE* list = std::fopen(path.data(), "r");
    if (list == nullptr) return;
    for (pid_t child = 0; std::fscanf(list, "%d", &child) == 1;) kill(child, SIGKILL);
    std::fclose(list);
  } while (wait(nullptr) > 0);
}

int await(pid_t program, const sigset_t& signals) {
  while (sigwaitinfo(&signals, nullptr) != SIGTERM) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) return status;
    }
  }
  return SIGKILL;
}

}  // namespace

int main(int argc, char** argv) {
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, &before);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t program = argc < 2 ? -1 : fork();
  if (program < 0) return 126;
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A program that signals its whole group must not reach this process.
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    execv(argv[1], argv + 1);
    std::perror(argv[1]);
    return 127;
  }
  const int status = await(program, signals);
  kill_descendants();
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(WTERMSIG(status));
  return 126;
}
