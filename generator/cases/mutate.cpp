#include "generator/cases/draw.hpp"
#include "generator/cases/emit/lowered.hpp"
#include "generator/cases/fused.hpp"
#include "generator/cases/layout.hpp"
#include "generator/cases/validate.hpp"
#include "generator/chances.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace gen {
namespace {

constexpr int kMutationAttempts = 24;

struct Mutation {
  Case& subject;
  const Scope& scope;
  Dice random;

  std::vector<Fused>& chain() const {
    return random.percent(chance::kMutateChainAfter) ? subject.workload.after : subject.workload.before;
  }
};

void insert_fused(const Mutation& m) {
  const Workload& w = m.subject.workload;
  std::vector<Fused>& chain = m.chain();
  const size_t place = m.random.below(chain.size() + 1);
  const Element element = element_after(std::span(chain).first(place), &chain == &w.after ? w.accumulator : w.input);
  int magnitude = std::min(magnitude_of_sums(w), bits_of(element));
  chain.insert(chain.begin() + static_cast<ptrdiff_t>(place),
               draw_fused(element, magnitude, m.scope.version, m.random));
}

void remove_fused(const Mutation& m) {
  std::vector<Fused>& chain = m.chain();
  if (!chain.empty()) chain.erase(chain.begin() + static_cast<ptrdiff_t>(m.random.below(chain.size())));
}

void adjust_fused(const Mutation& m) {
  std::vector<Fused>& chain = m.chain();
  if (chain.empty()) return;
  Fused& fused = chain[m.random.below(chain.size())];
  const FusedKind& kind = *find_fused(fused.name);
  const int what = m.random.between(0, 4);
  if (what == 0 && kind.shifts) {
    fused.shift = std::clamp(fused.shift + m.random.between(-6, 6), 0, 62);
  } else if (what == 1 && kind.result != FusedKind::Result::same) {
    const auto type = static_cast<Element>(m.random.below(static_cast<size_t>(Element::f32) + 1));
    if (kind.gives(type)) fused.type = type;
  } else if (what == 2 && kind.second > FusedKind::Second::constant) {
    fused.operand = static_cast<Fused::Operand>(m.random.below(5));
  } else if (what == 3 && kind.second != FusedKind::Second::none) {
    const int64_t old = fused.value;
    fused.value =
        static_cast<int>(Range{-INT32_MAX, INT32_MAX}.clamp(m.random.pick({old + 1, old - 1, old * 2, old / 2, -old})));
  } else {
    fused.form = m.random.between(0, kind.forms - 1);
  }
}

void refit(const Mutation& m) {
  fit_extents(m.subject, m.random);
  draw_layouts(m.subject, m.random);
}

void redraw_configuration(const Mutation& m) {
  m.subject.configuration = draw_configuration(m.random.pick(m.scope.targets), m.scope.version, m.random);
}

struct Mutator {
  int weight;
  void (*apply)(const Mutation& m);
};

using M = const Mutation&;
constexpr Mutator kMutators[] = {
    {20, [](M m) { change_field(m.subject, m.random.pick(fields()), m.random); }},
    {12,
     [](M m) {
       change_field(m.subject, m.random.weighted(fields(), [](const Field& f) { return f.chance; }), m.random);
     }},
    {12, [](M m) { m.subject.schedule.lanes = draw_lanes(m.random), refit(m); }},
    {5, [](M m) { draw_vector(m.subject, m.scope.version, m.random), refit(m); }},
    {2, [](M m) { draw_instruction(m.subject, m.random), refit(m); }},
    {8, [](M m) { draw_types(m.subject.workload, m.scope.version, m.random); }},
    {4, [](M m) { draw_geometry(m.subject, m.random); }},
    {3, refit},
    {4, [](M m) { draw_loops(m.subject, m.random); }},
    {4, [](M m) { draw_chains(m.subject.workload, m.scope.version, m.random); }},
    {10, insert_fused},
    {5, remove_fused},
    {12, adjust_fused},
    {12, redraw_configuration},
    {2, [](M m) { m.subject.seed = static_cast<uint32_t>(m.random.below(1000000)); }},
};

bool fits_scope(const Configuration& configuration, const Scope& scope) {
  const Cpu* cpu = find_cpu(configuration.arch(), configuration.cpu);
  if (cpu != nullptr && cpu->since > scope.version) return false;
  for (const Feature& feature : known_features()) {
    const auto names_it = [&](std::string_view entry) { return entry.substr(1) == feature.name; };
    if (feature.since > scope.version && std::ranges::any_of(configuration.features, names_it)) return false;
  }
  return std::ranges::any_of(scope.targets, [&](const Target& target) { return covers(target, configuration); });
}

/// Halves the longest axes of a full-sized layer, keeping whole vectors and some of its tail.
void scale_down(Case& subject, Dice random) {
  Workload& w = subject.workload;
  Schedule& s = subject.schedule;
  if (is_small(w)) return;
  for (int& tile : s.tile) tile = std::min(tile, random.between(1, 3));
  s.unroll = std::min(s.unroll, 4);
  for (int step = 0; step < 100 && !is_small(w); ++step) {
    const PerAxis<int64_t> extents = axis_extents(w);
    const auto unit = [&](Axis axis) {
      return (axis == s.vector ? s.lanes : 1) *
             (is_summed(axis) && (axis == s.vector || axis == s.dot_axis) ? s.dot : 1);
    };
    const Axis longest = std::ranges::max(kAllAxes, {}, [&](Axis axis) { return extents[axis] / unit(axis); });
    const int64_t vectors = std::max<int64_t>(1, extents[longest] / unit(longest) / 2);
    set_extent(w, longest, static_cast<int>(vectors * unit(longest) + extents[longest] % unit(longest)));
    repair(subject);
  }
}

/// Tries `change` on copies of `start` until one is quick, and draws afresh if none is.
Case first_quick(Case start, const Scope& scope, Dice random, const std::function<void(const Mutation&)>& change) {
  if (!fits_scope(start.configuration, scope)) redraw_configuration({start, scope, random});
  scale_down(start, random);
  // Little more than the parent's cost, or the corpus would grow ever larger and slower.
  const int parent_cost = refusal(start) ? 350 : static_cast<int>(lowered_case(start).cost);
  const int budget = std::clamp(parent_cost + 30, 100, std::max(draw_budget(random), 250));
  for (int attempt = 0; attempt < kMutationAttempts; ++attempt) {
    Candidate child{start, budget};
    // The parent may be too costly, or use what this target or version lacks.
    if (attempt >= kMutationAttempts / 3) {
      Schedule& s = child.subject.schedule;
      s.reduction = default_case().schedule.reduction;
      s.tile = default_case().schedule.tile;
      s.unroll = 0;
    }
    change({child.subject, scope, random});
    repair(child.subject);
    if (child.subject != start && looks_quick(child) && is_quick(child, scope)) return std::move(child.subject);
  }
  return draw(scope, random);
}

}  // namespace
}  // namespace gen

Case mutate(const Case& parent, const Scope& scope, Dice random) {
  return gen::first_quick(parent, scope, random, [](const gen::Mutation& m) {
    do {
      m.random.weighted(gen::kMutators, [](const gen::Mutator& mutator) { return mutator.weight; }).apply(m);
      gen::repair(m.subject);
    } while (m.random.percent(chance::kAnotherMutation));
  });
}

Case cross(const Case& first, const Case& second, const Scope& scope, Dice random) {
  return gen::first_quick(first, scope, random, [&](const gen::Mutation& m) {
    Workload& w = m.subject.workload;
    const Workload& other = second.workload;
    if (random.percent(chance::kCrossSchedule)) {
      m.subject.schedule = second.schedule;
      gen::refit(m);
    } else if (random.percent(chance::kCrossChains)) {
      w.after.insert(w.after.end(), other.after.begin(), other.after.end());
    } else {
      std::tie(w.input, w.weight, w.accumulator, w.product, w.before, w.after) =
          std::tie(other.input, other.weight, other.accumulator, other.product, other.before, other.after);
    }
    if (random.percent(chance::kCrossConfiguration) && gen::fits_scope(second.configuration, scope))
      m.subject.configuration = second.configuration;
  });
}

}  // namespace convfuzz
