// convfuzz-fork-server.so
//
// Preloaded into a stock `llc` or `opt`, it takes the place of `main`: for each request a fork runs the real one with
// that request's flags and input. So loading and relocating are done once, and breakpoints can be planted.
#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>
#include <vector>

#include "toolchains/programs/breakpoints.hpp"
#include "toolchains/programs/channel.hpp"
#include "toolchains/programs/loaded_code.hpp"

namespace convfuzz::worker {
namespace {

using Main = int (*)(int, char**, char**);

Main tools_main = nullptr;
bool guards_trap_signal = false;
/// What the tool has asked for, by signal.
std::array<struct sigaction, NSIG> tools_actions{};

template <class Function>
Function* original(Function* /*replacement*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void on_tools_signal(int signal, siginfo_t* info, void* context) {
  std::array<void*, protocol::kMostFrames> frames{};
  trace_stack(std::span(frames).first(backtrace(frames.data(), frames.size())));
  const struct sigaction action = tools_actions.at(signal);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else if (action.sa_handler != SIG_DFL) {
    action.sa_handler(signal);
  }
  if (signal != SIGTRAP) return;
  guards_trap_signal = false;
  std::signal(SIGTRAP, SIG_DFL);
  std::raise(SIGTRAP);
}

/// LLVM blocks every signal around `close`, and a breakpoint there would end the process.
int change_mask(decltype(sigprocmask)* change, int how, const sigset_t* wanted, sigset_t* before) {
  if (wanted == nullptr || how == SIG_UNBLOCK || !guards_trap_signal) return change(how, wanted, before);
  sigset_t mask = *wanted;
  sigdelset(&mask, SIGTRAP);
  return change(how, &mask, before);
}

[[noreturn]] void run_tool(char* program, std::string& request) {
  char* at = request.data();
  const auto next_word = [&] { return std::exchange(at, at + std::string_view(at).size() + 1); };
  const std::string_view watched = next_word();
  disable_function(next_word());
  const ssize_t size = std::atol(next_word());
  const int input = memfd_create("input", 0);
  if (pwrite(input, std::exchange(at, at + size), size, 0) != size || ftruncate(protocol::kReply, 0) != 0) _exit(125);
  lseek(protocol::kReply, 0, SEEK_SET);
  dup2(input, STDIN_FILENO);
  dup2(protocol::kReply, STDOUT_FILENO);
  std::vector<char*> words{program};
  while (at < request.data() + request.size()) words.push_back(next_word());
  words.push_back(nullptr);
  watch(watched);
  pause_trace_until_first_pass();
  enter(std::string_view(program_invocation_short_name).starts_with("opt") ? Stage::optimizing : Stage::generating);
  const int status = tools_main(static_cast<int>(words.size() - 1), words.data(), environ);
  std::fflush(nullptr);
  _exit(status);
}

int serve(int /*count*/, char** words, char** /*environment*/) {
  using protocol::Message;
  unsetenv("LD_PRELOAD");
  // Growing the heap in small steps takes a tenth of a small compile.
  mallopt(M_TOP_PAD, 4 << 20);
  if (const char* blocks = std::getenv(protocol::kBlocksVariable); *blocks != 0) {
    void* frame = nullptr;
    backtrace(&frame, 1);  // Its first call loads a library, which a signal handler must not do.
    claim_trap_signal(on_tools_signal);
    guards_trap_signal = true;
    plant_breakpoints(blocks, std::getenv(protocol::kSeenVariable), std::getenv(protocol::kImagesVariable),
                      RTLD_DEFAULT);
  }
  protocol::tell(Message::ready);
  for (const pid_t self = getpid();;) {
    std::string request = protocol::await_request();
    // The last fork is kept until now, so that its id stays its own and its time can be read.
    wait(nullptr);
    follow_shared_map();
    const pid_t tool = fork();
    if (tool == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != self) _exit(0);
      run_tool(words[0], request);
    }
    protocol::tell(Message::ready, tool);
    siginfo_t end{};
    if (tool < 0 || waitid(P_PID, tool, &end, WEXITED | WNOWAIT) != 0) _exit(125);
    protocol::tell(Message::died, end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : end.si_status);
  }
}

}  // namespace
}  // namespace convfuzz::worker

using namespace convfuzz::worker;

// The C library's own names and parameters.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int __libc_start_main(Main main, int count, char** words, void* init, void* fini, void* unload,
                                 void* stack) {
  tools_main = main;
  return original(__libc_start_main, "__libc_start_main")(serve, count, words, init, fini, unload, stack);
}

/// Keeps SIGTRAP for the breakpoints, and lets a trace have the stack of a crash before the tool reports it.
extern "C" int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  static auto* const change = original(sigaction, "sigaction");
  constexpr std::array fatal{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  if (!guards_trap_signal || std::ranges::count(fatal, signal) == 0) return change(signal, wanted, before);
  const struct sigaction old = tools_actions.at(signal);
  struct sigaction action = tools_actions.at(signal) = wanted != nullptr ? *wanted : old;
  if (before != nullptr) *before = old;
  if (action.sa_handler != SIG_DFL) {
    action.sa_sigaction = on_tools_signal;
    action.sa_flags |= SA_SIGINFO;
  }
  return signal == SIGTRAP ? 0 : change(signal, &action, nullptr);
}

extern "C" int sigprocmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  static auto* const change = original(sigprocmask, "sigprocmask");
  return change_mask(change, how, wanted, before);
}

extern "C" int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  static auto* const change = original(pthread_sigmask, "pthread_sigmask");
  return change_mask(change, how, wanted, before);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
