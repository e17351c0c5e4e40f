#include "toolchains/batch/executor.hpp"

#include <numeric>

#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/run/instruction_sets.hpp"

namespace convfuzz {
namespace {

// Some ten times what a healthy compile takes, in seconds. In a whole kernel the instructions share long blocks.
constexpr double kAllowedToStart = 0.07, kAllowedInPart = 0.0002, kAllowedInWhole = 0.001;
// Unrolling and vectorizing make many times as much code.
constexpr double kAllowedWithOpt = 12;

std::vector<size_t> without(std::vector<size_t> all, const std::vector<size_t>& some) {
  std::erase_if(all, [&](size_t index) { return has(some, index); });
  return all;
}

/// "t5" for "t5.loop": a function that a part calls goes with the part.
std::string owner_of(const std::string& function) { return function.substr(0, function.find('.')); }

std::map<std::string, CompiledFunction> read_parts(std::string_view object) {
  std::map<std::string, CompiledFunction> parts;
  for (auto& [name, code] : read_functions(object)) parts[owner_of(name)] += code;
  return parts;
}

/// The same for what `opt` has printed.
std::map<std::string, CompiledFunction> read_optimized_parts(std::string_view text) {
  std::map<std::string, CompiledFunction> parts;
  for (size_t start = 0; (start = text.find("\ndefine ", start)) != std::string_view::npos;) {
    const size_t name = text.find('@', start) + 1;
    start = text.find("\n}", name);
    const std::string_view function = text.substr(name, start - name);
    parts[owner_of(std::string(function.substr(0, function.find('('))))] +=
        {.digest = std::hash<std::string_view>()(function),
         .size = static_cast<int>(std::ranges::count(function, '\n'))};
  }
  return parts;
}

void note_code(Executor::Result& result, CompiledFunction code) {
  result.opcodes = std::move(code.opcodes);
  result.digest = code.digest;
  result.size = code.size;
}

/// Moves the hits of watched blocks to a result.
void take_watched(std::vector<uint32_t>& hits, Executor::Result& result) {
  for (const uint32_t hit : hits) {
    if (!protocol::is_watched_hit(hit)) continue;
    result.watched.push_back(hit & ~(protocol::kWatchedHit | protocol::kHitInOpt));
    result.is_watched_in_llc = result.is_watched_in_llc || (hit & protocol::kHitInOpt) == 0;
  }
  std::erase_if(hits, protocol::is_watched_hit);
  std::ranges::sort(result.watched);
  result.watched.erase(std::unique(result.watched.begin(), result.watched.end()), result.watched.end());
}

/// Whether the outcome is one of the object as a whole, whichever function is called.
bool concerns_object(const Execution& run) {
  using enum NotRun::Reason;
  return run.result == Execution::Result::foreign_instruction || run.lacked(missing_symbol) ||
         run.lacked(float16_helpers) || run.lacked(no_float_registers) || run.lacked(relocation);
}

}  // namespace

Outcome Executor::compile(const Kernel& kernel, Emit emit, double allowance, const char* watch) {
  on_phase(Phase::packing);
  const double seconds =
      patience_ * (kernel.configuration.opt.empty() ? kAllowedToStart + allowance
                                                    : 2 * kAllowedToStart + kAllowedWithOpt * allowance);
  Outcome outcome =
      tools_.compile(toolchain_, {.kernel = kernel, .emit = emit, .watch = watch}, limits_.at_most(seconds));
  on_phase(outcome.verdict == Verdict::hang ? Phase::timing_out : Phase::compiling);
  return outcome;
}

Execution Executor::execute(std::string_view object, const Kernel& kernel, std::string* outputs) {
  const auto run_on = [&](const Launcher& where) {
    return tools_.execute(object, kernel, where, limits_.at_most(2 * patience_), outputs);
  };
  // qemu has no AVX-512, so asking it would only take time.
  Execution execution = kernel.has_feature("avx512f") && launcher(kernel).is_native()
                            ? run_on(launcher(kernel))
                            : with_emulator_as_fallback(kernel, launcher(kernel), run_on);
  on_phase(Phase::running);
  return execution;
}

Executor::Result Executor::run(const Kernel& whole) {
  const double start = now();
  Result result{compile(whole, Emit::object, kAllowedInWhole * whole.ir.facts().instructions, "")};
  Outcome& outcome = result.outcome;
  result.new_blocks = tools_.take_hits(toolchain_);
  take_watched(result.new_blocks, result);
  if (!result.new_blocks.empty()) result.covering = whole;
  note_code(result, read_code(outcome.output));
  if (outcome.verdict == Verdict::ok)
    outcome.record(whole.harness ? execute(outcome.output, whole, nullptr) : NotRun{NotRun::Reason::no_main});
  outcome.output.clear();
  if (outcome.failed() || outcome.rejected()) {
    Failure failure{whole, outcome, std::nullopt, now() - start, result.watched};
    if (outcome.verdict != Verdict::wrong) failure.kernel.harness.reset();
    on_failure(std::move(failure));
  }
  return result;
}

std::vector<Executor::Result> Executor::run(std::span<const Part* const> parts, const Configuration& configuration) {
  parts_ = parts;
  configuration_ = configuration;
  results_.assign(parts.size(), {});
  Indices all(parts.size());
  std::iota(all.begin(), all.end(), 0);
  // `opt` would move code from one part of a function to another.
  run_parts(std::move(all), configuration.opt.empty() ? most_in_function : 1);
  return std::move(results_);
}

void Executor::run_parts(Indices indices, size_t in_function) {
  const bool runs_all = !is_worth_running && !ends_after_opt;
  std::erase_if(indices,
                [&](size_t index) { return !is_wanted(index) || (runs_all && parts_[index]->trials().empty()); });
  if (indices.empty()) return;
  Attempt attempt{.pack = {parts_, indices, in_function}, .start = now()};
  attempt.kernel = {attempt.pack.code(), configuration_};
  attempt.compiled = compile(attempt.kernel, ends_after_opt ? Emit::ir : Emit::object,
                             kAllowedInPart * attempt.kernel.ir.facts().instructions, protocol::kMarkOwners);
  credit_blocks(attempt.pack);
  if (attempt.compiled.verdict != Verdict::ok) return find_failing_compile(attempt, std::move(indices), in_function);
  if (wants_opcodes) {
    auto compiled = (ends_after_opt ? read_optimized_parts : read_parts)(attempt.compiled.output);
    for (const size_t index : indices) note_code(results_[index], std::move(compiled[Pack::name_of(index)]));
  }
  if (const Indices called = choose_calls(std::move(indices)); !called.empty())
    make_calls(attempt, called, in_function);
}

Executor::Indices Executor::choose_calls(Indices indices) {
  std::erase_if(indices, [&](size_t index) {
    Result& result = results_[index];
    result.is_passed_over = ends_after_opt || (is_worth_running && !is_worth_running(index, result));
    if (result.is_passed_over) result.outcome = {};
    return result.is_passed_over || parts_[index]->trials().empty();
  });
  on_phase(Phase::packing);
  return indices;
}

void Executor::credit_blocks(const Pack& pack) {
  std::map<size_t, std::vector<uint32_t>> by_owner;
  const std::vector<uint32_t> hits = tools_.take_hits(toolchain_);
  // A build that exports nothing of LLVM does not say where it is.
  size_t owner = has(hits, protocol::kOwnerFollows) ? protocol::kNoOwner : pack.functions().front().number;
  for (size_t at = 0; at < hits.size(); ++at) {
    if (hits[at] != protocol::kOwnerFollows) {
      by_owner[owner].push_back(hits[at]);
    } else if (++at < hits.size()) {
      owner = hits[at];
    }
  }
  for (const Pack::Function& function : pack.functions()) {
    for (const size_t member : function.members) {
      if (by_owner.contains(member)) take_watched(by_owner[member], results_[member]);
    }
    if (by_owner.contains(function.number)) take_watched(by_owner[function.number], results_[function.members.front()]);
  }
  std::erase_if(by_owner, [](const auto& entry) { return entry.second.empty(); });
  const auto credit = [&](size_t member, size_t number, const Pack::Function& covering) {
    Result& result = results_[member];
    result.new_blocks.insert(result.new_blocks.end(), by_owner[number].begin(), by_owner[number].end());
    if (!result.covering) result.covering = pack.kernel_of(covering, configuration_);
  };
  for (const Pack::Function& function : pack.functions()) {
    for (const size_t member : function.members) {
      if (by_owner.contains(member)) credit(member, member, {member, {member}});
    }
    // Only instruction selection takes a shared function part by part. What is new after it mostly comes of a part that
    // was new there too.
    const auto is_new = [&](size_t member) { return by_owner.contains(member); };
    if (by_owner.contains(function.number) && std::ranges::none_of(function.members, is_new))
      credit(function.members.front(), function.number, function);
  }
}

/// Reports a failure of a function. If it is a shared one, the `suspects` in it are first tried in functions of their
/// own, and it is reported as a whole only when none of them fails there.
void Executor::fail(const Attempt& attempt, const Pack::Function& function, Failure failure, const Indices& suspects) {
  failure.lost_seconds = failure.outcome.verdict == Verdict::wrong ? 0 : now() - attempt.start;
  if (function.members.size() == 1) {
    // It has been compiled before the interpreter was asked, and is nothing that a user would write.
    if (parts_[function.members.front()]->trials().empty()) return static_cast<void>(++failures_);
    failure.part = function.members.front();
    results_[*failure.part].outcome = failure.outcome;
    failure.watched = results_[*failure.part].watched;
  } else {
    const int before = failures_;
    try {
      run_parts(suspects, 1);
    } catch (const Interrupted&) {
      if (failures_ == before) on_failure(std::move(failure));
      throw;
    }
    // Parts that are each quick enough can be slow together.
    if (failures_ > before || is_endless(failure.outcome.verdict)) return;
  }
  ++failures_;
  on_failure(std::move(failure));
}

void Executor::find_failing_compile(const Attempt& attempt, Indices indices, size_t in_function) {
  const Outcome& outcome = attempt.compiled;
  const std::vector<Pack::Function>& functions = attempt.pack.functions();
  const auto named =
      functions.size() == 1 ? functions.begin() : std::ranges::find_if(functions, [&](const Pack::Function& function) {
        return Pack::name_of(function.number) == owner_of(outcome.symptom.function);
      });
  const bool is_failure = outcome.failed() || outcome.rejected();
  if (!is_failure && indices.size() == 1) {
    results_[indices.front()].outcome = outcome;
  } else if (named != functions.end() && is_failure && (functions.size() == 1 || !is_endless(outcome.verdict))) {
    fail(attempt, *named, {attempt.pack.kernel_of(*named, configuration_), outcome}, named->members);
    run_parts(without(std::move(indices), named->members), in_function);
  } else if (named != functions.end() && is_failure) {
    // Which function meets the time limit is chance if many are slow, so it gets a compile of its own.
    run_parts(named->members, 1);
    run_parts(without(std::move(indices), named->members), in_function);
  } else {
    const Indices half(indices.begin(), indices.begin() + std::ssize(indices) / 2);
    const int before = failures_;
    const auto report_whole = [&] {
      if (failures_ > before || !outcome.signature().is_telling()) return;
      ++failures_;
      on_failure({{attempt.kernel.ir.text(), configuration_}, outcome, std::nullopt, now() - attempt.start});
    };
    try {
      run_parts(half, in_function);
      run_parts(without(std::move(indices), half), in_function);
    } catch (const Interrupted&) {
      report_whole();
      throw;
    }
    report_whole();
  }
}

bool Executor::is_runnable(Attempt& attempt, const Execution& first_run, size_t in_function) {
  const std::vector<Pack::Function>& functions = attempt.pack.functions();
  const bool is_foreign = first_run.result == Execution::Result::foreign_instruction;
  if (!concerns_object(first_run) || (functions.size() == 1 && functions[0].members.size() == 1 && !is_foreign))
    return true;
  auto compiled = read_parts(attempt.compiled.output);
  const auto stands_in_the_way = [&](const Pack::Function& function) {
    const CompiledFunction& code = compiled[Pack::name_of(function.number)];
    if (is_foreign) return missing_feature(code.features, attempt.kernel).has_value();
    if (!first_run.lacked(NotRun::Reason::no_float_registers)) return code.calls_out;
    return attempt.pack.kernel_of(function, configuration_).ir.facts().has_floats;
  };
  if (std::ranges::none_of(functions, stands_in_the_way)) return true;
  Outcome outcome;
  outcome.record(first_run);
  Indices rest;
  for (const Pack::Function& function : functions) {
    const size_t first = function.members.front();
    if (!stands_in_the_way(function)) {
      rest.insert(rest.end(), function.members.begin(), function.members.end());
    } else if (is_foreign) {
      if (parts_[first]->trials().empty()) continue;
      fail(attempt, function, {attempt.pack.program_of(function, configuration_, first, 0), outcome}, function.members);
    } else if (function.members.size() > 1) {
      run_parts(function.members, 1);
    } else {
      results_[first].outcome = outcome;
    }
  }
  run_parts(std::move(rest), in_function);
  return false;
}

void Executor::make_calls(Attempt& attempt, const Indices& members, size_t in_function) {
  const Pack& pack = attempt.pack;
  attempt.kernel.harness = pack.harness_for(members);
  std::string memory;
  const Execution run = execute(attempt.compiled.output, attempt.kernel, &memory);
  if (!is_runnable(attempt, run, in_function)) return;
  const bool has_ended = run.ran() && (!run.went_wrong() || run.result == Execution::Result::wrong_result);
  if (!has_ended && members.size() > 1 && (run.ran() || run.lacked(NotRun::Reason::lacks_instruction))) {
    // One call has kept the others from being made.
    for (const size_t member : members) make_calls(attempt, {member}, in_function);
    return;
  }
  const auto wrong = has_ended ? pack.judge(members, memory) : std::vector<std::optional<size_t>>(members.size());
  for (size_t at = 0; at < members.size(); ++at) {
    const size_t member = members[at];
    Outcome& outcome = results_[member].outcome = {};
    outcome.record(wrong[at] || !has_ended ? run : Execution::Result::right);
    if (!outcome.failed()) continue;
    const auto function =
        std::ranges::find_if(pack.functions(), [&](const Pack::Function& other) { return has(other.members, member); });
    Kernel program = pack.program_of(*function, configuration_, member, wrong[at].value_or(0));
    // A fault does not say which trial it came of.
    for (size_t trial = 1; !has_ended && trial < parts_[member]->trials().size(); ++trial) {
      if (program.harness && tools_.screen(toolchain_, program, limits_.at_most(2 * patience_)).failed()) break;
      program = pack.program_of(*function, configuration_, member, trial);
    }
    fail(attempt, *function, {std::move(program), outcome}, {member});
  }
}

}  // namespace convfuzz
