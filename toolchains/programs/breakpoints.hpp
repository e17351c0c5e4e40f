#pragma once
#include <csignal>

// Block coverage of a stock libLLVM: every block that no worker has run yet begins with a breakpoint, which is
// removed when it first fires. Code that is already covered runs at full speed.
namespace convfuzz::worker {

/// `blocks` lists the offsets of the loaded library's blocks; `seen` has a byte for each, shared among workers.
/// Does nothing where the host does not allow it.
void plant_breakpoints(const char* library, const char* blocks, const char* seen);
using SignalHandler = void (*)(int, siginfo_t*, void*);
/// Handles SIGTRAP, which must be done before any is planted. LLVM's own traps go to `otherwise`.
void claim_trap_signal(SignalHandler otherwise);
/// Removes the breakpoints of blocks that have been seen since, so that a new fork does not meet them again.
void drop_seen_breakpoints();

/// Only the new blocks of code generation are reported: the optimizer's would draw the search away from it.
enum class Stage { warming_up, optimizing, generating };
void enter(Stage next);

}  // namespace convfuzz::worker
