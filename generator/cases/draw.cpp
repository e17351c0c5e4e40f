#include "generator/cases/draw.hpp"

#include <bit>
#include <map>
#include <ranges>

#include "generator/cases/emit/idioms.hpp"
#include "generator/cases/validate.hpp"
#include "generator/chances.hpp"
#include "targets/features.hpp"
#include "targets/versions.hpp"

namespace convfuzz {
namespace gen {
namespace {

void draw_free_fields(Case& subject, Field::Part part, int version, Dice random) {
  for (const Field& field : fields()) {
    if (field.part == part && random.percent(field.chance)) change_field(subject, field, random);
  }
  Schedule& s = subject.schedule;
  if (version < first_llvm(ir::Attr::streaming_compatible) && s.registers == Schedule::Registers::streaming)
    s.registers = Schedule::Registers::all;
  if (version < first_llvm(ir::Attr::vscale_range)) s.vscale_range = Schedule::VscaleRange::none;
  if (version < first_llvm(Op::lane_mask) && s.mask == Schedule::Mask::lane_mask) s.mask = Schedule::Mask::compare;
}

void draw_reduction(Case& subject, int version, Dice random) {
  Schedule& s = subject.schedule;
  const bool summed = is_summed(s.vector);
  if (summed && version >= first_llvm(Op::partial_reduce_add) && !is_float(subject.workload.accumulator) &&
      random.percent(chance::kPartialReduce)) {
    s.reduction = "partial_reduce";
    s.dot = random.pick({2, 2, 4, 4, 4, 4, 8, 8, 16, 1, 3, 5, 6});
    // Half are as wide as dot-product instructions are: a register of sums from a register of inputs.
    const int sum_bits = bits_of(subject.workload.accumulator);
    const bool natural = random.percent(chance::kPartialReduceOfNaturalWidth);
    if (natural) s.dot = std::max(2, sum_bits / type_of(subject.workload.input).bits);
    if (s.scalable) s.dot = static_cast<int>(std::bit_ceil(static_cast<unsigned>(s.dot)));
    s.lanes = s.scalable || random.percent(chance::kPartialReduceOfUsualLanes)
                  ? random.pick({1, 2, 2, 2, 4, 4, 4, 8, 16})
                  : random.between(1, 12);
    if (natural) s.lanes = random.pick({64, 128, 128, 128, 256}) / sum_bits;
  } else if (!s.scalable && random.percent(summed ? chance::kGroupedSum : chance::kGroupedProducts)) {
    s.reduction = random.pick({"multiply_add", "multiply_add", "shuffle", "shuffle", "pairwise"});
    s.dot = random.pick({2, 2, 2, 2, 2, 4, 4, 4, 3, 3, 8});
    if (s.lanes <= 4 && version >= first_llvm(Op::reduce_add) && random.percent(chance::kGroupsByReduce))
      s.reduction = "reduce";
    while (s.lanes * s.dot > 96) s.lanes /= 2;
  }
  s.dot_axis = random.percent(chance::kDotAlongChannels) ? Axis::rc : Axis::rx;
}

/// Cuts a layer down to a micro-kernel: a tap or three for one vector. The combiner looks only a few operations deep,
/// so it sees from the loads to the store only in these, and they compile several times as fast.
void keep_one_vector(Case& subject, int version, Dice random) {
  Workload& w = subject.workload;
  Schedule& s = subject.schedule;
  w.kind = Workload::Kind::direct;
  if (!s.pool_across) w.pool = Workload::Pool::none;
  s.algorithm = Schedule::Algorithm::direct;
  w.batch = w.channels = w.filters = w.groups = w.height = w.width = 1;
  w.kernel = {1, random.pick({1, 1, 1, 1, 2, 3})};
  w.pad[0] = w.pad[2] = 0;
  if (s.vector != Axis::x) w.pad = {};
  set_extent(w, Axis::x, 1);
  if (random.percent(chance::kMicroWithOtherAxis))
    set_extent(w, s.vector == Axis::x ? Axis::f : Axis::x, random.between(2, 4));
  fit_extents(subject, random);
  if (volume(sum_shape(w)) < 16 && random.percent(chance::kMicroInBatches)) w.batch *= random.between(3, 8);
  if (w.after.size() < 2 && random.percent(chance::kMicroWithNewChains)) draw_chains(w, version, random);
}

/// Writes a micro-kernel's lanes out as scalars, for the SLP vectorizer to find again.
void unroll_lanes(Case& subject, int version, Dice random) {
  Schedule& s = subject.schedule;
  s.tile[s.vector] = std::min(s.lanes * (is_summed(s.vector) ? s.dot : 1), 16);
  set_extent(subject.workload, s.vector, s.tile[s.vector]);
  subject.workload.batch = 1;
  s.vector = Axis::none;
  s.unroll = 16;
  subject.configuration.opt = {
      version >= kNamedPassesSince && random.percent(chance::kSlpAlone) ? "-passes=slp-vectorizer" : "-O3"};
}

/// People choose the types that their CPU has instructions for.
void prefer_native_types(Case& subject, int version, Dice random) {
  const auto is_on = [&](std::string_view feature) { return has_feature(subject.configuration, feature); };
  const auto is_native = [&](const Workload& w) {
    if (w.product != Workload::Product::multiply) return is_on("avx512vpopcntdq");
    if (w.input == Element::f16) return is_on("avx512fp16") || is_on("fp16fml");
    return w.input == Element::bf16 && (is_on("avx512bf16") || is_on("bf16"));
  };
  for (int tries = 0; tries < 2 && !is_native(subject.workload); ++tries) {
    Workload other = subject.workload;
    draw_types(other, version, random);
    if (is_native(other)) subject.workload = other;
  }
}

/// Choices that compilers make together, and that chance alone would seldom bring together.
void draw_habits(Case& subject, Dice random) {
  const Workload& w = subject.workload;
  Schedule& s = subject.schedule;
  if (w.constant_weights && !is_float(w.accumulator) && random.percent(chance::kShiftsForConstants))
    s.multiply = Schedule::Multiply::shift;
  // Counts of bits are small, so they are added up before they are widened.
  if (w.product != Workload::Product::multiply && random.percent(chance::kTightSumOfBits))
    s.product_width = Schedule::Width::tight_sum;
  if (s.product_width == Schedule::Width::tight_sum && random.percent(chance::kReduceEachStep))
    s.reduce_each_step = true;
}

Case draw_attempt(const Configuration& configuration, bool micro, int version, Dice random) {
  Case subject{.configuration = configuration, .seed = static_cast<uint32_t>(random.below(1000000))};
  Workload& w = subject.workload;
  draw_types(w, version, random);
  prefer_native_types(subject, version, random);
  draw_free_fields(subject, Field::Part::workload, version, random);
  draw_free_fields(subject, Field::Part::schedule, version, random);
  using enum Workload::Values;
  if (w.constant_weights) w.weight_values = random.pick({any, simple, simple, uniform, uniform, powers});
  draw_habits(subject, random);
  draw_vector(subject, version, random);
  if (random.percent(chance::kDotInstruction)) draw_instruction(subject, random);
  draw_chains(w, version, random);
  draw_geometry(subject, random);
  micro = micro && subject.schedule.vector != Axis::none;
  if (micro) keep_one_vector(subject, version, random);
  draw_layouts(subject, random);
  repair(subject);
  draw_loops(subject, random);
  if (micro && random.percent(chance::kMicroUnrolled)) subject.schedule.unroll = 4;
  // A scalar nest is there for the vectorizers.
  if (subject.schedule.vector == Axis::none && random.percent(chance::kOptForScalarNest))
    subject.configuration.opt = {"-O3"};
  if (micro && subject.schedule.lanes <= 16 && random.percent(chance::kLanesAsScalars))
    unroll_lanes(subject, version, random);
  repair(subject);
  return subject;
}

Candidate draw_candidate(const Scope& scope, Dice random) {
  const Configuration configuration = scope.configuration
                                          ? *scope.configuration
                                          : draw_configuration(random.pick(scope.targets), scope.version, random);
  const bool micro = random.percent(chance::kMicro);
  for (const int budget = micro ? random.pick({60, 100, 160, 300}) : draw_budget(random);;) {
    Candidate candidate{draw_attempt(configuration, micro, scope.version, random), budget};
    if (looks_quick(candidate)) return candidate;
  }
}

}  // namespace

int draw_lanes(Dice random) {
  const int kind = random.between(0, 99);
  if (kind < 48) return random.pick({2, 2, 4, 4, 4, 4, 8, 8, 8, 8, 8, 16, 16, 16, 16, 32, 32, 64});
  if (kind < 66) return random.pick({1, 3, 3, 3, 5, 6, 6, 7, 12, 12, 20, 24, 24, 48});
  if (kind < 90) return random.between(1, 33);
  return kind < 98 ? random.between(33, 65) : random.pick({72, 80, 96, 127, 128, 128, 256});
}

void draw_vector(Case& subject, int version, Dice random) {
  using enum Axis;
  Schedule& s = subject.schedule;
  s.vector = random.pick({f, f, f, f, f, x, x, x, x, x, x, x, g, g, g, rc, rc, rc, rc, rc, rx, none, none});
  // A binary layer packs its channels into words, and goes along them.
  if (subject.workload.product != Workload::Product::multiply && random.percent(chance::kBinaryAlongChannels))
    s.vector = rc;
  if (random.percent(chance::kRareVectorAxis)) s.vector = random.pick({n, y, ry});
  s.lanes = draw_lanes(random);
  // Patterns for one instruction are mostly written for whole registers.
  if (random.percent(chance::kWholeRegisters)) {
    const Element filling =
        random.percent(chance::kRegistersOfInputs) ? subject.workload.input : subject.workload.accumulator;
    s.lanes = random.pick({64, 128, 128, 128, 256}) / type_of(filling).bits;
  }
  s.dot = 1;
  s.reduction = plain_idiom().name;
  s.scalable = version >= first_llvm(Type{.lanes = 1, .scalable = true}) &&
               *architecture(subject.configuration.arch()).scalable != 0 && random.percent(chance::kScalable) &&
               has_scalable_vectors(subject.configuration);
  if (s.scalable)
    s.lanes = random.percent(chance::kScalableOfUsualLanes) ? random.pick({2, 2, 4, 4, 4, 8, 8, 16, 16, 32})
                                                            : random.pick({1, 3, 6});
  using enum Schedule::Horizontal;
  s.horizontal = random.pick({tree, tree, halving, halving, neighbours, s.lanes <= 8 ? extract : tree});
  if (version >= first_llvm(Op::reduce_add) && random.percent(chance::kHorizontalIntrinsic)) s.horizontal = intrinsic;
  if (s.vector != none) draw_reduction(subject, version, random);
}

void draw_instruction(Case& subject, Dice random) {
  for (int tries = 0; tries < 12; ++tries) {
    const Idiom& idiom = random.pick(idioms());
    if (!idiom.typed || !is_available(idiom, subject.configuration)) continue;
    Workload& w = subject.workload;
    Schedule& s = subject.schedule;
    w.input = idiom.input == Element::i16 && random.percent(chance::kBytesForWords) ? Element::u8 : idiom.input;
    w.weight = idiom.weight;
    w.accumulator = idiom.accumulator;
    w.product = Workload::Product::multiply;
    w.input_zero = w.weight_zero = 0;
    if (idiom.name == "pmaddubsw" || idiom.name == "saturating_pairs") w.weight_values = Workload::Values::seven_bit;
    if (s.vector == Axis::none) s.vector = Axis::f;
    s.reduction = idiom.name;
    s.dot = idiom.dot;
    s.scalable = idiom.scalable;
    if (idiom.lanes > 0)
      s.lanes = s.scalable || random.percent(chance::kInstructionsOwnLanes) ? idiom.lanes
                                                                            : random.between(1, 2 * idiom.lanes);
    return;
  }
}

void draw_loops(Case& subject, Dice random) {
  Schedule& s = subject.schedule;
  const PerAxis<int64_t> extents = axis_extents(subject.workload);
  for (const Axis axis : kAllAxes) {
    const auto extent = static_cast<int>(std::clamp<int64_t>(extents[axis], 1, 64));
    s.tile[axis] = random.percent(chance::kTiled) ? (extent <= 4 ? extent : random.between(2, 3)) : 1;
    s.block[axis] = extent > 3 && random.percent(chance::kBlocked) ? extent / random.between(2, 3) : 0;
  }
  // Weights become constants in the code only where the loops over them are gone.
  s.unroll = random.percent(subject.workload.constant_weights ? chance::kUnrolledWithConstants : chance::kUnrolled)
                 ? random.pick({3, 4, 6, 9})
                 : 0;
  if (s.interleave && s.vector == Axis::x && extents[Axis::f] <= 4)
    s.tile[Axis::f] = static_cast<int>(extents[Axis::f]);
  s.order = kAllAxes;
  if (random.percent(chance::kAnyLoopOrder)) random.shuffle(s.order);
  if (random.percent(chance::kOuterLoopsSwapped)) std::swap(s.order[random.below(2) + 1], s.order[4]);
  if (random.percent(chance::kInnerLoopsSwapped)) std::swap(s.order[5], s.order[7]);
}

void change_field(Case& subject, const Field& field, Dice random) {
  const size_t i = random.below(field.count);
  const int old = field.get(subject, i);
  if (field.is_number()) {
    field.set(subject, i, random.pick({old + 1, old + 1, old - 1, old * 2, old / 2, old + 3, field.initial(i)}));
    return;
  }
  const auto choices = static_cast<int>(field.range.high) + 1;
  field.set(subject, i, (old + random.between(1, choices - 1)) % choices);
}

bool is_small(const Workload& w) {
  double work = 1;
  for (const int64_t extent : axis_extents(w)) work *= static_cast<double>(extent);
  return work <= 20000 && volume(input_shape(w)) <= 4096 && volume(sum_shape(w)) <= 1024 &&
         volume(weight_shape(w)) <= 4096;
}

int64_t tile_cost(const Case& subject) {
  const Schedule& s = subject.schedule;
  const PerAxis<int64_t> extents = axis_extents(subject.workload);
  int64_t cost = 4 + s.lanes * s.dot * bits_of(subject.workload.accumulator) / 50;
  for (const Axis axis : kAllAxes) {
    const int unit =
        (axis == s.vector ? s.lanes : 1) * (axis == (is_summed(s.vector) ? s.vector : s.dot_axis) ? s.dot : 1);
    cost *= std::min<int64_t>(s.tile[axis], ceil_div(extents[axis], unit));
  }
  return cost;
}

bool looks_quick(const Candidate& candidate) {
  return is_small(candidate.subject.workload) && tile_cost(candidate.subject) <= candidate.budget;
}

/// No CPU of a narrow target has SME, so only a whole architecture has streaming mode.
bool has_its_mode(const Case& subject, const Scope& scope) {
  const auto is_whole = [&](const Target& target) {
    return target.arch == subject.configuration.arch() && target.feature.empty() && !target.fixed;
  };
  return subject.schedule.registers != Schedule::Registers::streaming || std::ranges::any_of(scope.targets, is_whole);
}

bool is_quick(const Candidate& candidate, const Scope& scope) {
  if (refusal(candidate.subject) || !has_its_mode(candidate.subject, scope)) return false;
  const Lowered& lowered = lowered_case(candidate.subject);
  return lowered.since <= std::max(scope.version, 6) && lowered.cost <= candidate.budget;
}

int draw_budget(Dice random) {
  return random.percent(chance::kLowBudget) ? random.pick({120, 180, 250, 350, 500}) : 1200;
}

}  // namespace gen

Case draw(const Scope& scope, Dice random) {
  for (;;) {
    gen::Candidate candidate = gen::draw_candidate(scope, random);
    if (gen::is_quick(candidate, scope)) return std::move(candidate.subject);
  }
}

Case reschedule(const Case& subject, const Scope& scope, Dice random) {
  using namespace gen;
  constexpr int kAttempts = 200;
  constexpr int kBudget = 2000;
  Case result = subject;
  result.configuration = draw_configuration(random.pick(scope.targets), scope.version, random);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    result.schedule = {};
    draw_free_fields(result, Field::Part::schedule, scope.version, random);
    draw_vector(result, scope.version, random);
    if (random.percent(chance::kRescheduleWithInstruction)) draw_instruction(result, random);
    result.workload = subject.workload;
    draw_loops(result, random);
    repair(result);
    result.workload = subject.workload;
    if (refusal(result) || !has_its_mode(result, scope)) continue;
    const Lowered& lowered = lowered_case(result);
    if (lowered.since <= scope.version && lowered.cost <= kBudget) return result;
  }
  result.schedule = {};
  return result;
}

}  // namespace convfuzz
