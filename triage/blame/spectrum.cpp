#include "triage/blame/spectrum.hpp"

#include <unordered_set>

#include "ir/edit/edit.hpp"
#include "kernel/lit.hpp"
#include "support/text.hpp"
#include "triage/blame/background.hpp"

namespace convfuzz {
namespace {

// A block is innocent once so many of the passing variants, and such a share of them, have run it.
constexpr double kClearingRuns = 10, kClearingShare = 0.9;
// Breakpoints make a compile this much longer, in seconds.
constexpr double kTracingSeconds = 3;

/// Compiling it prepares the same target, and does little else.
Kernel emptied(const Kernel& kernel) {
  ir::Module module;
  for (const ir::Function& function : ir::parse_module(kernel.ir.text()).functions) {
    if (function.is_defined())
      module.functions.push_back({.name = function.name,
                                  .blocks = {{ir::Name("%entry"), {ir::make_return()}}},
                                  .attributes = function.attributes});
  }
  return {ir::Code(module), kernel.configuration};
}

/// The code that writes "Cannot select" and prints the node runs only in failing variants, and is at fault in none.
void drop_error_report(Trace& trace, const FunctionTable& functions) {
  for (const uint32_t frame : trace.stack) {
    const uint32_t function = functions.start_of(frame);
    if (functions.name(function) != "llvm::SelectionDAGISel::CannotYetSelect") continue;
    const auto is_in_it = [&](uint32_t block) { return functions.start_of(block) == function; };
    trace.blocks.erase(std::ranges::find_if(trace.blocks, is_in_it), trace.blocks.end());
  }
}

}  // namespace

Spectrum::Spectrum(const Failure& failure, Tracer& tracer) : failure_(failure), tracer_(tracer) {
  const Limits limits{kTracingSeconds, failure.limits.memory};
  auto usual = usual_blocks(tracer, failure.kernel.configuration.arch(), limits);
  tracer.start_afresh(emptied(failure.kernel), limits);
  std::vector<uint32_t> commonplace;
  for (const auto& [address, share] : usual) {
    if (share == 1) commonplace.push_back(address);
  }
  tracer.leave_out(commonplace);
  // What LLVM sets up on first use is not set up again, unless the compile dies.
  if (failure.signature.is_wrong()) tracer.trace(kernel_alone(failure.kernel), limits);
  own_ = trace(failure.kernel, true, "");
  drop_error_report(own_, tracer.functions());
  for (const uint32_t address : own_.blocks) {
    const uint32_t function = tracer.functions().start_of(address);
    if (places_.emplace(address, records_.size()).second)
      records_.push_back({.address = address,
                          .function = function,
                          .callers = tracer.functions().callers(function),
                          .usual = usual[address]});
  }
}

Trace Spectrum::trace(const Kernel& variant, bool fails, const std::string& option) {
  const Kernel kernel = kernel_alone(variant);
  if (!traced_.insert(digest(as_lit_test(kernel) + option)).second) return {};
  const bool is_endless = fails && failure_.signature.is_endless();
  // What is blamed has an `opt` stage only if that is at fault.
  const bool ends_after_opt = failure_.signature.is_wrong() && !failure_.kernel.configuration.opt.empty();
  if (ends_after_opt && kernel.configuration.opt.empty()) return {};
  Trace trace = tracer_.trace(kernel, failure_.limits.at_most(is_endless ? kTracingSecondsOfHang : kTracingSeconds),
                              option, ends_after_opt ? Emit::ir : Emit::object);
  // Whether a stray read crashes depends on what the heap holds.
  const bool may_pass = failure_.needs_stock || failure_.signature.kind == Signature::Kind::crash;
  const bool is_ok = trace.outcome.verdict == Verdict::ok;
  const bool as_before =
      fails && !failure_.signature.is_wrong() ? trace.outcome.failed() || (may_pass && is_ok) : is_ok;
  return as_before ? trace : Trace();
}

void Spectrum::count_in(const Trace& other, bool fails) {
  if (other.blocks.empty()) return;
  (fails ? failing_ : passing_) += 1;
  std::vector<uint32_t> done_with;
  for (const uint32_t address : std::unordered_set(other.blocks.begin(), other.blocks.end())) {
    const auto place = places_.find(address);
    if (place == places_.end()) {
      done_with.push_back(address);
      continue;
    }
    BlockRecord& record = records_[place->second];
    ++(fails ? record.failing : record.passing);
    // Nearly all of a trace's time goes to breakpoints on such blocks. It keeps no failing share, and so no rank.
    if (!fails && record.passing >= std::max(kClearingRuns, kClearingShare * static_cast<double>(passing_))) {
      record.failing = 0;
      done_with.push_back(address);
    }
  }
  tracer_.leave_out(done_with);
}

void Spectrum::add(const FirstBadStep& step) {
  // The numbers are those of the failing build, and a twin may count otherwise.
  if (step.of_kernel_alone.after.empty() || !failure_.shows(failure_.kernel, step.of_program.after)) return;
  const Trace with = trace(failure_.kernel, true, step.of_kernel_alone.after);
  const bool has_step_before =
      !step.of_program.before.empty() && !failure_.shows(failure_.kernel, step.of_program.before);
  const Trace without = has_step_before ? trace(failure_.kernel, false, step.of_kernel_alone.before) : Trace();
  const std::unordered_set before(without.blocks.begin(), without.blocks.end());
  for (const uint32_t block : with.blocks) {
    if (const auto place = places_.find(block); place != places_.end() && !before.empty() && !before.contains(block))
      records_[place->second].step = step.dag_combine ? BlockRecord::Step::combine : BlockRecord::Step::pass;
  }
  const std::unordered_set needed(with.blocks.begin(), with.blocks.end());
  for (BlockRecord& record : records_) record.is_needless = !needed.empty() && !needed.contains(record.address);
  count_in(with, true);
  count_in(without, false);
}

std::vector<BlockRecord> Spectrum::records() const {
  std::vector<BlockRecord> all = records_;
  for (BlockRecord& record : all) {
    record.failing /= static_cast<double>(failing_);
    record.passing /= static_cast<double>(passing_ + 1);
  }
  return all;
}

}  // namespace convfuzz
