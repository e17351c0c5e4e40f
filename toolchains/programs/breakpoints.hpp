#pragma once
#include <csignal>
#include <span>
#include <string_view>

// Block coverage of a stock LLVM: every block that no worker has run yet begins with a breakpoint, which is
// removed when it first fires. Code that is already covered runs at full speed.
namespace convfuzz::worker {

/// The first two name files: `blocks` lists the addresses of the blocks, and `seen` has a byte for each, shared among
/// workers. `images` is as CoverageFiles has it. LLVM's symbols are looked up in `handle`. Does nothing where the host
/// does not allow it.
void plant_breakpoints(const char* blocks, const char* seen, std::string_view images, void* handle);
using SignalHandler = void (*)(int, siginfo_t*, void*);
/// Handles SIGTRAP, which must be done before any is planted. LLVM's own traps go to `otherwise`.
void claim_trap_signal(SignalHandler otherwise);
/// Leaves a breakpoint on just those blocks that the shared map has not seen, or watches.
void follow_shared_map();
/// Prepares for a job with that kWatch.
void watch(std::string_view what);
/// Reading and printing IR differ between any two kernels and are seldom at fault, so a trace leaves them out.
void pause_trace();
void resume_trace();
/// Pauses it until LLVM turns to a function, if that can be seen.
void pause_trace_until_first_pass();
/// Ends the trace of a traced job with those of the frames that are in LLVM.
void trace_stack(std::span<void* const> frames);

/// The shared map notes in which stage a block first ran. What runs in the first is not reported.
enum class Stage { warming_up, optimizing, generating };
void enter(Stage next);

}  // namespace convfuzz::worker
