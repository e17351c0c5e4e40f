#include "triage/blame/culprit.hpp"

#include <fmt/format.h>

#include <ranges>

#include "support/text.hpp"
#include "toolchains/find/discover.hpp"
#include "triage/blame/neighbours.hpp"
#include "triage/blame/spectrum.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostPassing = 80, kMostFailing = 20, kMostSuspects = 5, kMostBlamedBlocks = 48;
constexpr size_t kMostDisabled = 30, kMostDisabledOfHang = 10, kMostFrames = 10;
constexpr double kMostSeconds = 4;
// The blocks of suspects whose score is this near to the first one's stand for the bug.
constexpr double kCloseScore = 1.2;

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

/// An instance of a template is a container or a matcher, and stands for its caller.
bool can_be_suspect(const std::string& name) {
  return !name.empty() && !contains(name, "<") && !name.starts_with("std::");
}

void note_stack(std::vector<Candidate>& candidates, const Trace& own, const FunctionTable& functions) {
  int depth = 0;
  for (const uint32_t frame : own.stack | std::views::take(kMostFrames)) {
    const uint32_t function = functions.start_of(frame);
    if (!can_be_suspect(functions.name(function))) continue;
    if (std::ranges::count(candidates, function, &Candidate::function) == 0)
      candidates.push_back({function, functions.callers(function)});
    Candidate& candidate = *std::ranges::find(candidates, function, &Candidate::function);
    candidate.depth = candidate.depth.value_or(depth++);
  }
}

void note_idle(std::vector<Candidate>& candidates, const Failure& failure, Tracer& tracer) {
  std::set<uint32_t> running;
  for (const uint32_t block :
       tracer.trace_late(failure.kernel, failure.limits.at_most(1.4e-3 * protocol::kLateMilliseconds)).blocks)
    running.insert(tracer.functions().start_of(block));
  for (Candidate& candidate : candidates) candidate.is_idle = !running.empty() && !running.contains(candidate.function);
}

Candidate::Effect effect_of_disabling(const Failure& failure, const std::string& place) {
  const Outcome outcome = failure.screen(failure.kernel, "", place);
  if (is_right(outcome, failure.kernel)) return Candidate::Effect::cure;
  return outcome.signature() == failure.signature ? Candidate::Effect::none : Candidate::Effect::unknown;
}

/// The most likely comes first.
std::vector<Candidate> rank(const Failure& failure, const Spectrum& spectrum, Tracer& tracer) {
  const FunctionTable& functions = tracer.functions();
  std::vector<Candidate> all = candidates_in(spectrum.records()), best;
  if (failure.signature.kind == Signature::Kind::crash) note_stack(all, spectrum.own(), functions);
  if (failure.signature.is_endless()) note_idle(all, failure, tracer);
  std::erase_if(all, [](const Candidate& candidate) { return candidate.peak == 0 && !candidate.depth; });
  std::ranges::stable_sort(all, std::greater(), &Candidate::score);
  for (Candidate& candidate : all) {
    if (best.size() == (failure.signature.is_endless() ? kMostDisabledOfHang : kMostDisabled)) break;
    // No cure could then bring it among the suspects.
    if (best.size() >= kMostSuspects && candidate.score() + Candidate::kWorthOfCure < best[kMostSuspects - 1].score())
      break;
    if (!can_be_suspect(functions.name(candidate.function))) continue;
    if (!failure.needs_stock) candidate.effect = effect_of_disabling(failure, functions.place_of(candidate.function));
    best.insert(std::ranges::upper_bound(best, candidate.score(), std::greater(), &Candidate::score), candidate);
  }
  return best;
}

/// Bisection stops at the pass that trips over bad code where it cannot skip the one that has made it. So a cure in
/// such a pass counts as much. Any change of registers may hide a fault.
void credit_unskippable_passes(std::vector<Candidate>& ranked, const Failure& failure, const FirstBadStep& step,
                               const FunctionTable& functions) {
  if (step.of_kernel_alone.before.empty() || step.dag_combine || !failure.signature.is_wrong()) return;
  for (Candidate& candidate : ranked | std::views::take(kMostSuspects)) {
    if (candidate.effect != Candidate::Effect::cure || candidate.step != BlockRecord::Step::none) continue;
    const std::string pass = unskippable_pass_at(failure, step, functions.place_of(candidate.blocks.front()));
    if (!pass.empty() && !contains(pass, "Register")) candidate.step = BlockRecord::Step::combine;
  }
  std::ranges::stable_sort(ranked, std::greater(), &Candidate::score);
}

