#include "minimizer/minimize.hpp"

#include <unistd.h>

#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "ir/summary.hpp"
#include "minimizer/script_oracle.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchains/confirm.hpp"
#include "toolchains/discover.hpp"
#include "toolchains/lit.hpp"

namespace convfuzz::cli {
namespace {

using Failures = std::vector<Minimization::Failure>;

constexpr size_t kMostBystanders = 5;

class MinimizeCommand {
 public:
  explicit MinimizeCommand(const Options& options)
      : options_(options),
        file_(options.inputs.at(0)),
        out_(options.out),
        toolchains_(choose_toolchains(options.llvm)),
        input_(load_input(file_, options.input_options(), toolchains_)),
        crew_(options.jobs) {
    std::error_code missing;
    for (const char* name : {"repro.ll", "original.ll", "case.json", "smallest-case.json"}) {
      if (fs::equivalent(file_, out_ / name, missing))
        throw InputError(fmt::format("--out {} would overwrite the input", options.out));
    }
  }

  ExitCode run() try {
    return options_.test.empty() ? against_toolchains(true) : against_script();
  } catch (const Interrupted&) {
    if (!saved_) throw;
    status_.announce(fmt::format("interrupted; the best result so far is {}", (out_ / "repro.ll").string()));
    if (options_.json) print_json({{"reproducer", fs::absolute(out_ / "repro.ll")}, {"interrupted", true}});
    return kClean;
  }

 private:
  /// The files of an earlier result must not stand beside a new reproducer.
  void clear_results() {
    for (const fs::path& file : list_folder(out_)) {
      const std::string name = file.filename();
      const bool is_log = name.starts_with("llvm-") && name.ends_with(".log") && fs::exists(out_ / "report.md");
      if (is_log) fs::remove(file);
    }
    if (fs::exists(out_ / "finding.json")) {
      for (const char* name :
           {"repro.sh", "report.md", "original.ll", "case.json", "smallest-case.json", "finding.json"})
        fs::remove(out_ / name);
    }
    if (std::exchange(saved_, false)) fs::remove(out_ / "repro.ll");
  }

  void save_best(const Subject& best, int attempts) {
    if (!saved_) clear_results();
    const Subject whole = best.as_program(true);
    write_file(out_ / "repro.ll", as_lit_test(whole.ir, whole.configuration));
    saved_ = true;
    status_.show(fmt::format("{} lines after {} attempts", std::ranges::count(best.ir, '\n'), attempts));
  }

  ExitCode does_not_fail(const std::string& why) {
    status_.announce(fmt::format("{} {}", file_.string(), why));
    if (options_.json)
      print_json({{"verdict", "ok"}, {"attempts", 0}, {"instructions", ir::count_instructions(input_.subject.ir)}});
    return kBroken;
  }

  /// When `brief`, a long compile is soon taken for an endless one: the result is held to the whole timeout anyway.
  Failures diagnose(bool brief) {
    const Subject& subject = input_.subject;
    std::vector<Outcome> outcomes(toolchains_.size());
    crew_.for_each(toolchains_.size(), [&](size_t i, Lab&) {
      const Limits limits =
          brief && !subject.harness ? options_.limits.at_most(slow_threshold(subject.ir) / 4) : options_.limits;
      outcomes[i] = confirm(toolchains_[i], subject, limits, toolchains_, false);
    });
    // A flaky failure deserves a second look before the user is sent away.
    for (size_t i = 0; i < toolchains_.size() && std::ranges::none_of(outcomes, &Outcome::failed); ++i) {
      for (int turn = 0; turn < 4 && outcomes[i].verdict == Verdict::ok && outcomes[i].seconds < 0.2; ++turn) {
        outcomes[i] = confirm(toolchains_[i], subject, options_.limits, toolchains_, true);
      }
    }
    Failures failures;
    for (size_t i = 0; i < toolchains_.size(); ++i) {
      if (outcomes[i].failed()) failures.push_back({&toolchains_[i], outcomes[i]});
    }
    blame_input(file_, input_, outcomes, toolchains_);
    if (std::ranges::count(outcomes, Verdict::unsupported, &Outcome::verdict) == std::ssize(outcomes)) {
      throw MachineError(
          fmt::format("no chosen LLVM can take {}: {}", file_.string(), outcomes.back().symptom.message));
    }
    return failures;
  }

  std::optional<Finding> shrink_and_conclude(Minimization& minimization) {
    for (int patience = 0; patience < 4; ++patience) {
      minimization.shrink();
      status_.show("confirming the result with stock tools");
      auto finding = minimization.conclude(toolchains_);
      if (!minimization.endless() || (finding && finding->verdict != Verdict::slow)) return finding;
      // Either shrinking has drifted to something that ends, or the input itself ends.
      if (!whole_verdict_) whole_verdict_ = try_stock(*minimization.lead(), input_.subject, options_.limits).verdict;
      const bool endless = is_endless(Outcome{*whole_verdict_}.signature());
      if (!endless) return std::nullopt;
      if (finding && whole_verdict_ == Verdict::slow) return finding;
      minimization.predicate().be_more_patient(finding ? 1e3 : 8);
    }
    return std::nullopt;
  }

