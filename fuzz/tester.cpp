#include "fuzz/tester.hpp"

#include <numeric>
#include <ranges>

#include "corpus/inputs.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"

namespace convfuzz {
namespace {

constexpr size_t kPartsInFunction = 8;
// In percent: the mutants that a twin sees; the batches that go through `llc` too though the focus seems to be in
// `opt`; and the rounds in which even what has not run the focus is executed.
constexpr int kMutantsForTwin = 30, kWholeCompiles = 2, kWholeRuns = 12;
// In seconds: how long a compile may take before it counts as waste, and what a repeat wastes besides its compile.
constexpr double kQuickCompile = 0.03, kCostOfRepeat = 0.02, kMostWasteOfTriage = 0.3;
// What testing one kernel costs, in seconds.
constexpr double kCost = 0.004, kCostWithOpt = 0.025;

}  // namespace

Tester::Tester(Assignment& assignment, const Store& store, LiveTally& tally, TriageQueue& queue, const Aim* aim)
    : plan_(assignment.plan), store_(store), tally_(tally), queue_(queue), aim_(aim), random_(~plan_.seed) {
  for (const auto& [llc, files] : assignment.coverage) tools_.cover(llc, files);
  if (plan_.is_patch) old_build_.emplace(*plan_.baseline, plan_.limits, store, tally);
}

std::vector<Tester::Result> Tester::test(const Batch& drawn, std::string_view source, bool wants_opcodes, bool aimed) {
  Batch batch = drawn;
  for (Draft& draft : batch.drafts) {
    if (draft.whole && draft.whole->source && !launcher(*draft.whole).failure)
      draft.whole->harness = make_harness(*draft.whole->source);
  }
  std::vector<Result> results(batch.drafts.size());
  const std::vector<bool> wanted = scout(batch, results, aimed);
  const auto is_wanted = [&](size_t index) { return wanted[index]; };
  // Newest first: that version names a bug.
  for (const Toolchain& toolchain : plan_.toolchains | std::views::reverse) {
    for (const Round& round : rounds_of(batch, toolchain, results, is_wanted))
      test(round, source,
           round.drafts[0]->whole || (wants_opcodes && &round.configuration == batch.configurations.data()));
  }
  return results;
}

std::vector<Tester::Round> Tester::rounds_of(const Batch& batch, const Toolchain& toolchain,
                                             std::vector<Result>& results,
                                             const std::function<bool(size_t)>& is_wanted) {
  std::vector<Round> rounds;
  for (const Configuration& configuration : batch.configurations) {
    if (toolchain.major < batch.version || toolchain.lacks(configuration)) continue;
    const bool is_first = &configuration == batch.configurations.data();
    // A failure to compile wastes what was compiled before it, so the likeliest go first.
    std::vector<std::pair<double, size_t>> order;
    for (size_t index = 0; index < results.size(); ++index) {
      const Draft& draft = batch.drafts[index];
      if (draft.part && (is_first || (draft.is_portable && !draft.is_costly)) && is_wanted(index))
        order.emplace_back(-steering_for(toolchain, configuration).expected_waste(draft.traits), index);
    }
    if (order.empty()) continue;
    std::ranges::sort(order);
    Round& round = rounds.emplace_back(Round{toolchain, configuration});
    for (const size_t index : order | std::views::values) {
      round.drafts.push_back(&batch.drafts[index]);
      round.results.push_back(&results[index]);
    }
  }
  for (size_t index = 0; index < results.size(); ++index) {
    const Draft& draft = batch.drafts[index];
    if (draft.whole && toolchain.major >= draft.whole->since && !lacks(toolchain, *draft.whole) && is_wanted(index))
      rounds.push_back({toolchain, draft.whole->configuration, {&draft}, {&results[index]}});
  }
  return rounds;
}

std::vector<Executor::Result> Tester::run(Executor& executor, const Round& round) {
  if (round.drafts[0]->whole) return {executor.run(*round.drafts[0]->whole)};
  std::vector<const Part*> parts;
  for (const Draft* draft : round.drafts) parts.push_back(draft->part.get());
  return executor.run(parts, round.configuration);
}

std::optional<ir::Code> Tester::optimize(const Kernel& kernel) {
  const Toolchain& toolchain = plan_.focus->toolchain;
  const Outcome outcome =
      tools_.compile(toolchain, {kernel, Emit::ir}, plan_.limits.at_most(10 * kQuickCompile * slowness_));
  tools_.take_hits(toolchain);
  tally_.spent_on(Tally::llvm);
  return outcome.verdict == Verdict::ok ? std::optional(ir::Code(outcome.output)) : std::nullopt;
}

std::vector<bool> Tester::scout(const Batch& batch, std::vector<Result>& results, bool aimed) {
  std::vector<bool> wanted(results.size(), true);
  if (!plan_.focus) return wanted;
  const Toolchain& watched = plan_.focus->toolchain;
  // A stripped build cannot be aimed at. Its twin picks out the fresh kernels for it, and sees some of the mutants.
  const bool has_twin = std::ranges::count(plan_.toolchains, watched.llc, &Toolchain::llc) == 0;
  // `llc` takes many times as long as one pass of `opt`.
  const bool ends_after_opt = aim_->is_within_opt() && !batch.configurations.empty() &&
                              !batch.configurations.front().opt.empty() && !random_.percent(kWholeCompiles);
  if (!ends_after_opt && (!has_twin || (aimed && !random_.percent(kMutantsForTwin)))) return wanted;
  for (const Round& round : rounds_of(batch, watched, results, [](size_t) { return true; }))
    scout(round, ends_after_opt);
  const auto is_of_interest = [&](const Sighting& one) {
    return old_build_ ? one.difference.has_value() : aim_->touches(one.blocks);
  };
  for (size_t index = 0; index < results.size() && (ends_after_opt || !aimed); ++index)
    wanted[index] = !results[index].is_good_parent || std::ranges::any_of(results[index].sightings, is_of_interest);
  return wanted;
}

void Tester::scout(const Round& round, bool ends_after_opt) {
  const double start = now();
  Executor executor(tools_, round.toolchain, plan_.limits, slowness_);
  executor.on_phase = [&](Executor::Phase phase) { note_phase(phase); };
  executor.is_worth_running = [](size_t, const Executor::Result&) { return false; };
  executor.ends_after_opt = ends_after_opt;
  executor.wants_opcodes = plan_.is_patch;
  std::vector<Executor::Result> seen = run(executor, round);
  note_sightings(round, seen, ends_after_opt, start);
  for (size_t index = 0; index < seen.size(); ++index) {
    Result& result = *round.results[index];
    result.is_good_parent = result.is_good_parent && !seen[index].outcome.failed();
    if (seen[index].outcome.verdict != Verdict::ok) continue;
    if (round.toolchain.llc == plan_.toolchains.back().llc) {
      note_result(seen[index], round, index);
    } else if (seen[index].covering) {
      result.covering.push_back(std::move(*seen[index].covering));
    }
  }
}

void Tester::test(const Round& round, std::string_view source, bool wants_opcodes) {
  const double start = now();
  const Draft& first = *round.drafts.front();
  const Steering& steering = steering_for(round.toolchain, round.configuration);
  // Each draws its lot once. What is learned from one failure can then withdraw its like from the same batch.
  std::vector<double> lots;
  for (const Draft* draft : round.drafts)
    lots.push_back(plan_.blind || draft->is_given ? 0 : static_cast<double>(random_.below(1000)) / 1000);
  Executor executor(tools_, round.toolchain, plan_.limits, slowness_ * (first.is_given ? 4 : 1));
  executor.is_wanted = [&](size_t index) { return lots[index] < steering.share_to_test(round.drafts[index]->traits); };
  executor.on_phase = [&](Executor::Phase phase) { note_phase(phase); };
  executor.on_failure = [&](Executor::Failure failure) { note_failure(std::move(failure), round, source); };
  executor.wants_opcodes = wants_opcodes || plan_.is_patch;
  // Fresh processes take most of their time to start, so sharing functions gains them nothing.
  executor.most_in_function =
      executor.wants_opcodes || is_watched(round) || round.toolchain.is_opaque() ? 1 : kPartsInFunction;
  if (is_watched(round) && aim_->has_met_change() && !random_.percent(kWholeRuns) &&
      !(old_build_ && old_build_->differs_untouched()))
    executor.is_worth_running = [&](size_t, const Executor::Result& result) { return aim_->touches(result.watched); };
  if (first.whole && !executor.is_wanted(0)) return;
  std::vector<Executor::Result> seen = run(executor, round);
  if (is_watched(round)) note_sightings(round, seen, false, start);
  for (size_t index = 0; index < seen.size(); ++index) note_result(seen[index], round, index);
}

void Tester::note_sightings(const Round& round, std::vector<Executor::Result>& seen, bool ends_after_opt,
                            double start) {
  std::vector<bool> touching;
  for (const Executor::Result& one : seen) touching.push_back(aim_->touches(one.watched));
  std::vector<std::optional<uint32_t>> differences(seen.size());
  if (old_build_)
    differences = old_build_->compare(round.drafts, round.configuration, seen, touching, ends_after_opt, slowness_);
  const auto size_of = [](const Draft* draft) { return draft->part ? static_cast<double>(draft->part->size()) : 1; };
  const double seconds_of_step =
      (now() - start) / std::transform_reduce(round.drafts.begin(), round.drafts.end(), 0.0, std::plus(), size_of);
  for (size_t index = 0; index < seen.size(); ++index) {
    if (seen[index].outcome.verdict != Verdict::unsupported)
      round.results[index]->sightings.push_back({round.configuration, std::move(seen[index].watched),
                                                 differences[index], seen[index].is_watched_in_llc,
                                                 seconds_of_step * size_of(round.drafts[index])});
  }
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

bool Tester::is_beside_focus(const Executor::Failure& failure, const Round& round) {
  if (!plan_.focus) return false;
  if (is_watched(round) && !aim_->touches(failure.watched)) return true;
  // Most failures that run a function owe it nothing, and then fail alike without it. A gate asks its old side.
  const Focus& focus = *plan_.focus;
  if (plan_.baseline || focus.places.empty() || focus.toolchain.major != round.toolchain.major) return false;
  const Limits limits = plan_.limits.at_most(kQuickCompile * 10 * slowness_);
  const Outcome without = tools_.screen(focus.toolchain, failure.kernel, limits, "", focus.places);
  tools_.take_hits(focus.toolchain);
  tally_.spent_on(Tally::minimizing);
  const Signature signature = failure.outcome.signature();
  return is_watched(round) ? without.signature() == signature : without.fails_like(signature);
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
  const bool is_beside = is_beside_focus(failure, round);
  const TriageQueue::Admission admission =
      queue_.add({std::move(failure.kernel), &round.toolchain, std::move(failure.outcome), traits, std::string(source),
                  draft != nullptr ? draft->simpler : nullptr, is_beside});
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
    if (outcome.verdict != Verdict::ok || outcome.executed() || seen.is_passed_over) return;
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
  const auto place =
      std::ranges::find(plan_.toolchains, round.toolchain.llc, &Toolchain::llc) - plan_.toolchains.begin();
  for (const uint32_t block : seen.new_blocks) result.new_blocks.push_back(block * 16 + place);
  if (seen.covering && !outcome.failed()) result.covering.push_back(std::move(*seen.covering));
}

void Tester::steer_away(const Incident& incident, const Traits& smallest, double seconds) {
  steering_for(*incident.toolchain, incident.kernel.configuration)
      .note_repeat(smallest, std::min(seconds / slowness_, kMostWasteOfTriage));
}

}  // namespace convfuzz
