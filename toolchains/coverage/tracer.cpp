#include "toolchains/coverage/tracer.hpp"

#include <sys/mman.h>

#include "support/error.hpp"

namespace convfuzz {

Tracer::Tracer(const Toolchain& toolchain)
    : toolchain_(toolchain),
      coverage_(toolchain),
      addresses_(coverage_.addresses()),
      functions_(toolchain),
      compiler_(toolchain, coverage_.files()) {
  const size_t size = addresses_.size();
  void* map = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, coverage_.seen().number(), 0);
  if (map == MAP_FAILED) throw MachineError("no memory for a tracer");
  seen_.reset(static_cast<uint8_t*>(map), [size](uint8_t* start) { munmap(start, size); });
}

void Tracer::mark(std::span<const uint32_t> blocks, uint8_t seen) {
  for (const uint32_t block : blocks)
    seen_.get()[std::ranges::lower_bound(addresses_, block) - addresses_.begin()] = seen;
}

void Tracer::leave_out(std::span<const uint32_t> blocks) {
  mark(blocks, protocol::kSeen);
  left_out_.insert(left_out_.end(), blocks.begin(), blocks.end());
}

void Tracer::start_afresh(const Kernel& empty, Limits limits) {
  forget_left_out();
  const Trace common = trace(empty, limits);
  if (common.outcome.verdict == Verdict::ok) leave_out(common.blocks);
}

Trace Tracer::trace(const Kernel& kernel, Limits limits, const std::string& option, Emit emit) {
  return run({.kernel = kernel, .emit = emit, .watch = protocol::kTraceAll, .option = option}, limits);
}

Trace Tracer::trace_late(const Kernel& kernel, Limits limits) {
  return run({.kernel = kernel, .emit = Emit::object, .watch = protocol::kTraceLate}, limits);
}

Trace Tracer::run(const Job& job, Limits limits) {
  if (!WarmCompiler::suits(toolchain_, job)) return {{Verdict::unsupported}};
  Trace trace{compiler_.compile(job, limits)};
  bool in_stack = false;
  for (const uint32_t hit : compiler_.take_hits()) {
    if (hit == protocol::kStackFollows) {
      in_stack = true;
    } else {
      in_stack ? trace.stack.push_back(hit) : trace.blocks.push_back(addresses_.at(hit));
    }
  }
  return trace;
}

}  // namespace convfuzz
