#include "toolchains/calls/suite.hpp"

#include "ir/whole/instrument.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/calls/search.hpp"

namespace convfuzz {
namespace {

using Reason = NotRun::Reason;
using Program = std::shared_ptr<const CallerProgram>;

constexpr size_t kLargestCalled = size_t{16} << 20, kLargestCut = size_t{4} << 20, kMostNamed = 3;
constexpr int kEmulatedCost = 4;

/// The plainest ways to compile for the same target, the best first. A flag may change the meaning of a module, and
/// may also need a level of optimization.
std::vector<Configuration> exploring_configurations(const Kernel& kernel) {
  Configuration plain = kernel.configuration;
  plain.opt.clear();
  plain.opt_target.reset();
  std::erase_if(plain.flags, [](const std::string& flag) { return flag.starts_with("-filetype"); });
  std::vector all(2, plain);
  all[0].level = 0;
  all[1].level = 1;
  return all;
}

std::variant<Program, NotRun> build_explorer(WholeCalls& whole, std::span<const Toolchain> toolchains, Limits limits) {
  const CallSubject& subject = whole.subject;
  const ir::Code code(instrumented(subject.callable, subject.flow, subject.environment, ir::Noise::none));
  // A compile that hangs on this module will be waited for when the module itself is compiled.
  limits = limits.at_most(slow_threshold(code.text()) / 2);
  NotRun why{Reason::no_calls};
  for (const Configuration& configuration : exploring_configurations(subject.kernel)) {
    for (const Toolchain& toolchain : toolchains) {
      const auto built = CallerProgram::build(toolchain, {code, configuration}, limits);
      if (const auto* program = std::get_if<Program>(&built)) {
        whole.explorer = toolchain;
        whole.exploring = configuration;
        return *program;
      }
      const auto& outcome = std::get<Outcome>(built);
      if (outcome.verdict == Verdict::ok) {
        why = outcome.execution.not_run;
      } else if (why.reason == Reason::no_calls && (why.detail.empty() || outcome.failed())) {
        why.detail = "its instrumented copy does not compile: " + outcome.summary();
      }
    }
    if (why.reason != Reason::no_calls) break;
  }
  return why;
}

/// Names the functions of which something did not run, with what stood in the way.
std::string describe_gaps(const CallSubject& subject, const ir::Coverage& coverage,
                          std::span<const std::string> obstacles) {
  const ir::Flow& flow = subject.flow;
  std::vector<std::string> gaps = subject.callable.obstacles;
  const ir::Function* first = nullptr;
  for (size_t entry = 0; entry < subject.callable.entries.size() && gaps.size() < kMostNamed; ++entry) {
    std::string gap;
    const ir::Function* function = subject.callable.module.function(subject.callable.entries[entry].callee);
    for (size_t block = 0; block < flow.blocks.size() && gap.empty(); ++block) {
      if (flow.blocks[block].function != function || flow.blocks[block].counted.empty() || coverage.has(block))
        continue;
      gap = fmt::format(fmt::runtime(coverage.has_run(block) ? "a loop around {} of {} never goes round twice"
                                                             : "no call reaches {} of {}"),
                        ir::written_name(flow.blocks[block].block->label), function->name.text());
    }
    if (gap.empty()) continue;
    gaps.push_back(obstacles[entry].empty() ? gap : fmt::format("{} (on other arguments {})", gap, obstacles[entry]));
    if (first == nullptr) first = function;
  }
  if (gaps.empty()) return "results that stay in memory of the function's own";
  if (first != nullptr)
    gaps.push_back(fmt::format("state its arguments in a comment such as `{}`", example_call(*first)));
  return fmt::format("{}", fmt::join(gaps, "; "));
}

void add_parts(CallSuite& suite, const ir::Coverage& coverage) {
  const CallSubject& subject = suite.whole->subject;
  if (subject.kernel.ir.text().size() > kLargestCut) return;
  std::unordered_map<ir::Name, ir::Names> ran;
  for (size_t block = 0; block < subject.flow.blocks.size(); ++block) {
    const ir::Flow::BlockFacts& facts = subject.flow.blocks[block];
    if (coverage.has_run(block) || facts.counted.empty()) ran[facts.function->name].insert(facts.block->label);
  }
  suite.parts = make_parts(
      ir::parse_module(subject.kernel.ir.text()), subject.environment,
      [&](const ir::Function& function, const ir::Block& block) { return !ran[function.name].contains(block.label); });
}

}  // namespace

Program WholeCalls::noisy(Limits limits) const {
  std::call_once(noise_once_, [&] {
    const auto built = CallerProgram::build(
        explorer, {instrumented(subject.callable, subject.flow, subject.environment, ir::Noise::added), exploring},
        limits);
    if (const auto* program = std::get_if<Program>(&built)) noisy_ = *program;
  });
  return noisy_;
}

std::optional<size_t> WholeCalls::entry_in(const CallSubject& own, size_t entry) const {
  if (&own == &subject) return entry;
  const ir::Entry& wanted = subject.callable.entries[entry];
  const std::vector<ir::Entry>& entries = own.callable.entries;
  auto found = std::ranges::find(entries, wanted.callee, &ir::Entry::callee);
  // A front end may put its version into the names.
  if (found == entries.end() && entries.size() == subject.callable.entries.size())
    found = entries.begin() + static_cast<ptrdiff_t>(entry);
  return found != entries.end() && found->frame == wanted.frame ? std::optional<size_t>(found - entries.begin())
                                                                : std::nullopt;
}

std::optional<Kernel> WholeCalls::callable_as(const CallSubject& own) const {
  std::vector<std::optional<size_t>> table(subject.callable.entries.size());
  for (const MadeCall& call : calls) {
    if (!(table[call.entry] = entry_in(own, call.entry))) return std::nullopt;
  }
  Configuration configuration = own.kernel.configuration;
  std::erase_if(configuration.flags, [](const std::string& flag) { return flag.starts_with("-filetype"); });
  return Kernel{own.callable.with_entries(table).text() + own.callable.entry_table(table), configuration};
}

std::shared_ptr<CallSuite> make_suite(const Kernel& kernel, const std::string& file,
                                      std::span<const Toolchain> toolchains, Limits limits, bool with_parts) {
  auto suite = std::make_shared<CallSuite>();
  suite->not_run = {Reason::no_calls, suite->left_out = "it is larger than 16 MiB"};
  if (kernel.ir.text().size() > kLargestCalled) return suite;
  suite->not_run = {Reason::other_system};
  suite->left_out = suite->not_run.text();
  if (!can_run_on_linux(kernel.configuration.triple)) return suite;
  const auto whole = std::make_shared<WholeCalls>(kernel);
  suite->whole = whole;
  const CallSubject& subject = whole->subject;
  const std::vector<ir::StatedCall> stated =
      read_stated_calls(kernel.ir.text(), file, subject.callable, caller::kFrame);
  const auto built = subject.callable.entries.empty()
                         ? NotRun{Reason::no_calls, subject.callable.obstacles.empty() ? "it defines no function"
                                                                                       : subject.callable.obstacles[0]}
                         : build_explorer(*whole, toolchains, limits);
  ir::Coverage coverage(subject.flow);
  if (const auto* why = std::get_if<NotRun>(&built)) {
    suite->not_run = *why;
    suite->left_out = why->text();
  } else {
    FoundCalls found;
    const Execution search =
        with_emulator_as_fallback(kernel, launcher(kernel), [&](const Launcher& where) -> Execution {
          Caller explorer(std::get<Program>(built), whole->where = where, limits);
          found = find_whole_calls(subject, explorer, stated, where.is_native() ? 1 : kEmulatedCost);
          return NotRun{found.calls.empty() && found.lacks_instruction ? Reason::lacks_instruction : Reason::no_calls};
        });
    suite->not_run = search.not_run;
    if (!found.refused.empty() && !found.lacks_instruction)
      throw InputError(file, found.refused[0]->line,
                       "no call with these arguments is defined: " + found.obstacles[found.refused[0]->entry]);
    whole->calls = std::move(found.calls);
    for (const MadeCall& call : whole->calls) coverage.add(call.rounds);
    suite->left_out = coverage.share() == 1             ? ""
                      : search.lacked(Reason::no_calls) ? describe_gaps(subject, coverage, found.obstacles)
                                                        : search.not_run.text();
    if (search.lacked(Reason::no_calls)) suite->not_run.detail = suite->left_out;
  }
  if (with_parts && coverage.share() < 1 && suite->not_run.reason == Reason::no_calls) add_parts(*suite, coverage);
  return suite;
}

}  // namespace convfuzz
