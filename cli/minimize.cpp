#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "corpus/store/archive.hpp"
#include "kernel/lit.hpp"
#include "minimizer/script_oracle.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/output_folder.hpp"
#include "support/text.hpp"
#include "toolchains/examine/confirm.hpp"
#include "toolchains/find/discover.hpp"
#include "triage/investigation.hpp"

namespace convfuzz::cli {
namespace {

constexpr size_t kMostBystanders = 5;

/// Files beside a finding's record are its own, unless it is on record which those are.
bool is_earlier_result(const OutputFolder& folder, const std::string& name) try {
  if (!is_finding_file(name) || folder.has_record_of("finding.json")) return false;
  const Finding finding = read_finding(folder.path());
  return !name.ends_with(".log") || finding.versions.contains(fs::path(name).stem().string().substr(5));
} catch (const InputError&) {
  return false;
}

class MinimizeCommand {
 public:
  explicit MinimizeCommand(const Options& options)
      : options_(options),
        file_(options.inputs.at(0)),
        out_(options.out),
        results_(out_, is_earlier_result),
        toolchains_(choose_toolchains(options.llvm)),
        pool_(options.jobs) {
    Remarks remarks;
    inputs_ = load_inputs(file_, options.input_options(), toolchains_, remarks);
    if (const auto strip = inputs_.front().strip) inputs_.push_back(*strip);
    print_remarks(remarks);
    std::error_code missing;
    for (const char* name : {"repro.ll", "original.ll", "test.ll", "case.json", "smallest-case.json"}) {
      if (fs::equivalent(file_, out_ / name, missing))
        throw InputError(fmt::format("--out {} would overwrite the input", options.out));
    }
    require_room();
  }

  ExitCode run() try {
    return options_.test.empty() ? against_toolchains() : against_script();
  } catch (const Interrupted&) {
    if (!saved_) throw;
    status_.announce(fmt::format("interrupted; the best result so far is {}", (out_ / "repro.ll").string()));
    if (options_.json) print_json({{"reproducer", fs::absolute(out_ / "repro.ll")}, {"interrupted", true}});
    return kClean;
  }

 private:
  /// What is in the way is better said before the work than after it.
  void require_room() const {
    results_.require_free("repro.ll");
    if (!options_.test.empty()) return;
    for (const char* name : {"repro.sh", "bisect.sh", "report.md", "original.ll", "test.ll", "finding.json"})
      results_.require_free(name);
    for (const char* name : {"case.json", "smallest-case.json"}) {
      if (inputs_.front().kernel.source) results_.require_free(name);
    }
    for (const Toolchain& toolchain : toolchains_) results_.require_free(fmt::format("llvm-{}.log", toolchain.label));
    Store::require_room(out_ / "others");
  }

  /// The files of an earlier result must not stand beside a new reproducer.
  void clear_results() {
    std::vector<fs::path> own = list_folder(out_);
    std::erase_if(own, [&](const fs::path& file) {
      return !is_finding_file(file.filename()) || !results_.owns(file.filename());
    });
    for (const fs::path& file : own) fs::remove(file);
    saved_ = false;
  }

  void save_best(const Kernel& best, int attempts) {
    if (!saved_) clear_results();
    results_.write("repro.ll", as_lit_test(best));
    saved_ = true;
    status_.show(fmt::format("{} lines after {} attempts", std::ranges::count(best.ir.text(), '\n'), attempts));
  }

  ExitCode does_not_fail(const std::string& why) {
    if (saved_) clear_results();
    status_.announce(fmt::format("{} {}", file_.string(), why));
    if (options_.json)
      print_json(
          {{"verdict", "ok"}, {"attempts", 0}, {"instructions", inputs_.front().kernel.ir.facts().instructions}});
    return kBroken;
  }

