#include "toolchains/calls/evidence.hpp"

#include "toolchains/calls/setting.hpp"

namespace convfuzz {
namespace {

using caller::End;
using Kind = CallEvidence::Kind;

// Some seconds of the interpreter.
constexpr size_t kMostJudgedWork = 150'000'000;
// A difference that is only rounding is nearly always within the first few runs with noise.
constexpr int kFirstSamples = 4, kMostSamples = 24;
constexpr uint8_t kOtherFill = 0xa5;

}  // namespace

bool CallWeigher::is_within(Leeway& leeway, int& samples, const MadeCall& call, const Replayed& run,
                            std::vector<LaneAt>& lanes, int most) {
  for (;;) {
    std::erase_if(lanes, [&](const LaneAt& lane) { return leeway.allows(lane, run); });
    if (lanes.empty() || samples >= most) return lanes.empty();
    if (!noisy_ && whole_.noisy(limits_))
      noisy_ = std::make_unique<Caller>(whole_.noisy(limits_), whole_.where, limits_);
    if (!noisy_) return false;
    leeway.widen(noisy_->explore(call.entry, with_noise(call.exploration, ++samples)));
  }
}

Caller* CallWeigher::caller_of(Opinion& opinion) {
  if (opinion.caller) return opinion.caller->get();
  Kernel kernel = whole_.callable_as(*opinion.subject).value();
  if (opinion.is_unoptimized) {
    kernel.configuration.level = 0;
    kernel.configuration.opt.clear();
  }
  const auto built = CallerProgram::build(*opinion.toolchain, kernel, limits_);
  const auto* program = std::get_if<std::shared_ptr<const CallerProgram>>(&built);
  return opinion.caller
      .emplace(program != nullptr ? std::make_unique<Caller>(*program, whole_.where, limits_) : nullptr)
      .get();
}

/// A toolchain speaks against the run when all its other compilations give the expected results, whatever fills unset
/// memory. With the instrumented copy, that makes at least two that agree.
void CallWeigher::ask_others(const MadeCall& call, const Replayed& run, const Leeway& leeway, CallEvidence& evidence) {
  if (opinions_.empty()) {
    const auto add = [&](const Toolchain& other) {
      if (std::ranges::any_of(opinions_, [&](const Opinion& known) { return known.toolchain->llc == other.llc; }))
        return;
      const bool is_tested = other.llc == toolchain_.llc && &own_ == &whole_.subject;
      if (!is_tested) opinions_.push_back({&other, &whole_.subject, false});
      const Configuration& configuration = whole_.subject.kernel.configuration;
      if (configuration.level != 0 || !configuration.opt.empty()) opinions_.push_back({&other, &whole_.subject, true});
    };
    add(whole_.explorer);
    std::ranges::for_each(others_, add);
    add(toolchain_);
  }
  const auto is_expected = [&](const Replayed& other) {
    return other.returned() && std::ranges::all_of(differing_lanes(call.memory, other),
                                                   [&](const LaneAt& lane) { return leeway.allows(lane, other); });
  };
  bool has_other_toolchain = false, all_side_with_it = run.returned();
  for (auto first = opinions_.begin(); first != opinions_.end();) {
    const Toolchain& other = *first->toolchain;
    size_t asked = 0, against = 0;
    for (; first != opinions_.end() && first->toolchain == &other; ++first) {
      Caller* caller = caller_of(*first);
      for (const uint8_t fill : caller != nullptr ? std::vector<uint8_t>{0, kOtherFill} : std::vector<uint8_t>()) {
        const Replayed second = caller->replay(call.entry, call.memory, call.work, fill);
        ++asked;
        against += is_expected(second) ? 1 : 0;
        all_side_with_it = all_side_with_it && second.returned() && second.changed == run.changed;
      }
    }
    has_other_toolchain = has_other_toolchain || (asked > 0 && other.llc != toolchain_.llc);
    if (asked == 0 || against < asked) continue;
    evidence.kind = Kind::wrong;
    evidence.witness = other.llc == toolchain_.llc ? "llc -O0" : "LLVM " + other.label;
    return;
  }
  evidence.kind = has_other_toolchain && all_side_with_it ? Kind::agrees : Kind::undecided;
}

CallEvidence CallWeigher::weigh(const MadeCall& call, const Replayed& run) {
  if (run.end == End::lacks_instruction || run.end == End::out_of_stack || run.end == End::too_much_memory)
    return {Kind::not_run, run.end};
  const bool is_inherited = &own_ != &whole_.subject;
  std::vector<LaneAt> lanes = run.returned() ? differing_lanes(call.memory, run) : std::vector<LaneAt>();
  const auto refutes = [&](const ir::Judgment& judgment) {
    return judgment.follows() && (!run.returned() || contradicts(judgment, call.memory, run));
  };
  const bool is_refuted = call.judgment && refutes(*call.judgment);
  if (run.returned() && lanes.empty() && (!is_refuted || is_inherited)) return {};

  Leeway leeway(call.memory);
  int samples = 0;
  const bool may_round = whole_.subject.may_round_otherwise;
  const auto is_excused = [&](int most) {
    return run.returned() && is_within(leeway, samples, call, run, lanes, most);
  };
  const auto excuse = [&] { return CallEvidence{leeway.is_boundless() ? Kind::shows_nothing : Kind::agrees}; };
  // Of two floats that are near, only the interpreter can tell which is right. That is worth its time on a small call.
  if (may_round && !is_refuted && is_excused(kFirstSamples)) return excuse();

  const ir::Judgment judgment =
      call.judgment && call.judgment->follows() && !is_inherited
          ? *call.judgment
          : own_.judge(whole_.entry_in(own_, call.entry).value(), call.memory, kMostJudgedWork);
  if (judgment.is_undefined() && !is_inherited) return {Kind::shows_nothing};
  if (refutes(judgment))
    return {Kind::proven_wrong, run.end, "", "convfuzz's interpreter", judgment.after, judgment.known};
  if (judgment.follows() && !may_round && (!is_inherited || (call.judgment && call.judgment->follows() && !is_refuted)))
    return {};
  if (!is_refuted && is_excused(kMostSamples)) return excuse();

  CallEvidence evidence{Kind::undecided, run.end,
                        judgment.follows() ? "floats that may be rounded in other ways" : judgment.end.reason};
  // The other module's compilations say nothing against a build that is right by its own IR.
  if (is_inherited && (judgment.is_undefined() || (judgment.follows() && !own_.may_round_otherwise))) {
    evidence.doubt = "the two sides' IR, which itself computes different results";
    return evidence;
  }
  ask_others(call, run, leeway, evidence);
  for (const ir::CallObject& object : call.memory) {
    evidence.expected.push_back(object.result());
    evidence.checked.emplace_back(object.before.size(), '\0');
  }
  for (const LaneAt& lane : lanes)
    evidence.checked[lane.object].replace(lane.offset, bytes_of(lane.type), bytes_of(lane.type), '\xff');
  return evidence;
}

}  // namespace convfuzz
