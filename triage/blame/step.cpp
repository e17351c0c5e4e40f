#include "triage/blame/step.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "support/text.hpp"
#include "targets/versions.hpp"
#include "toolchains/compile/bisection.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {
namespace {

constexpr size_t kMostDumpsJudged = 8;

/// The least count up to `most` with which it fails, if it fails with `most`.
int least_failing(int most, const std::function<bool(int)>& fails) {
  int passing = -1;
  while (most - passing > 1) {
    const int middle = std::midpoint(passing + 1, most);
    (fails(middle) ? most : passing) = middle;
  }
  return most;
}

std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find(end));
}

bool selects_instructions(std::string_view pass) {
  return contains(pass, "Instruction Selection") || pass.ends_with("-isel");
}

std::string as_opt_takes_it(const Toolchain& toolchain, const std::string& pass) {
  for (const std::string& known : split(run({{toolchain.tool("opt"), "-print-passes"}}).output, " \n<")) {
    if (squeezed(known) == squeezed(pass)) return known;
  }
  return pass;
}

std::string pass_of_opt(const Failure& failure) {
  const auto limited = [&](int passes) {
    Kernel kernel = failure.kernel;
    kernel.configuration.opt.push_back(bisect_limit(passes));
    return kernel;
  };
  const std::string& flag = failure.kernel.configuration.opt.front();
  if (!flag.starts_with("-O")) return flag.substr(flag.starts_with("-passes=") ? flag.find('=') + 1 : 1);
  const auto names = passes_in(optimize_stock(failure.toolchain, {limited(INT32_MAX - 1)}, failure.brief()).log);
  const int count =
      least_failing(static_cast<int>(names.size()), [&](int passes) { return failure.shows(limited(passes)); });
  if (count == 0) return "opt " + flag;
  return as_opt_takes_it(failure.toolchain, pass_of(names[count - 1]));
}

/// The first of the passes on IR in `llc` whose result `is_spoiled`. Some of them cannot be skipped by bisection.
std::string first_pass_on_ir(const Failure& failure, const std::function<bool(const ir::Code&)>& is_spoiled) {
  std::vector<std::string> words = failure.kernel.configuration.llc_arguments();
  words.insert(words.begin(), failure.toolchain.llc);
  words.insert(words.end(), {"-print-after-all", "-print-module-scope", "-stop-after=codegenprepare"});
  const Exit exit = run({words}, failure.kernel.ir.text(), failure.limits.at_most(2));
  constexpr std::string_view marker = "*** IR Dump After ";
  std::string_view before;
  size_t judged = 0;
  for (std::string_view rest = exit.log; contains(rest, marker) && judged < kMostDumpsJudged;) {
    rest.remove_prefix(rest.find(marker) + marker.size());
    const std::string_view heading = rest.substr(0, rest.find(" ***"));
    const std::string_view dump = between(rest.substr(0, rest.find(marker)), "; ModuleID", "\n# ");
    if (dump.empty() || std::exchange(before, dump) == dump) continue;
    ++judged;
    if (is_spoiled(ir::Code("; " + std::string(dump))))
      return std::string(heading.ends_with(')') ? between(heading.substr(heading.rfind('(')), "(", ")") : heading);
  }
  return {};
}

/// By the interpreter, or else at -O0.
std::string pass_that_makes_ir_wrong(const Failure& failure) {
  Configuration unoptimized = failure.kernel.configuration;
  unoptimized.level = 0;
  bool is_first = true;
  return first_pass_on_ir(failure, [&](const ir::Code& code) {
    const Kernel after{code, unoptimized, call_of_main()};
    const ir::Interpretation meaning = meaning_of(after);
    const bool has_changed = !std::exchange(is_first, false);
    return !meaning.vouches() &&
           (meaning.status == ir::Interpretation::Status::returned ||
            (has_changed && failure.shows(after) && !failure.shows(failure.kernel.with(unoptimized))));
  });
}

std::string pass_that_makes_ir_invalid(const Failure& failure) {
  return first_pass_on_ir(failure, [&](const ir::Code& code) {
    return try_reading(failure.toolchain, failure.kernel.with(code), failure.brief()).rejected();
  });
}

