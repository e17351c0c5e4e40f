#include "fuzz/old_build.hpp"

#include "support/random.hpp"

namespace convfuzz {
namespace {

// A patch can also act through tables that are filled once. So one round in this many is compared whole, and every
// round once that has shown a difference.
constexpr size_t kRoundsOfOneSample = 8;
// Until there is a difference, a change that more than one kernel in this many runs is compared in as few rounds. The
// time is better spent on more kernels, since the interpreter judges them all.
constexpr size_t kCommonChange = 4;
constexpr size_t kMostMended = 40, kMostMendedAlike = 3, kMostMendedAndWrong = 25, kMostGrown = 6;

/// By the opcodes that only one side has.
uint32_t kind_of_difference(const Executor::Result& before, const Executor::Result& after) {
  const std::set old_opcodes(before.opcodes.begin(), before.opcodes.end());
  const std::set new_opcodes(after.opcodes.begin(), after.opcodes.end());
  std::vector<uint32_t> opcodes;
  std::ranges::set_symmetric_difference(old_opcodes, new_opcodes, std::back_inserter(opcodes));
  auto kind = static_cast<uint64_t>(before.outcome.verdict);
  for (const uint32_t opcode : before.outcome.failed() ? std::vector<uint32_t>() : opcodes)
    kind = Random(kind ^ opcode).next();
  return kind;
}

}  // namespace

std::vector<std::optional<uint32_t>> OldBuild::compare(std::span<const Draft* const> drafts,
                                                       const Configuration& configuration,
                                                       std::span<const Executor::Result> patched,
                                                       const std::vector<bool>& touching, bool ends_after_opt,
                                                       double patience) {
  std::vector<std::optional<uint32_t>> differences(drafts.size());
  const bool takes_all = rounds_ % kRoundsOfOneSample == 0 || differs_untouched_;
  const bool is_common = std::ranges::count(touching, true) * kCommonChange > drafts.size();
  if (rounds_++ % kCommonChange != 0 && is_common && !has_differed_ && !ends_after_opt) return differences;
  Executor executor(tools_, toolchain_, limits_, patience);
  executor.wants_opcodes = true;
  executor.ends_after_opt = ends_after_opt;
  executor.is_wanted = [&](size_t index) {
    return patched[index].outcome.verdict == Verdict::ok && patched[index].size > 0 && (takes_all || touching[index]);
  };
  executor.is_worth_running = [&](size_t index, const Executor::Result& old) {
    return old.digest != patched[index].digest;
  };
  executor.on_failure = [&](const Executor::Failure& failure) {
    const size_t index = failure.part.value_or(0);
    const bool is_shown = !failure.outcome.signature().is_wrong() || patched[index].outcome.executed();
    if (failure.outcome.failed() && is_shown && (failure.part || drafts[0]->whole))
      keep_mended(failure, drafts[index]->traits);
  };
  std::vector<const Part*> parts;
  for (const Draft* draft : drafts) parts.push_back(draft->part.get());
  if (drafts[0]->whole && !executor.is_wanted(0)) return differences;
  const std::vector<Executor::Result> old =
      drafts[0]->whole ? std::vector{executor.run(*drafts[0]->whole)} : executor.run(parts, configuration);
  for (size_t index = 0; index < drafts.size(); ++index) {
    // A compile that was stopped says nothing of its code.
    if (old[index].outcome.verdict == Verdict::unsupported || is_endless(old[index].outcome.verdict)) continue;
    if (!old[index].outcome.failed() && old[index].size == 0) continue;
    const bool differs = old[index].digest != patched[index].digest;
    if (!differs || !ends_after_opt) tally_.count(&Tally::compared);
    if (!differs) continue;
    differences[index] = kind_of_difference(old[index], patched[index]);
    has_differed_ = true;
    // The numbers of metadata move when another function's change.
    if (ends_after_opt) continue;
    tally_.count(&Tally::differing);
    differs_untouched_ = differs_untouched_ || !touching[index];
    if (!old[index].outcome.failed() && patched[index].size > old[index].size)
      keep_grown(*drafts[index], configuration);
  }
  tally_.spent_on(Tally::llvm);
  return differences;
}

void OldBuild::keep_mended(const Executor::Failure& failure, const Traits& traits) {
  const Signature signature = failure.outcome.signature();
  const auto alike = std::ranges::count(mended_, signature, [](const auto& entry) { return entry.first; });
  // Confirming a hang takes a whole timeout.
  const size_t most = signature.is_endless() ? 1 : signature.is_wrong() ? kMostMendedAndWrong : kMostMendedAlike;
  if (mended_.size() < kMostMended && std::cmp_less(alike, most) &&
      mended_.emplace(signature, traits.operations).second)
    Store::put(mended_in(store_), failure.kernel);
}

void OldBuild::keep_grown(const Draft& draft, const Configuration& configuration) {
  tally_.count(&Tally::grown);
  if (!draft.part) return;
  const size_t size = draft.part->size();
  if (grown_.size() == kMostGrown && size >= *grown_.rbegin()) return;
  grown_.insert(size);
  if (grown_.size() > kMostGrown) grown_.erase(std::prev(grown_.end()));
  Store::put(grown_in(store_), {ir::Code(draft.part->module), configuration});
}

}  // namespace convfuzz
