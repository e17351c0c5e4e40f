#include "triage/cpus.hpp"

#include <mutex>

#include "ir/calls/parts.hpp"
#include "ir/edit/edit.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "toolchains/compile/demands.hpp"

namespace convfuzz {
namespace {

enum class Answer { fails, is_spared, unknown };

/// Those of the tables come first, in their order.
std::vector<std::string> cpus_of(const Toolchain& toolchain, Arch arch) {
  std::vector<std::string> names;
  for (const Cpu& cpu : known_cpus()) {
    if (cpu.arch == arch && !toolchain.lacks({.triple = default_triple(arch), .cpu = std::string(cpu.name)}))
      names.emplace_back(cpu.name);
  }
  for (const std::string& name : toolchain.backends.at(arch).cpus) {
    if (!has(names, name)) names.push_back(name);
  }
  return names;
}

class CpuTrials {
 public:
  explicit CpuTrials(const Failure& failure) : failure_(failure), demand_(least_demand_of(failure.kernel)) {}

  Answer ask(const Kernel& kernel, const std::string& cpu) {
    Kernel moved = kernel.moved_to(cpu);
    const ir::Facts& facts = kernel.ir.facts();
    const int vscale = moved.configuration.vscale();
    if (!can_have_such_code(moved.configuration) || !VscaleRange{facts.vscale.low, facts.vscale.high}.contains(vscale))
      return Answer::is_spared;
    const bool is_in_tables = find_cpu(moved.configuration.arch(), cpu) != nullptr;
    // An intrinsic fails to compile wherever its feature is missing, and that is no bug.
    if (facts.has_target_intrinsics && !failure_.signature.is_wrong() && !has_its_intrinsics(moved)) {
      if (has_its_intrinsics(kernel)) return Answer::is_spared;
      // The bug is that one fails by itself, so only the tables can tell.
      if (!is_in_tables) return Answer::unknown;
      if (!std::ranges::includes(enabled_features(moved.configuration), enabled_features(kernel.targets().front())))
        return Answer::is_spared;
    }
    // Each that hangs is a wait.
    if (failure_.signature.is_endless() && !is_in_tables) return Answer::unknown;
    if (facts.scalable && kernel.harness && kernel.configuration.vscale(kernel.vscale_range().low) != vscale) {
      const std::optional<ir::Code>& program = program_for_width(moved);
      if (!program) return Answer::unknown;
      moved.ir = *program;
    }
    const Outcome outcome = failure_.screen(moved);
    if (failure_.is_like(outcome)) return Answer::fails;
    return outcome.verdict == Verdict::ok && !is_right(outcome, moved) ? Answer::unknown : Answer::is_spared;
  }

 private:
  bool has_its_intrinsics(const Kernel& kernel) const {
    return failure_.screen({intrinsics_alone(kernel.ir), kernel.configuration}).verdict == Verdict::ok;
  }

  bool can_have_such_code(const Configuration& target) const {
    static std::mutex mutex;
    static std::map<std::string, bool> known;
    const std::string key = failure_.toolchain.build + target.triple + target.cpu + demand_.text();
    if (const std::scoped_lock lock(mutex); known.contains(key)) return known[key];
    const bool is_plain = !failure_.kernel.ir.facts().scalable && !failure_.kernel.ir.facts().streaming;
    const bool can = (is_plain && (target.arch() == Arch::aarch64 || find_cpu(target.arch(), target.cpu) != nullptr)) ||
                     failure_.screen({demand_, {.triple = target.triple, .cpu = target.cpu}}).verdict == Verdict::ok;
    const std::scoped_lock lock(mutex);
    return known[key] = can;
  }

  /// What a `main` expects depends on the width, so the interpreter writes another.
  const std::optional<ir::Code>& program_for_width(const Kernel& moved) {
    const auto [entry, is_new] = programs_.try_emplace({moved.ir.text(), moved.configuration.vscale()});
    const auto parts =
        is_new ? ir::make_parts(ir::without_harness(ir::parse_module(moved.ir.text())), environment_of(moved),
                                [](const ir::Function&, const ir::Block&) { return true; })
               : std::nullopt;
    if (parts) entry->second = parts->program;
    return entry->second;
  }

  const Failure& failure_;
  ir::Code demand_;
  std::map<std::pair<std::string, int>, std::optional<ir::Code>> programs_;
};

/// A CPU that is not `wanted` stays untried.
CpusHit try_cpus(ThreadPool& pool, const Failure& failure, const Kernel& kernel,
                 const std::function<bool(const std::string&)>& wanted) {
  const std::vector<std::string> cpus = cpus_of(failure.toolchain, failure.kernel.configuration.arch());
  std::vector<Answer> answers(cpus.size(), Answer::unknown);
  pool.for_each(pool.size(), [&](size_t first, WarmTools& tools) {
    const Failure own = failure.with(tools);
    CpuTrials trials(own);
    for (size_t i = first; i < cpus.size(); i += pool.size()) {
      if (wanted(cpus[i])) answers[i] = trials.ask(kernel, cpus[i]);
    }
  });
  CpusHit hit;
  for (size_t i = 0; i < cpus.size(); ++i) {
    if (answers[i] != Answer::is_spared) (answers[i] == Answer::fails ? hit.failing : hit.untried).push_back(cpus[i]);
  }
  return hit;
}

}  // namespace

CpusHit find_cpus(ThreadPool& pool, const Failure& failure, const Kernel& input) {
  CpusHit hit = try_cpus(pool, failure, failure.kernel, [](const std::string&) { return true; });
  // The passes before the guilty one may undo what a reproducer for that pass alone has, though users meet the bug.
  const auto has_level = [](const Kernel& kernel) {
    return !kernel.configuration.opt.empty() && kernel.configuration.opt[0].starts_with("-O");
  };
  if (!hit.failing.empty() || has_level(failure.kernel) || !has_level(input)) return hit;
  return try_cpus(pool, failure, input.as_program(true), [&](const std::string& cpu) {
    return cpu == input.configuration.cpu || find_cpu(input.configuration.arch(), cpu) != nullptr;
  });
}

}  // namespace convfuzz