/// The pass after which a verifier first objects, if the tool is made to ask one after each.
std::string pass_that_verifier_refuses(const Failure& failure, bool in_opt) {
  Kernel checked{failure.kernel.ir, failure.kernel.configuration};
  in_opt ? checked.configuration.opt.emplace_back("-verify-each")
         : checked.configuration.flags.emplace_back("-verify-machineinstrs");
  const std::string log =
      compile_stock(failure.toolchain, {checked, in_opt ? Emit::ir : Emit::assembly}, failure.limits.at_most(2)).log;
  return std::string(in_opt                              ? between(log, "found after pass \"", "\"")
                     : contains(log, "Bad machine code") ? between(log, "# After ", "\n")
                                                         : "");
}

/// The passes of `llc` that bisection can skip.
std::vector<std::string> optional_passes(const Failure& failure, const Kernel& kernel) {
  const Job listing{.kernel = kernel, .option = bisect_limit(INT32_MAX - 1)};
  return passes_in(compile_stock(failure.toolchain, listing, failure.limits.at_most(2 * failure.brief().seconds)).log);
}

/// How many of those it takes to fail.
struct Bisection {
  std::vector<std::string> passes;
  int until_selected = 0;  ///< How many it takes to select instructions. 0 when that is not among them.
  /// What fails with fewer than that fails in one that cannot be skipped, and nearly all of that code selects them.
  int to_fail = 0;

  explicit Bisection(const Failure& failure) : passes(optional_passes(failure, failure.kernel)) {
    const auto selection = std::ranges::find_if(passes, selects_instructions, pass_of);
    if (selection == passes.end()) return;
    until_selected = static_cast<int>(selection - passes.begin()) + 1;
    const auto fails = [&](int more) { return failure.shows(failure.kernel, bisect_limit(until_selected + more)); };
    to_fail = until_selected + (fails(0) ? 0 : least_failing(static_cast<int>(passes.size()) - until_selected, fails));
  }

  std::string guilty(const Failure& failure) const {
    if (to_fail > 0) return pass_of(passes[to_fail - 1]);
    return passes.empty() || failure.kernel.configuration.level == 0 ? "instruction selection" : pass_of(passes.back());
  }

  /// The same run of the same pass, without the harness. 0 when it is one over the harness.
  int to_fail_alone(const Failure& failure) const {
    if (!failure.kernel.harness) return to_fail;
    const std::string& run = passes[to_fail - 1];
    auto left = std::count(passes.begin(), passes.begin() + to_fail, run);
    const std::vector<std::string> alone = optional_passes(failure, kernel_alone(failure.kernel));
    const auto same =
        std::ranges::find_if(alone, [&](const std::string& other) { return other == run && --left == 0; });
    return same == alone.end() ? 0 : static_cast<int>(same - alone.begin()) + 1;
  }
};

std::optional<int> find_dag_combine(const Failure& failure) {
  constexpr int most = 1 << 16;
  if (failure.toolchain.major < kCountsCombinesSince) return std::nullopt;
  const auto fails = [&](int count) { return failure.shows(failure.kernel, first_dag_combines(count)); };
  if (fails(0)) return std::nullopt;
  int enough = 64;
  for (; !fails(enough); enough *= 4) {
    if (enough > most) return std::nullopt;
  }
  const int count = least_failing(enough, fails);
  // Code may also fail, in another way, for want of a combine.
  return is_right(failure.screen(failure.kernel, first_dag_combines(count - 1)), failure.kernel)
             ? std::optional(count - 1)
             : std::nullopt;
}

