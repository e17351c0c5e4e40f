#include <atomic>
#include <deque>
#include <mutex>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "support/error.hpp"
#include "toolchains/examine/calls.hpp"
#include "toolchains/examine/confirm.hpp"
#include "toolchains/examine/thread_pool.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {
namespace {

/// One input on every toolchain.
struct Checked {
  Input input;           ///< Without its IR and its calls.
  Configuration target;  ///< What its first function is compiled for.
  std::vector<Outcome> outcomes;
  std::vector<Reach> reaches;
};

std::vector<Reach> reaches_of(const Kernel& kernel, const std::vector<Outcome>& outcomes) {
  std::vector<Reach> reaches;
  reaches.reserve(outcomes.size());
  for (size_t at = 0; at < outcomes.size(); ++at) {
    // That of a main takes the interpreter, and is the same for every toolchain.
    const bool is_same = at > 0 && !kernel.calls && outcomes[at].executed() == outcomes[at - 1].executed();
    reaches.push_back(is_same ? reaches.back() : reach_of(kernel, outcomes[at].execution));
  }
  return reaches;
}

/// The work on one file, which several threads share.
class FileCheck {
 public:
  explicit FileCheck(fs::path file) : file_(std::move(file)) {}

  void run(size_t version, std::span<const Toolchain> toolchains, const Options& options, WarmTools& tools) {
    std::call_once(loaded_, [&] {
      noting_errors([&] { inputs_ = load_inputs(file_, options.input_options(), toolchains, remarks); });
      outcomes_.assign(inputs_.size(), std::vector<Outcome>(toolchains.size()));
    });
    for (size_t i = 0; i < inputs_.size(); ++i) {
      Outcome& outcome = outcomes_[i][version];
      for (const Input* input = &inputs_[i]; input != nullptr && outcome.verdict == Verdict::ok;
           input = input->strip.get()) {
        outcome = examine(tools, toolchains[version], input->kernel, options.limits, toolchains);
        std::string().swap(outcome.output);
        if (outcome.verdict == Verdict::ok && !input->kernel.is_run()) outcome.execution = input->not_run;
      }
    }
    if (++finished_ < toolchains.size()) return;
    for (size_t i = 0; i < inputs_.size(); ++i) noting_errors([&] { conclude(inputs_[i], outcomes_[i], toolchains); });
    inputs_.clear();
  }

  std::vector<Checked> checked;
  Remarks remarks;

 private:
  void noting_errors(const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      remarks.errors.push_back({file_, error.what()});
    }
  }

  void conclude(const Input& input, const std::vector<Outcome>& outcomes, std::span<const Toolchain> toolchains) {
    require_acceptable(input, outcomes, toolchains);
    const auto unblamed = std::ranges::find(outcomes, Obstacle::unblamed, &Outcome::obstacle);
    // Another version's failure to compile it is a result all the same.
    if (unblamed == outcomes.end() || std::ranges::any_of(outcomes, &Outcome::failed))
      checked.push_back({{.file = input.file, .line = input.line, .extent = input.strip ? input.strip->extent : ""},
                         input.kernel.targets().front(),
                         outcomes,
                         reaches_of(input.kernel, outcomes)});
    if (unblamed != outcomes.end()) blame_input(input, *unblamed);
  }

  fs::path file_;
  std::once_flag loaded_;
  std::vector<Input> inputs_;  ///< Held only while its compiles are under way.
  std::vector<std::vector<Outcome>> outcomes_;
  std::atomic<size_t> finished_ = 0;
};

std::vector<Checked> check_all(const Options& options, std::span<const Toolchain> toolchains, Remarks& remarks) {
  std::deque<FileCheck> files;
  for (const fs::path& file : find_inputs(options.inputs, remarks)) files.emplace_back(file);
  std::mutex status_lock;
  StatusLine status;
  options.input_options();  // A bad --target is one error, and not one for each file.
  ThreadPool(options.jobs).for_each(files.size() * toolchains.size(), [&](size_t task, WarmTools& tools) {
    files[task / toolchains.size()].run(task % toolchains.size(), toolchains, options, tools);
    const std::scoped_lock showing(status_lock);
    status.show(fmt::format("checked {} of {} files", task / toolchains.size() + 1, files.size()));
  });
  std::vector<Checked> all;
  for (FileCheck& file : files) {
    std::ranges::move(file.checked, std::back_inserter(all));
    remarks += file.remarks;
  }
  return all;
}

bool compiled_only(const Outcome& outcome) { return outcome.verdict == Verdict::ok && !outcome.executed(); }

std::string detail(const Outcome& outcome, const Reach& reach = {1}) {
  if (outcome.rate < 1) return fmt::format("{} (flaky: {:.0f}% of runs)", outcome.summary(), outcome.rate * 100);
  if (compiled_only(outcome)) return "not run: " + outcome.execution.not_run.text();
  if (outcome.verdict != Verdict::ok) return outcome.summary();
  return reach.share < 1 ? "right, but " + describe(reach) : "ran, and the result is right";
}

bool is_run_in_a_strip(const Checked& checked) {
  return !checked.input.extent.empty() && std::ranges::any_of(checked.outcomes, &Outcome::executed);
}

