#include "fuzz/tester.hpp"

#include <ranges>

#include "corpus/inputs.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"

namespace convfuzz {
namespace {

constexpr size_t kPartsInFunction = 8;
// In seconds: how long a compile may take before it counts as waste, and what a repeat wastes besides its compile.
constexpr double kQuickCompile = 0.03, kCostOfRepeat = 0.02, kMostWasteOfTriage = 0.3;
// What testing one kernel costs, in seconds.
constexpr double kCost = 0.004, kCostWithOpt = 0.025;

}  // namespace

Tester::Tester(Assignment& assignment, const Store& store, LiveTally& tally, TriageQueue& queue)
    : plan_(assignment.plan), store_(store), tally_(tally), queue_(queue), random_(~plan_.seed) {
  for (const auto& [llc, files] : assignment.coverage) tools_.cover(llc, files);
}

std::vector<Tester::Result> Tester::test(const Batch& batch, std::string_view source, bool wants_opcodes) {
  std::vector<Result> results(batch.drafts.size());
  // Newest first: that version names a bug.
  for (const Toolchain& toolchain : plan_.toolchains | std::views::reverse) {
    for (const Configuration& configuration : batch.configurations) {
      if (toolchain.major < batch.version || toolchain.lacks(configuration)) continue;
      Round round{toolchain, configuration};
      const bool is_first = &configuration == batch.configurations.data();
      // A failure to compile wastes what was compiled before it, so the likeliest go first.
      std::vector<std::pair<double, size_t>> order;
      for (size_t index = 0; index < results.size(); ++index) {
        const Draft& draft = batch.drafts[index];
        if (draft.part && (is_first || (draft.is_portable && !draft.is_costly)))
          order.emplace_back(-steering_for(toolchain, configuration).expected_waste(draft.traits), index);
      }
      std::ranges::sort(order);
      for (const size_t index : order | std::views::values) {
        round.drafts.push_back(&batch.drafts[index]);
        round.results.push_back(&results[index]);
      }
      test(round, source, wants_opcodes && is_first);
    }
  }
  for (size_t index = 0; index < results.size(); ++index) {
    if (!batch.drafts[index].whole) continue;
    Draft draft = batch.drafts[index];
    Kernel& kernel = *draft.whole;
    if (kernel.source && !launcher(kernel).failure) kernel.harness = make_harness(*kernel.source);
    for (const Toolchain& toolchain : plan_.toolchains | std::views::reverse) {
      if (toolchain.major >= kernel.since && !lacks(toolchain, kernel))
        test({toolchain, kernel.configuration, {&draft}, {&results[index]}}, source, true);
    }
  }
  return results;
}

void Tester::test(const Round& round, std::string_view source, bool wants_opcodes) {
  if (round.drafts.empty()) return;
  const Draft& first = *round.drafts.front();
  const Steering& steering = steering_for(round.toolchain, round.configuration);
  // Each draws its lot once. What is learned from one failure can then withdraw its like from the same batch.
  std::vector<double> lots;
  std::vector<const Part*> parts;
  for (const Draft* draft : round.drafts) {
    lots.push_back(plan_.blind || draft->is_given ? 0 : static_cast<double>(random_.below(1000)) / 1000);
    parts.push_back(draft->part.get());
  }
  Executor executor(tools_, round.toolchain, plan_.limits, slowness_ * (first.is_given ? 4 : 1));
  executor.is_wanted = [&](size_t index) { return lots[index] < steering.share_to_test(round.drafts[index]->traits); };
  executor.on_phase = [&](Executor::Phase phase) { note_phase(phase); };
  executor.on_failure = [&](Executor::Failure failure) { note_failure(std::move(failure), round, source); };
  executor.wants_opcodes = wants_opcodes;
  // Stock tools take most of their time to start, so sharing functions gains them nothing.
  executor.most_in_function = wants_opcodes || round.toolchain.library.empty() ? 1 : kPartsInFunction;
  if (first.whole && !executor.is_wanted(0)) return;
  std::vector<Executor::Result> results =
      first.whole ? std::vector{executor.run(*first.whole)} : executor.run(parts, round.configuration);
  for (size_t index = 0; index < results.size(); ++index) note_result(results[index], round, index);
}

Steering& Tester::steering_for(const Toolchain& toolchain, const Configuration& configuration) {
  const bool has_opt = !configuration.opt.empty();
  return steering_.try_emplace({toolchain.label, configuration.arch(), has_opt}, has_opt ? kCostWithOpt : kCost)
      .first->second;
}

void Tester::note_phase(Executor::Phase phase) {
  using enum Executor::Phase;
  tally_.spent_on(phase == packing      ? Tally::generating
                  : phase == compiling  ? Tally::llvm
                  : phase == timing_out ? Tally::timeouts
                                        : Tally::executing);
  // When most compiles time out, it is the machine that is slow: a small board, or an emulator.
  in_time_ += phase == compiling ? 1 : phase == timing_out ? -1 : 0;
  if (in_time_ >= 0) return;
  in_time_ = 0;
  slowness_ = std::min(4 * slowness_, 256.0);
}

void Tester::note_failure(Executor::Failure failure, const Round& round, std::string_view source) {
  if (failure.outcome.rejected()) {
    if (source.empty()) return;  // A newer LLVM may have left it in the corpus.
    tally_.count(&Tally::invalid);
    return store_.keep_own_bug(failure.kernel, failure.outcome.log + as_lit_test(failure.kernel), ".log");
  }
  const double start = now();
  const Draft* draft = failure.part ? round.drafts[*failure.part] : round.drafts[0]->whole ? round.drafts[0] : nullptr;
  const Traits traits = draft != nullptr ? draft->traits : traits_of(failure.kernel);
  const TriageQueue::Admission admission =
      queue_.add({std::move(failure.kernel), &round.toolchain, std::move(failure.outcome), traits, std::string(source),
                  draft != nullptr ? draft->simpler : nullptr});
  const double waste = (failure.lost_seconds + now() - start + (admission.is_news ? 0 : kCostOfRepeat)) / slowness_;
  Steering& steering = steering_for(round.toolchain, round.configuration);
  admission.trigger ? steering.note_repeat(*admission.trigger, waste) : steering.note_waste(traits, waste);
}

void Tester::note_result(Executor::Result& seen, const Round& round, size_t index) {
  const Draft& draft = *round.drafts[index];
  Outcome& outcome = seen.outcome;
  if (outcome.verdict == Verdict::unsupported && outcome.obstacle == Obstacle::none) return;
  NotRun& not_run = outcome.execution.not_run;
  if (draft.whole && draft.whole->source && outcome.execution.lacked(NotRun::Reason::no_main))
    not_run = launcher(*draft.whole).failure.value_or(why_no_harness(*draft.whole->source));
  tally_.change([&](Tally& tally) {
    ++tally.compiles;
    tally.executed += outcome.executed() ? 1 : 0;
    if (outcome.verdict != Verdict::ok || outcome.executed()) return;
    ++tally.compiled_only;
    ++tally.not_run[not_run.reason];
  });
  if (outcome.execution.lacked(NotRun::Reason::lacks_instruction) && round.configuration.features.empty())
    plan_.setup.cannot_run.insert(round.configuration.cpu);

  Steering& steering = steering_for(round.toolchain, round.configuration);
  steering.note_tested(draft.traits);
  const double quick = kQuickCompile * (round.toolchain.library.empty() ? 2 : 1);
  const bool is_slow = draft.whole && !outcome.failed() && outcome.seconds > quick;
  if (is_slow) steering.note_waste(draft.traits, (outcome.seconds - quick) / slowness_);

  Result& result = *round.results[index];
  result.tested = true;
  const bool is_costly = draft.is_costly || (draft.whole && outcome.seconds > 2 * quick && seen.new_blocks.empty());
  result.is_good_parent = result.is_good_parent && !outcome.failed() && !is_costly;
  if (result.opcodes.empty()) result.opcodes = std::move(seen.opcodes);
  for (const uint32_t block : seen.new_blocks)
    result.new_blocks.push_back(block * 16 + (&round.toolchain - plan_.toolchains.data()));
  if (seen.covering && !outcome.failed()) result.covering.push_back(std::move(*seen.covering));
}

void Tester::steer_away(const Incident& incident, const Traits& smallest, double seconds) {
  steering_for(*incident.toolchain, incident.kernel.configuration)
      .note_repeat(smallest, std::min(seconds / slowness_, kMostWasteOfTriage));
}

}  // namespace convfuzz