std::vector<std::string> switches_for(const Toolchain& toolchain, const std::string& pass) {
  if (selects_instructions(pass) || pass.empty()) return {};
  std::vector<std::string> switches;
  const std::string help = run({{toolchain.llc, "--help-hidden"}}).output;
  for (const std::string_view line : lines(help)) {
    const std::string_view flag = trim(line).starts_with('-') ? between(trim(line), "-", " ") : "";
    std::vector<std::string> words = split(flag, "-");
    const bool enables = std::erase(words, "enable") > 0;
    if ((!enables && std::erase(words, "disable") == 0) || words.empty() || contains(flag, "=")) continue;
    const std::string subject = squeezed(fmt::format("{}", fmt::join(words, "")));
    if (subject.size() > 4 && contains(squeezed(pass), subject))
      switches.push_back(fmt::format("-{}{}", flag.substr(flag.find_first_not_of('-')), enables ? "=false" : ""));
  }
  if (contains(help, "-opt-disable=") && !contains(pass, " ")) switches.push_back("-opt-disable=" + pass);
  return switches;
}

}  // namespace

GuiltyPass find_guilty_pass(const Failure& failure, const Outcome& confirmed, const std::string& of_suspect) {
  const bool is_wrong = failure.signature.is_wrong();
  const bool has_opt = !failure.kernel.configuration.opt.empty();
  std::string name = confirmed.symptom.pass;
  // Old versions of `llc` name no pass at an error, but their library does in a worker.
  if (name.empty() && !is_wrong) name = failure.screen(failure.kernel).symptom.pass;
  // A pass may only trip over what an earlier one has broken.
  if (!is_wrong && !failure.signature.is_endless() && !selects_instructions(name)) {
    if (const std::string breaking = pass_that_verifier_refuses(failure, confirmed.in_opt); !breaking.empty())
      name = confirmed.in_opt ? as_opt_takes_it(failure.toolchain, breaking) : breaking;
  }
  // What is blamed has an `opt` stage only if that is at fault.
  if (has_opt && (is_wrong || (confirmed.in_opt && (name.empty() || name == "verify")))) return {pass_of_opt(failure)};
  if (name.empty() && confirmed.proven) name = pass_that_makes_ir_wrong(failure);
  if (contains(name, "Verifier") && !confirmed.in_opt) {
    if (std::string breaking = pass_that_makes_ir_invalid(failure); !breaking.empty()) name = std::move(breaking);
  }
  if (name.empty()) name = of_suspect;
  if (name.empty()) name = Bisection(failure).guilty(failure);
  return {name, confirmed.in_opt ? std::vector<std::string>() : switches_for(failure.toolchain, name)};
}

std::string first_dag_combines(int count) {
  // A range must have two numbers or more, and none is said by one that is never reached.
  return fmt::format("-debug-counter=dagcombine={}{}", count > 1 ? "0-" : "", count > 0 ? count - 1 : INT32_MAX);
}

FirstBadStep find_first_bad_step(const Failure& failure) {
  if (failure.signature.is_endless() || !failure.kernel.configuration.opt.empty()) return {};
  const Bisection bisection(failure);
  FirstBadStep step{.pass = bisection.guilty(failure)};
  if (bisection.until_selected > 0) step.after_selection = bisect_limit(bisection.until_selected);
  const bool is_later = bisection.to_fail > bisection.until_selected;
  // A combine may only be what a later pass needs in order to go wrong.
  if (!is_later) step.dag_combine = find_dag_combine(failure);
  if (const auto combine = step.dag_combine) {
    step.of_kernel_alone = step.of_program = {first_dag_combines(*combine + 1), first_dag_combines(*combine)};
  } else if (bisection.to_fail > 0) {
    const auto stops_at = [&](int count) -> FirstBadStep::Stops {
      return {count > 0 ? bisect_limit(count) : "", count > 0 && is_later ? bisect_limit(count - 1) : ""};
    };
    step.of_program = stops_at(bisection.to_fail);
    step.of_kernel_alone = stops_at(bisection.to_fail_alone(failure));
  }
  return step;
}

std::string unskippable_pass_at(const Failure& failure, const FirstBadStep& step, const std::string& place) {
  if (step.after_selection.empty()) return {};
  const Kernel kernel{failure.kernel.ir, failure.kernel.configuration};
  const std::string pass = failure.screen(kernel, step.after_selection, protocol::kTrapMark + place).symptom.pass;
  return selects_instructions(pass) ? "" : pass;
}

}  // namespace convfuzz