void name_suspects(Culprit& culprit, const std::vector<Candidate>& ranked, const FunctionTable& functions) {
  for (const Candidate& candidate : ranked) {
    const std::string name = functions.name(candidate.function);
    if (culprit.suspects.size() < kMostSuspects && !has(culprit.suspects, name)) culprit.suspects.push_back(name);
  }
}

void name_stack(Culprit& culprit, const Trace& own, const FunctionTable& functions) {
  for (const uint32_t address : own.stack) {
    const std::string name = functions.name(functions.start_of(address));
    if (!name.empty() && name != "llvm::report_fatal_error") culprit.stack.push_back(name);
  }
}

std::vector<uint32_t> blamed_blocks(const std::vector<Candidate>& ranked) {
  std::vector<uint32_t> blocks;
  for (const Candidate& candidate : ranked | std::views::take(kMostSuspects)) {
    if (candidate.score() < ranked.front().score() - kCloseScore) break;
    std::ranges::copy(candidate.blocks | std::views::take(kMostBlamedBlocks / 2), std::back_inserter(blocks));
    if (candidate.blocks.empty()) blocks.push_back(candidate.function);
  }
  blocks.resize(std::min(blocks.size(), kMostBlamedBlocks));
  std::ranges::sort(blocks);
  return blocks;
}

}  // namespace

Culprit find_culprit(const Failure& failure, const std::deque<Variant>& variants) {
  const Toolchain& own = failure.toolchain;
  if (!WarmCompiler::suits(own, {failure.kernel}))
    return {.note = own.is_opaque() ? fmt::format("this LLVM cannot be traced: {}", kWhyOpaque)
                                    : "only a fresh process takes its flags, and that is not traced"};
  const FirstBadStep step = find_first_bad_step(failure);
  Culprit culprit{.dag_combine = step.dag_combine, .traced = with_symbols(own), .pass = step.pass};
  std::optional<Failure> on_twin;
  if (culprit.traced && culprit.traced->llc != own.llc)
    on_twin.emplace(failure_of(failure.tools, *culprit.traced, failure.kernel, failure.signature, failure.limits));
  if (!culprit.traced) {
    culprit.note = fmt::format(
        "this libLLVM is stripped, and names only what it exports: `convfuzz toolchains install {}` adds a twin with "
        "symbols",
        own.major);
  } else if (on_twin && (on_twin->needs_stock || failure.signature.is_endless()) && !on_twin->shows(failure.kernel)) {
    culprit.note = fmt::format("this libLLVM is stripped, and its twin with symbols, {}, does not fail alike",
                               culprit.traced->version);
    on_twin.reset();
    culprit.traced.reset();
  } else {
    culprit.note = "named as in LLVM " + culprit.traced->version;
  }
  if (!culprit.traced) culprit.traced = own;
  const Failure& traced = on_twin ? *on_twin : failure;
  Tracer& tracer = failure.tools.tracer(*culprit.traced);
  Spectrum spectrum(traced, tracer);
  if (spectrum.own().blocks.empty())
    return {.dag_combine = step.dag_combine, .note = "it could not be traced", .pass = step.pass};
  const double deadline = now() + kMostSeconds;
  std::deque<Variant> all = neighbours_of(traced);
  all.insert(all.begin(), variants.begin(),
             variants.begin() + std::min<ptrdiff_t>(std::ssize(variants), kMostPassing / 2));
  add_variants(spectrum, traced, all, deadline);
  spectrum.add(step);
  const FunctionTable& functions = tracer.functions();
  std::vector<Candidate> ranked = rank(traced, spectrum, tracer);
  credit_unskippable_passes(ranked, traced, step, functions);
  name_suspects(culprit, ranked, functions);
  if (FunctionTable::has_names(*culprit.traced)) name_stack(culprit, spectrum.own(), functions);
  culprit.blame = {tracer.library_id(), blamed_blocks(ranked)};
  if (ranked.empty() || ranked.front().effect != Candidate::Effect::cure) return culprit;
  const Candidate& first = ranked.front();
  culprit.cure = functions.place_of(first.function);
  if (!failure.signature.is_wrong() || step.dag_combine) return culprit;
  if (std::string pass = unskippable_pass_at(traced, step, functions.place_of(first.blocks.front())); !pass.empty())
    culprit.pass = std::move(pass);
  return culprit;
}

}  // namespace convfuzz
