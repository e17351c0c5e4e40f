#include "triage/batch.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "ir/calls/replay.hpp"
#include "support/text.hpp"
#include "toolchains/binary/machine_code.hpp"

namespace convfuzz {
namespace {

// Some ten times what a healthy compile takes, in seconds.
constexpr double kStartUp = 0.08, kOneTile = 0.004;

// Calls each tile on each of its memories, which lie end to end.
constexpr std::string_view kDriver = R"(define void @harness.run(i8* %all) noinline optnone {{
entry:
  br label %call
call:
  %i = phi i64 [ 0, %entry ], [ %next, %call ]
  %memory = phi i8* [ %all, %entry ], [ %after, %call ]
  %tile = udiv i64 %i, {1}
  %code.at = getelementptr [{0} x void (i8*)*], [{0} x void (i8*)*]* @harness.tiles, i64 0, i64 %tile
  %size.at = getelementptr [{0} x i64], [{0} x i64]* @harness.sizes, i64 0, i64 %tile
  %code = load void (i8*)*, void (i8*)** %code.at
  %size = load i64, i64* %size.at
  call void %code(i8* %memory)
  %after = getelementptr i8, i8* %memory, i64 %size
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, {2}
  br i1 %done, label %end, label %call
end:
  ret void
}}
@harness.tiles = internal constant [{0} x void (i8*)*] [{3}]
@harness.sizes = internal constant [{0} x i64] [{4}]
)";

std::string tile_name(size_t index) { return fmt::format("t{}", index); }

ir::Environment environment_for(const tile::Dialect& dialect) {
  ir::Environment environment = environment_of(dialect.configuration);
  environment.vscale = dialect.configuration.vscale();
  return environment;
}

ir::Module module_with(const tile::Tile& tile, const tile::Dialect& dialect) {
  static const ir::Name name("@tile");
  ir::Module module;
  tile::emit(tile, dialect, name, module);
  return module;
}

}  // namespace

std::optional<Specimen> make_specimen(tile::Tile tile, const tile::Dialect& dialect, uint64_t seed) {
  if (tile.steps.empty()) return std::nullopt;
  const ir::Module module = module_with(tile, dialect);
  std::vector<ir::Trial> trials = ir::run_trials(
      module, module.functions.back(), draw_memories(tile, dialect, seed, Specimen::kTrials), environment_for(dialect));
  if (trials.empty()) return std::nullopt;
  trials.resize(Specimen::kTrials, ir::Trial(trials.front()));
  return Specimen{std::move(tile), std::move(trials), seed};
}

Kernel kernel_of(const Specimen& specimen, const tile::Dialect& dialect, std::optional<size_t> trial) {
  const ir::Module module = module_with(specimen.tile, dialect);
  const ir::Function& function = module.functions.back();
  std::optional<ir::Call> call;
  if (trial) {
    call = ir::replay(module, function, {{specimen.trials.at(*trial).before}}, ir::Layout::roomy,
                      environment_for(dialect), SIZE_MAX);
  }
  if (!call) return {ir::Code(module), dialect.configuration, std::nullopt, nullptr, dialect.version};
  return {module.text() + ir::emit_calls(function, {&*call, 1}, ir::Layout::roomy), dialect.configuration,
          call_of_main()};
}

std::vector<TileResult> Batch::run(std::span<const Specimen* const> specimens) {
  specimens_ = specimens;
  results_.assign(specimens.size(), {});
  std::vector<size_t> all(specimens.size());
  std::iota(all.begin(), all.end(), 0);
  run_part(std::move(all));
  return std::move(results_);
}

void Batch::charge(Phase phase) const {
  if (on_phase) on_phase(phase);
}

Kernel Batch::module_of(std::span<const size_t> indices) const {
  ir::Module module;
  std::vector<std::string> pointers, sizes;
  for (const size_t index : indices) {
    tile::emit(specimens_[index]->tile, dialect_, ir::Name("@" + tile_name(index)), module);
    pointers.push_back("void (i8*)* @" + tile_name(index));
    sizes.push_back(fmt::format("i64 {}", specimens_[index]->trials[0].before.size()));
  }
  const std::string driver = fmt::format(kDriver, indices.size(), Specimen::kTrials, indices.size() * Specimen::kTrials,
                                         fmt::join(pointers, ", "), fmt::join(sizes, ", "));
  return {ir::Code(module, driver), dialect_.configuration};
}

