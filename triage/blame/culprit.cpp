#include "triage/blame/culprit.hpp"

#include <fmt/format.h>

#include <ranges>
#include <unordered_set>

#include "corpus/shipped.hpp"
#include "corpus/store/catalogue.hpp"
#include "ir/edit/edit.hpp"
#include "kernel/lit.hpp"
#include "support/text.hpp"
#include "toolchains/find/discover.hpp"
#include "triage/blame/background.hpp"
#include "triage/blame/neighbours.hpp"
#include "triage/blame/ranking.hpp"
#include "triage/blame/step.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostPassing = 80, kMostFailing = 20, kMostSuspects = 5, kMostBlamedBlocks = 48;
constexpr double kMostSeconds = 4;
// A block is innocent once so many of the passing variants, and such a share of them, have run it.
constexpr double kClearingRuns = 10, kClearingShare = 0.9;
// Breakpoints make a compile this much longer, in seconds.
constexpr double kTracingSeconds = 3;
// By then a small compile that never ends has been round its loop, even with breakpoints.
constexpr double kTracingSecondsOfHang = 0.3;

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

/// What the variants of one failure run.
class Spectrum {
 public:
  Spectrum(const Failure& failure, Tracer& tracer) : failure_(failure), tracer_(tracer) {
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

  const Trace& own() const { return own_; }

  void add(const Kernel& variant, bool fails, const std::string& option = "") {
    const Trace other = trace(variant, fails, option);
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

  std::vector<BlockRecord> records() {
    std::unordered_set<uint32_t> active;
    const bool is_endless = failure_.signature.is_endless();
    const Limits later = failure_.limits.at_most(1.4e-3 * protocol::kLateMilliseconds);
    for (const uint32_t address : is_endless ? tracer_.trace_late(failure_.kernel, later).blocks : own_.stack)
      active.insert(tracer_.functions().start_of(address));
    std::vector<BlockRecord> all = records_;
    for (BlockRecord& record : all) {
      record.failing /= static_cast<double>(failing_);
      record.passing /= static_cast<double>(passing_ + 1);
      if (is_endless && !active.empty() && !active.contains(record.function)) record.emphasis = 0.1;
      if (failure_.signature.kind == Signature::Kind::crash && active.contains(record.function)) record.emphasis = 3;
    }
    return all;
  }

  size_t count(bool fails) const { return fails ? failing_ : passing_; }

 private:
  Trace trace(const Kernel& variant, bool fails, const std::string& option) {
    const Kernel kernel = kernel_alone(variant);
    if (!traced_.insert(digest(as_lit_test(kernel) + option)).second) return {};
    const bool is_endless = fails && failure_.signature.is_endless();
    // Shrinking has folded the `opt` stage into the IR unless that is at fault.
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

  const Failure& failure_;
  Tracer& tracer_;
  Trace own_;
  std::vector<BlockRecord> records_;
  std::unordered_map<uint32_t, size_t> places_;
  std::set<std::string> traced_;
  size_t failing_ = 1;
  size_t passing_ = 0;
};

void add_variants(Spectrum& spectrum, const Failure& failure, const std::deque<Variant>& variants, double deadline) {
  for (const bool fails : {false, true}) {
    const size_t most = !fails                           ? kMostPassing
                        : failure.signature.is_endless() ? 3
                        : failure.signature.is_wrong()   ? kMostFailing
                                                         : kMostFailing / 2;
    for (const Variant& variant : variants) {
      if (spectrum.count(fails) >= most || now() > deadline) break;
      const Configuration& configuration = variant.kernel.configuration;
      if (variant.fails != fails || configuration.flags != failure.kernel.configuration.flags) continue;
      const bool is_untried = !fails && variant.right_on->major != failure.toolchain.major;
      if (!is_untried || is_right(failure.screen(variant.kernel), variant.kernel)) spectrum.add(variant.kernel, fails);
    }
  }
}

void name_suspects(Culprit& culprit, const std::vector<RankedFunction>& ranked, const FunctionTable& functions) {
  for (const RankedFunction& entry : ranked) {
    const std::string name = functions.name(entry.function);
    // An instance of a template is a container or a matcher, and stands for its caller.
    if (name.empty() || contains(name, "<") || name.starts_with("std::") || has(culprit.suspects, name)) continue;
    culprit.suspects.push_back(name);
    if (culprit.suspects.size() == kMostSuspects) break;
  }
}

void name_stack(Culprit& culprit, const Trace& own, const FunctionTable& functions) {
  for (const uint32_t address : own.stack) {
    const std::string name = functions.name(functions.start_of(address));
    if (!name.empty() && name != "llvm::report_fatal_error") culprit.stack.push_back(name);
  }
}

std::vector<uint32_t> blamed_blocks(const std::vector<RankedFunction>& ranked) {
  std::vector<uint32_t> blocks;
  for (const RankedFunction& entry : ranked | std::views::take(kMostSuspects)) {
    if (entry.score < 0.5 * ranked.front().score) break;
    std::ranges::copy(entry.blocks | std::views::take(kMostBlamedBlocks / 2), std::back_inserter(blocks));
  }
  blocks.resize(std::min(blocks.size(), kMostBlamedBlocks));
  std::ranges::sort(blocks);
  return blocks;
}

bool fails_alike(const ShippedBug& bug, const Cause& cause) {
  const bool is_crash = bug.signature.kind == Signature::Kind::crash && cause.signature.kind == bug.signature.kind &&
 bug.kernel.configuration.opt.empty() != cause.setting.optimized;
  return bug.kernel.configuration.arch() == cause.arch &&
         (bug.signature == cause.signature || is_crash || cause.aliases.contains(bug.signature));
}

/// The one with exactly its operations, types and setting, or null.
const ShippedBug* same_as_shipped(const Cause& cause) {
  const auto same = std::ranges::find_if(shipped_bugs(), [&](const ShippedBug& bug) {
    return fails_alike(bug, cause) && cause_of(bug.kernel, cause.signature).key == cause.key;
  });
  return same == shipped_bugs().end() ? nullptr : &*same;
}

}  // namespace

std::optional<std::pair<KnownBug, Culprit>> recognize_shipped(const Failure& failure, const Cause& cause) {
  const auto is_it = [&](const ShippedBug& bug) {
    if (bug.signature != cause.signature || bug.kernel.configuration.arch() != cause.arch || bug.suspect.empty())
      return false;
    const Cause other = cause_of(bug.kernel, cause.signature);
    // A message on an unusual operation says enough.
    const bool is_named = cause.signature.is_telling() && !cause.unusual().empty() && other.id() == cause.id();
    return (is_named || other.key == cause.key) && failure.shows(bug.kernel);
  };
  const auto bug = std::ranges::find_if(shipped_bugs(), is_it);
  if (bug == shipped_bugs().end()) return std::nullopt;
  return {{{bug->file.filename(), bug->url},
           {.suspects = {bug->suspect}, .note = "as for the shipped bug; `convfuzz minimize` traces this one"}}};
}

Culprit find_culprit(const Failure& failure, const std::deque<Variant>& variants) {
  const Toolchain& own = failure.toolchain;
  if (!WarmCompiler::suits(own, {failure.kernel}))
    return {.note = own.is_opaque() ? fmt::format("this LLVM cannot be traced: {}", kWhyOpaque)
                                    : "only a fresh process takes its flags, and that is not traced"};
  const FirstBadStep step = find_first_bad_step(failure);
  Culprit culprit{.dag_combine = step.dag_combine, .traced = with_symbols(own)};
  const auto on_traced = [&] {
    return failure_of(failure.tools, *culprit.traced, failure.kernel, failure.signature, failure.limits);
  };
  if (!culprit.traced) {
    culprit.note = fmt::format(
        "this libLLVM is stripped, and names only what it exports: `convfuzz toolchains install {}` adds a twin with "
        "symbols",
        own.major);
  } else if (culprit.traced->llc != own.llc && !on_traced().shows(failure.kernel)) {
    culprit.note = fmt::format("this libLLVM is stripped, and its twin with symbols, {}, does not fail alike",
                               culprit.traced->version);
    culprit.traced.reset();
  } else {
    culprit.note = "named as in LLVM " + culprit.traced->version;
  }
  if (!culprit.traced) culprit.traced = own;
  const Failure traced = on_traced();
  Tracer& tracer = failure.tools.tracer(*culprit.traced);
  Spectrum spectrum(traced, tracer);
  if (spectrum.own().blocks.empty()) return {.dag_combine = culprit.dag_combine, .note = "it could not be traced"};
  const double deadline = now() + kMostSeconds;
  std::deque<Variant> all = neighbours_of(traced);
  all.insert(all.begin(), variants.begin(),
             variants.begin() + std::min<ptrdiff_t>(std::ssize(variants), kMostPassing / 2));
  add_variants(spectrum, traced, all, deadline);
  const bool has_with = !step.with.empty() && traced.shows(failure.kernel, step.with);
  const bool has_without = has_with && !step.without.empty() && !traced.shows(failure.kernel, step.without);
  if (has_with) spectrum.add(failure.kernel, true, step.with);
  if (has_without) spectrum.add(failure.kernel, false, step.without);
  const std::vector<BlockRecord> records = spectrum.records();
  const std::vector<RankedFunction> ranked = rank_functions(records);
  if (const char* dump = getenv("DUMP")) {
    Json j{{"sig", to_text(failure.signature)},
           {"ir", as_lit_test(failure.kernel)},
           {"npass", spectrum.count(false)},
           {"nfail", spectrum.count(true)},
           {"combine", culprit.dag_combine.has_value()}};
    const auto& f = tracer.functions();
    for (auto a : spectrum.own().stack) j["stack"].push_back(f.start_of(a));
    std::unordered_set<uint32_t> wo, wi;
    if (has_without) for (auto a : tracer.trace(kernel_alone(failure.kernel), failure.limits.at_most(2), step.without).blocks) wo.insert(a);
    if (has_with) for (auto a : tracer.trace(kernel_alone(failure.kernel), failure.limits.at_most(2), step.with).blocks) wi.insert(a);
    j["has_with"] = has_with; j["has_without"] = has_without;
    for (auto& r : records) { j["blocks"].push_back({r.address, r.function, r.callers, r.failing, r.passing, r.usual, r.emphasis, wo.contains(r.address), wi.contains(r.address)}); j["names"][std::to_string(r.function)] = f.name(r.function); }
    double t = now();
    std::vector<uint32_t> cand;
    for (auto& r : ranked | std::views::take(failure.signature.is_endless() ? 20 : 100)) cand.push_back(r.function);
    for (auto a : spectrum.own().stack | std::views::take(10)) { cand.push_back(f.start_of(a)); j["names"][std::to_string(f.start_of(a))] = f.name(f.start_of(a)); j["callers"][std::to_string(f.start_of(a))] = f.callers(f.start_of(a)); }
    for (auto c : cand) {
      auto o = traced.tools.screen(traced.toolchain, traced.kernel, traced.limits.at_most(0.12), "", f.place_of(c));
      j["cure"][std::to_string(c)] = is_right(o, traced.kernel) ? 2 : o.signature() == traced.signature ? 0 : traced.is_like(o) ? 3 : 1;
    }
    j["stock"] = traced.needs_stock;
    j["t"] = now() - t;
    write_file(dump, j.dump());
  }
  name_suspects(culprit, ranked, tracer.functions());
  if (!ranked.empty() && failure.signature.is_wrong() && !step.dag_combine && failure.kernel.configuration.opt.empty())
    culprit.pass = unskippable_pass_at(traced, tracer.functions().place_of(ranked.front().blocks.front()));
  if (FunctionTable::has_names(*culprit.traced)) name_stack(culprit, spectrum.own(), tracer.functions());
  culprit.blame = {tracer.library_id(), blamed_blocks(ranked)};
  return culprit;
}

std::optional<KnownBug> find_shipped(const Failure& failure, const Culprit& culprit, const Cause& cause) {
  if (const ShippedBug* same = same_as_shipped(cause)) return KnownBug{same->file.filename(), same->url};
  std::pair<double, const ShippedBug*> best{0, nullptr};
  for (const ShippedBug& bug : shipped_bugs()) {
    if (!fails_alike(bug, cause)) continue;
    const Cause other = cause_of(bug.kernel, cause.signature);
    const bool is_alike = cause.signature.is_telling() ? other.id() == cause.id() : other.pattern() == cause.pattern();
    double likeness = is_alike ? 0.8 : 0;
    const auto is_shared = [&](const Family& family) { return has(other.families, family); };
    if (!cause.blame.blocks.empty() && (is_alike || std::ranges::any_of(cause.families, is_shared))) {
      const Failure shipped{failure.tools, *culprit.traced, bug.kernel, failure.signature, failure.limits};
      const Trace trace =
          failure.tools.tracer(*culprit.traced)
              .trace(kernel_alone(bug.kernel),
                     failure.limits.at_most(std::max(shipped.brief().seconds, kTracingSecondsOfHang / 2)));
      const auto shared =
          std::ranges::count_if(cause.blame.blocks, [&](uint32_t block) { return has(trace.blocks, block); });
      const double share = static_cast<double>(shared) / static_cast<double>(cause.blame.blocks.size());
      if (!trace.blocks.empty())
        likeness = share >= (is_alike ? 0.25 : 0.85) && shipped.shows(bug.kernel) ? share + likeness / 2 : 0;
    }
    if (likeness > best.first) best = {likeness, &bug};
  }
  return best.second == nullptr ? std::nullopt
                                : std::optional(KnownBug{best.second->file.filename(), best.second->url});
}

}  // namespace convfuzz
