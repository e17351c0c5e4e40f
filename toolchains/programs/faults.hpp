#pragma once
#include <sys/resource.h>
#include <ucontext.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "toolchains/programs/protocol.hpp"

// For a process that runs compiled code: tells apart what one signal can stand for.
namespace convfuzz::faults {

#ifdef __aarch64__
inline uintptr_t stack_pointer(const ucontext_t& context) { return context.uc_mcontext.sp; }
/// `udf`
inline bool is_at_trap(const ucontext_t& context) {
  return *reinterpret_cast<const uint32_t*>(context.uc_mcontext.pc) >> 16 == 0;
}
#else
inline uintptr_t stack_pointer(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }
/// `ud2`, or `ud1` with or without the prefix that LLVM gives it.
inline bool is_at_trap(const ucontext_t& context) {
  const auto* code = reinterpret_cast<const unsigned char*>(context.uc_mcontext.gregs[REG_RIP]);
  code += code[0] == 0x67 ? 1 : 0;
  return code[0] == 0x0f && (code[1] == 0x0b || code[1] == 0xb9);
}
#endif

inline uintptr_t top_of_stack = 0;
inline void (*on_missing_instruction)() = nullptr;

inline bool is_out_of_stack(uintptr_t address, const ucontext_t& context) {
  // qemu gives 8 MiB where there is no limit. Arguments and the environment take a part of it.
  constexpr rlim_t usual = 8 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const uintptr_t depth = top_of_stack - stack_pointer(context), room = limit.rlim_cur < usual ? limit.rlim_cur : usual;
  return depth > room / 4 * 3 && depth < top_of_stack && address < top_of_stack &&
         address + (64 << 10) > stack_pointer(context);
}

/// Ends the process with the signal that the protocol has for what has happened.
inline void on_fault(int number, siginfo_t* info, void* raw_context) {
  const auto& context = *static_cast<ucontext_t*>(raw_context);
  if (number == SIGSEGV && is_out_of_stack(reinterpret_cast<uintptr_t>(info->si_addr), context))
    number = protocol::kOutOfStack;
  if (number == SIGILL && is_at_trap(context)) number = protocol::kUndefinedOnPurpose;
  if (number == SIGILL && on_missing_instruction != nullptr) on_missing_instruction();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

inline void watch() {
  const rlimit no_files{};
  if (std::getenv(protocol::kConfined) != nullptr && setrlimit(RLIMIT_NOFILE, &no_files) != 0)
    std::_Exit(protocol::kCannotConfine);
  // Room for the widest SVE and SME registers.
  static std::array<char, 1 << 18> spare_stack;
  top_of_stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGILL, &action, nullptr);
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace convfuzz::faults