  /// When `brief`, a long compile is soon taken for an endless one: the result is held to the whole timeout anyway.
  std::vector<Observed> diagnose(const Input& input, bool brief) {
    const Kernel& kernel = input.kernel;
    std::vector<Outcome> outcomes(toolchains_.size());
    const Limits limits = brief ? options_.limits.at_most(slow_threshold(kernel.ir.text()) / 4) : options_.limits;
    pool_.for_each(toolchains_.size(), [&](size_t i, WarmTools&) {
      outcomes[i] = confirm(toolchains_[i], kernel, limits, toolchains_, false);
      std::string().swap(outcomes[i].output);
    });
    // A flaky failure deserves a second look before the user is sent away.
    for (size_t i = 0; i < toolchains_.size() && std::ranges::none_of(outcomes, &Outcome::failed); ++i) {
      for (int turn = 0; turn < 4 && outcomes[i].verdict == Verdict::ok && outcomes[i].seconds < 0.2 && !kernel.calls;
           ++turn) {
        outcomes[i] = confirm(toolchains_[i], kernel, options_.limits, toolchains_, true);
      }
    }
    require_acceptable(input, outcomes, toolchains_);
    std::vector<Observed> observed;
    observed.reserve(outcomes.size());
    for (size_t i = 0; i < toolchains_.size(); ++i) observed.push_back({&toolchains_[i], outcomes[i]});
    return observed;
  }

  /// Throws unless it is known that the input does not fail.
  static void require_tested(const Input& input, const std::vector<Observed>& observed) {
    bool tested = false;
    for (const auto& [toolchain, outcome] : observed) {
      if (outcome.obstacle == Obstacle::unblamed) blame_input(input, outcome);
      if (outcome.obstacle == Obstacle::undecided)
        throw MachineError(fmt::format("{}: {}", input.label(), outcome.summary()));
      if (outcome.verdict == Verdict::ok && input.kernel.is_run() && !outcome.executed() &&
          (!input.kernel.source || outcome.execution.not_run.is_error()))
        throw MachineError(fmt::format("{} could not be run: {}", input.label(), outcome.execution.not_run.text()));
      tested = tested || outcome.verdict != Verdict::unsupported;
    }
    if (!tested)
      throw MachineError(
          fmt::format("no chosen LLVM can take {}: {}", input.label(), observed.back().outcome.summary()));
  }

  Json save_bystanders(const std::map<Signature, Bystander>& bystanders, const Finding& main) {
    Json saved = Json::array();
    Archive archive(out_ / "others");
    for (const auto& [signature, bystander] : bystanders) {
      if (saved.size() == kMostBystanders || should_stop()) break;
      const Outcome failure =
          confirm(*bystander.toolchain, bystander.kernel, options_.limits.at_most(2), toolchains_, true);
      const Signature seen = failure.signature();
      if (!seen.is_telling() || seen == main.signature || main.aliases.contains(seen)) continue;
      Investigation investigation(pool_, bystander.kernel, {{bystander.toolchain, failure}}, toolchains_,
                                  options_.limits);
      if (investigation.run({.is_confirmed = true}).kind != Ruling::Kind::finding) continue;
      Finding finding = investigation.finding();
      if (archive.file(finding, investigation.cause(), investigation.files(finding)) != Archive::Place::new_finding)
        continue;
      saved.push_back(finding_json(finding, finding.folder));
      status_.announce(fmt::format("also met {}: {}", finding.title, finding.folder.string()));
    }
    return saved;
  }

  void present(Investigation& investigation) {
    const Finding finding = investigation.finding();
    Files files = investigation.files(finding);
    files["finding.json"] = to_text(to_record(finding));
    if (!saved_) clear_results();
    for (const auto& [name, content] : files) results_.write(name, content, name.ends_with(".sh"));
    Json json = finding_json(finding, out_);
    json["attempts"] = investigation.attempts();
    for (const auto& [pass, counts] : investigation.passes())
      json["passes"][std::string(pass)] = {{"tried", counts.tried}, {"kept", counts.kept}};
    json["others"] = save_bystanders(investigation.bystanders(), finding);
    if (options_.json) return print_json(json);
    const bool is_wrong = finding.verdict == Verdict::wrong;
    fmt::print("{}\n{}\n{}\n", finding.title, describe(finding.versions),
               finding.instructions < 40 && !is_wrong ? "\n" + files["repro.ll"] : "");
    if (is_wrong && !finding.proven) fmt::print("Unproven: {}\n", finding.doubt);
    if (is_wrong && !finding.proven && !finding.passes_anywhere())
      fmt::print("It is not shrunk, since that needs a version that is right on it: add one to --llvm\n");
    fmt::print("{}", diagnosis(finding));
    fmt::print("{}", hint_for_names({&finding, 1}));
    if (!finding.workaround.empty()) fmt::print("Workaround: {}\n", finding.workaround);
    fmt::print("{} instructions after {} attempts; see {}\n", finding.instructions, investigation.attempts(),
               (out_ / "report.md").string());
  }