void Batch::take_coverage(std::span<const size_t> indices, std::string_view object) {
  // What comes before the first function's selection is the work of earlier passes on any of them.
  size_t place = 0;
  for (const uint32_t block : tools_.take_new_blocks(toolchain_)) {
    if (block == protocol::kNextFunction) {
      ++place;
    } else if (place > 0 && place <= indices.size()) {
      results_[indices[place - 1]].new_blocks.push_back(block);
    }
  }
  if (!on_phase) return;
  auto opcodes = read_opcodes_by_function(object);
  for (const size_t index : indices) results_[index].opcodes = std::move(opcodes[tile_name(index)]);
}

bool Batch::execute(std::span<const size_t> indices, Kernel& kernel, std::string_view object, Execution& execution) {
  // Any byte that is expected makes the runner send the memory back.
  ir::Buffer all{.alignment = 64, .expected = "?"};
  for (const size_t index : indices) {
    for (const ir::Trial& trial : specimens_[index]->trials) all.bytes += trial.before;
  }
  kernel.harness = {"harness.run", {std::move(all)}};
  std::string outputs;
  execution = with_emulator_as_fallback(kernel, launcher(kernel), [&](const Launcher& where) {
    return tools_.execute(object, kernel, where, limits_.at_most(slowness_), &outputs);
  });
  if (execution.went_wrong() && execution.result != Execution::Result::wrong_result) return false;
  std::string_view rest = outputs;
  for (const size_t index : indices) {
    TileResult& result = results_[index];
    result.outcome = {.execution = execution.ran() ? Execution::Result::right : execution};
    for (size_t at = 0; at < Specimen::kTrials && execution.ran(); ++at) {
      const ir::Trial& trial = specimens_[index]->trials[at];
      if (!result.outcome.failed() && !trial.accepts(rest.substr(0, trial.after.size()))) {
        result.outcome.record(Execution::Result::wrong_result);
        result.trial = at;
      }
      rest.remove_prefix(trial.after.size());
    }
  }
  return true;
}

void Batch::run_part(std::vector<size_t> indices) {
  if (indices.empty() || failures_ >= most_failures) return;
  Kernel kernel = module_of(indices);
  const double allowance =
      (kStartUp + kOneTile * static_cast<double>(indices.size())) * (dialect_.configuration.opt.empty() ? 1 : 2);
  charge(Phase::emitting);
  Outcome outcome =
      tools_.compile(toolchain_, {.kernel = kernel, .emit = Emit::object, .watch = protocol::kMarkFunctions},
                     limits_.at_most(slowness_ * allowance));
  charge(outcome.verdict == Verdict::hang ? Phase::timing_out : Phase::compiling);
  take_coverage(indices, outcome.output);
  if (outcome.verdict == Verdict::ok) {
    Execution execution;
    const bool has_ended = execute(indices, kernel, outcome.output, execution);
    charge(Phase::executing);
    if (has_ended) return;
    outcome.record(execution);
  }
  const auto named = std::ranges::find(indices, outcome.symptom.function, tile_name);
  // Which function meets the time limit is chance, if many are slow.
  if (indices.size() == 1 || (named != indices.end() && !is_endless(outcome.verdict))) {
    const auto culprit = indices.size() == 1 ? indices.begin() : named;
    results_[*culprit].outcome = std::move(outcome);
    ++failures_;
    indices.erase(culprit);
    return run_part(std::move(indices));
  }
  std::vector<size_t> first(indices.begin(), indices.begin() + std::ssize(indices) / 2);
  if (named != indices.end()) first = {*named};
  std::erase_if(indices, [&](size_t index) { return has(first, index); });
  run_part(std::move(first));
  run_part(std::move(indices));
}

}  // namespace convfuzz