void print_results(const std::vector<Checked>& all, std::span<const Toolchain> toolchains,
                   const NotRunCounts& not_run) {
  std::vector<std::vector<std::string>> rows;
  if (all.size() == 1) {
    rows.push_back(
        {"LLVM", "VERDICT", fmt::format("{}, for {}", all[0].input.label(), describe_target(all[0].target))});
    for (size_t i = 0; i < toolchains.size(); ++i)
      rows.push_back(
          {toolchains[i].label, painted(all[0].outcomes[i].verdict), detail(all[0].outcomes[i], all[0].reaches[i])});
    print_table(rows);
    if (is_run_in_a_strip(all[0])) fmt::print("\nRun on a strip: {}\n", all[0].input.extent);
    return;
  }
  rows.push_back({"FILE"});
  for (const Toolchain& toolchain : toolchains) rows[0].push_back(toolchain.label);
  rows[0].emplace_back("CPU");
  std::string notes;
  for (const auto& [input, target, outcomes, reaches] : all) {
    rows.push_back({input.label()});
    for (size_t i = 0; i < toolchains.size(); ++i) {
      const Outcome& outcome = outcomes[i];
      rows.back().push_back(outcome.verdict == Verdict::unsupported ? "-" : painted(outcome.verdict));
      if (outcome.failed() || outcome.obstacle == Obstacle::undecided ||
          (compiled_only(outcome) && outcome.execution.not_run.is_error()))
        notes += fmt::format("{} on {}: {}\n", input.label(), toolchains[i].label, detail(outcome));
    }
    const auto partial = [](const Reach& reach) { return reach.share < 1 && !reach.left_out.empty(); };
    if (const auto reach = std::ranges::find_if(reaches, partial); reach != reaches.end())
      notes += fmt::format("{}: {}\n", input.label(), describe(*reach));
    rows.back().push_back(cpu_name(target.cpu));
  }
  print_table(rows);
  if (const auto strips = std::ranges::count_if(all, is_run_in_a_strip); strips > 0)
    notes += fmt::format("Compiled whole, and run on a strip: {}\n", strips);
  if (!not_run.empty()) notes += fmt::format("Compiled and not run: {}\n", describe(not_run));
  if (!notes.empty()) fmt::print("\n{}", notes);
}

Json result_json(const Checked& checked, const Toolchain& toolchain, const Outcome& outcome, const Reach& reach) {
  const NotRun& why = outcome.execution.not_run;
  Json json{{"file", checked.input.file},
            {"llvm", toolchain.label},
            {"verdict", name(outcome.verdict)},
            {"detail", compiled_only(outcome) && why.was_wanted() ? detail(outcome) : outcome.summary()},
            {"executed", outcome.executed()},
            {"share_run", reach.share},
            {"share_in_parts", reach.in_parts},
            {"flaky", outcome.rate < 1},
            {"rate", outcome.failed() ? outcome.rate : 0},
            {"seconds", outcome.seconds},
            {"cpu", cpu_name(checked.target.cpu)},
            {"features", checked.target.features}};
  if (!reach.left_out.empty()) json["left_out"] = reach.left_out;
  if (!checked.input.extent.empty() && outcome.executed()) json["strip"] = checked.input.extent;
  if (checked.input.line != 0) json["run_line"] = checked.input.line;
  if (outcome.verdict == Verdict::wrong)
    json.update({{"proven", outcome.proven}, {"cut_out", outcome.execution.is_cut_out}});
  if (!outcome.executed()) json.update({{"not_run", why.text()}, {"not_run_kind", name(why.reason)}});
  return json;
}

}  // namespace

ExitCode check(const Options& options) {
  const std::vector<Toolchain> toolchains = choose_toolchains(options.llvm);
  Remarks remarks;
  const std::vector<Checked> all = check_all(options, toolchains, remarks);
  Json results = Json::array();
  NotRunCounts not_run;
  bool failed = false;
  bool tested = false;
  bool undecided = false;
  for (const Checked& checked : all) {
    for (size_t i = 0; i < toolchains.size(); ++i) {
      const Outcome& outcome = checked.outcomes[i];
      failed = failed || outcome.failed();
      undecided = undecided || outcome.obstacle == Obstacle::undecided;
      tested = tested || outcome.verdict != Verdict::unsupported;
      if (compiled_only(outcome)) ++not_run[outcome.execution.not_run.reason];
      results.push_back(result_json(checked, toolchains[i], outcome, checked.reaches[i]));
    }
    if (all.size() > 1 &&
        std::ranges::count(checked.outcomes, Verdict::unsupported, &Outcome::verdict) == std::ssize(toolchains))
      remarks.notes.push_back(
          fmt::format("{}: no chosen LLVM takes it: {}", checked.input.label(), checked.outcomes.back().summary()));
  }
  print_remarks(remarks);
  if (options.json) {
    Json json{{"results", results}, {"not_run", to_record(not_run)}};
    json.update(remarks_json(remarks));
    print_json(json);
  } else if (!all.empty()) {
    print_results(all, toolchains, not_run);
  }
  if (!remarks.errors.empty()) return kBadInput;
  if (failed) return kBroken;
  if (undecided) {
    fmt::print(stderr, "convfuzz: compilations differ, and it cannot tell which is right\n");
    return kMachineFailed;
  }
  const bool should_have_run = !not_run.empty() && NotRun{not_run.rbegin()->first}.is_error();
  if (!tested || should_have_run)
    fmt::print(stderr, "convfuzz: {}\n",
               tested ? "code that should have run could not: " + NotRun{not_run.rbegin()->first}.text()
                      : "nothing could be tested");
  return tested && !should_have_run ? kClean : kMachineFailed;
}

}  // namespace convfuzz::cli