  /// False when the input does not fail.
  bool minimize(const Input& input, bool brief) {
    const std::vector<Observed> observed = diagnose(input, brief);
    bool failed = false;
    bool endless = false;
    for (const auto& [toolchain, outcome] : observed) {
      if (!outcome.failed()) continue;
      status_.announce(fmt::format("LLVM {}: {}", toolchain->label, outcome.summary()));
      if (outcome.execution.lacks_program())
        throw MachineError("the wrong result shows in no call that is small enough to be written as a program");
      failed = true;
      endless = is_endless(outcome.verdict);
    }
    if (!failed) {
      require_tested(input, observed);
      return false;
    }
    Investigation investigation(pool_, input.kernel, observed, toolchains_, options_.limits);
    investigation.on_progress = [&](const Kernel& best, int attempts) { save_best(best, attempts); };
    if (investigation.run({.is_confirmed = !(brief && endless)}).kind == Ruling::Kind::finding) {
      present(investigation);
      return true;
    }
    if (brief && endless) return minimize(input, false);
    throw MachineError("stock tools do not repeat the failure; the smallest suspect is " +
                       (out_ / "repro.ll").string());
  }

  ExitCode against_toolchains() {
    if (std::ranges::any_of(inputs_, [&](const Input& input) { return minimize(input, !input.kernel.harness); }))
      return kClean;
    std::vector<std::string> commands;
    commands.reserve(inputs_.size());
    for (const Input& input : inputs_) commands.push_back(command_line(input.kernel.configuration, "FILE"));
    const Input& first = inputs_.front();
    const bool is_idle = !first.kernel.is_run();
    return does_not_fail(fmt::format("does not fail with `{}`{}", fmt::join(commands, "` or `"),
                                     is_idle ? "; it was not run: " + first.not_run.text() : ""));
  }

  ExitCode against_script() {
    if (access(options_.test.c_str(), X_OK) != 0) throw InputError(options_.test + ": not a script that can be run");
    const Kernel input{ir::Code(inputs_.front().kernel.ir.text()), inputs_.front().kernel.configuration};
    const Outcome printed = optimize_stock(
        toolchains_.back(), {input.with(Configuration{.triple = input.configuration.triple})}, options_.limits);
    require_acceptable({file_, 0, input}, {&printed, 1}, toolchains_);
    // The script has its own timeout for a hang; this one is only a backstop.
    ScriptOracle oracle(pool_, options_.test, toolchains_.back(),
                        {10 * options_.limits.seconds, options_.limits.memory});
    oracle.on_progress = [&](const ir::Code& best) { save_best(input.with(best), oracle.attempts()); };
    if (!oracle.first_failing({&input.ir, 1})) return does_not_fail("is not interesting to " + options_.test);
    const ir::Code result = shrink_ir(input.ir, oracle);
    throw_if_stopped();
    save_best(input.with(result), oracle.attempts());
    const Finding finding{.id = digest(result.text()).substr(0, 12),
                          .title = "interesting to " + options_.test,
                          .arch = input.configuration.arch(),
                          .instructions = result.facts().instructions};
    Json json = finding_json(finding, out_);
    json.update({{"verdict", "interesting"}, {"attempts", oracle.attempts()}});
    options_.json ? print_json(json)
                  : fmt::print("{} instructions after {} attempts; see {}\n", finding.instructions, oracle.attempts(),
                               (out_ / "repro.ll").string());
    return kClean;
  }

  const Options& options_;
  fs::path file_;
  fs::path out_;
  OutputFolder results_;
  std::vector<Toolchain> toolchains_;
  std::vector<Input> inputs_;  ///< The first that fails is minimized.
  ThreadPool pool_;
  StatusLine status_;
  bool saved_ = false;
};

}  // namespace

ExitCode minimize(const Options& options) { return MinimizeCommand(options).run(); }

}  // namespace convfuzz::cli