  Json save_bystanders(const std::map<std::string, Bystander>& bystanders, const Finding& main) {
    Json saved = Json::array();
    for (const auto& [signature, bystander] : bystanders) {
      if (saved.size() == kMostBystanders || should_stop()) break;
      const Outcome failure =
          confirm(*bystander.toolchain, bystander.subject, options_.limits.at_most(2), toolchains_, true);
      const std::string seen = failure.signature();
      if (!Cause::is_telling(seen) || seen == main.cause.signature || main.cause.aliases.contains(seen)) continue;
      Minimization minimization(crew_, bystander.subject, std::nullopt, {{bystander.toolchain, failure}},
                                options_.limits);
      minimization.shrink();
      const auto finding = minimization.conclude(toolchains_);
      if (!finding) continue;
      const Store store = Store::create(out_ / "others");
      store.add(*finding, minimization.files(*finding));
      saved.push_back(finding_json(*finding, store.folder(finding->id)));
      status_.announce(fmt::format("also met {}: {}", finding->title, store.folder(finding->id).string()));
    }
    return saved;
  }

  ExitCode against_toolchains(bool brief) {
    const Failures failures = diagnose(brief);
    if (failures.empty()) {
      const bool idle_main = !input_.subject.harness && ir::defines_main(input_.subject.ir);
      return does_not_fail(fmt::format("does not fail with `{}`{}", command_line(input_.subject.configuration, "FILE"),
                                       idle_main ? "; --run would also run its main" : ""));
    }
    for (const auto& [toolchain, outcome] : failures)
      status_.announce(fmt::format("LLVM {}: {}", toolchain->label, outcome.summary()));
    Minimization minimization(crew_, input_.subject, input_.source, failures, options_.limits);
    save_best(minimization.predicate().best(), 0);
    minimization.predicate().on_progress = [&](const Subject& best, int attempts) { save_best(best, attempts); };
    const auto finding = shrink_and_conclude(minimization);
    if (!finding && brief && minimization.endless()) {
      clear_results();
      return against_toolchains(false);
    }
    if (!finding)
      throw MachineError("stock tools do not repeat the failure; the smallest suspect is " +
                         (out_ / "repro.ll").string());
    Files files = minimization.files(*finding);
    files["finding.json"] = to_text(to_record(*finding));
    write_files(out_, files);

    Json json = finding_json(*finding, out_);
    json["attempts"] = minimization.predicate().attempts();
    json["others"] = save_bystanders(minimization.predicate().bystanders(), *finding);
    if (options_.json) {
      print_json(json);
      return kClean;
    }
    fmt::print("{}\n{}\n{}\n", finding->title, describe(finding->versions),
               finding->instructions < 40 && finding->verdict != Verdict::wrong ? "\n" + files["repro.ll"] : "");
    if (!finding->workaround.empty()) fmt::print("Workaround: {}\n", finding->workaround);
    fmt::print("{} instructions after {} attempts; see {}\n", finding->instructions,
               minimization.predicate().attempts(), (out_ / "report.md").string());
    return kClean;
  }

  ExitCode against_script() {
    if (access(options_.test.c_str(), X_OK) != 0) throw InputError(options_.test + ": not a script that can be run");
    const Subject& subject = input_.subject;
    const Outcome printed =
        optimize_stock(toolchains_.back(), {subject.ir, {.triple = subject.configuration.triple}}, options_.limits);
    if (printed.rejected) require_parsable(file_, subject, printed, toolchains_.back());
    // The script has its own timeout for a hang; this one is only a backstop.
    ScriptOracle oracle(crew_, options_.test, toolchains_.back(),
                        {10 * options_.limits.seconds, options_.limits.memory});
    oracle.on_progress = [&](const std::string& best) { save_best({best, subject.configuration}, oracle.attempts()); };
    if (!oracle.first_failing({&subject.ir, 1})) return does_not_fail("is not interesting to " + options_.test);
    const std::string result = shrink_ir(subject.ir, oracle);
    throw_if_stopped();
    save_best({result, subject.configuration}, oracle.attempts());
    Finding finding{.id = digest(result).substr(0, 12),
                    .title = "interesting to " + options_.test,
                    .cause = {subject.configuration.arch()}};
    finding.instructions = ir::count_instructions(result);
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
  std::vector<Toolchain> toolchains_;
  Input input_;
  Crew crew_;
  StatusLine status_;
  bool saved_ = false;
  std::optional<Verdict> whole_verdict_;  ///< Of an input that seemed endless, given the whole timeout.
};

}  // namespace

ExitCode minimize(const Options& options) { return MinimizeCommand(options).run(); }

}  // namespace convfuzz::cli
