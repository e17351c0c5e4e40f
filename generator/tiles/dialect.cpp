#include "generator/tiles/builder.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "targets/versions.hpp"

namespace convfuzz::tile {
namespace {

/// The families of `--target` that people ship on, by how often each is drawn.
struct Share {
  Arch arch;
  const char* feature;
  int weight;
};
constexpr Share kShares[] = {
    {Arch::x86, "avx2", 42},        {Arch::x86, "avx512f", 30},  {Arch::x86, "sse2", 16},
    {Arch::x86, "avx", 6},          {Arch::x86, "avxvnni", 6},   {Arch::aarch64, "neon", 25},
    {Arch::aarch64, "dotprod", 35}, {Arch::aarch64, "i8mm", 10}, {Arch::aarch64, "sve", 14},
    {Arch::aarch64, "sve2", 16},
};

Configuration draw_shipped(const Target& target, int version, Dice random) {
  if (target.is_exact || random.percent(chance::kTilesAnyConfiguration))
    return draw_configuration(target, version, random);
  Target narrow = target;
  if (narrow.feature.empty())
    narrow.feature =
        random.weighted(kShares, [&](const Share& share) { return share.arch == target.arch ? share.weight : 0; })
            .feature;
  Configuration configuration = draw_configuration(narrow, version, random);
  if (const Cpu* cpu = find_cpu(target.arch, configuration.cpu);
      cpu != nullptr && cpu->since > version && !target.fixed)
    configuration = draw_configuration(target, version, random);
  configuration.level = random.percent(chance::kTilesLowLevel) ? random.pick({0, 0, 1}) : random.pick({2, 3});
  configuration.opt.clear();
  if (version >= kNamedPassesSince && random.percent(chance::kTilesOptStage))
    configuration.opt = {random.is_ordinary() || random.coin()
                             ? "-O3"
                             : random.pick({"-passes=vector-combine", "-passes=slp-vectorizer"})};
  return configuration;
}

}  // namespace

bool Dialect::allows(Type type) const {
  if (type.kind == Type::Kind::structure)
    return std::ranges::all_of(type.members(), [&](Type member) { return allows(member); });
  if (type.is_float() && type.bits == 16 && type.element() != short_float && !has_both_short_floats) return false;
  return type.is_void() || (type.is_numeric() && type.bits <= 128 && type.lanes <= 128 && (!type.scalable || scalable));
}

bool Dialect::allows(const ir::Instruction& step) const {
  if (!allows(step.type) || !std::ranges::all_of(step.operands, [&](const Value& operand) {
        return allows(operand.type) && operand.kind != Value::Kind::none;
      }))
    return false;
  if (step.op == Op::target_intrinsic)
    return intrinsics.contains(step.callee) || has_target_intrinsic(*this, step.callee);
  const bool only_moves = is_cast(step.op) || (step.op >= Op::icmp && step.op <= Op::extractvalue);
  if (!operations.empty() && !only_moves && !has(operations, step.op)) return false;
  // Nothing divides these without a helper.
  if (divides_integers(step.op) && step.type.bits > 64) return false;
  return known_first_llvm(step.op).value_or(operations.empty() ? INT32_MAX : 0) <= version;
}

Dialect draw_dialect(const Target& target, int version, Dice random) {
  Dialect dialect{draw_shipped(target, version, random), version};
  if (random.percent(chance::kTilesHalf)) {
    dialect.short_float = Type::f16();
  } else if (version >= kUsableBfloatSince - 2 && random.percent(chance::kTilesBfloat)) {
    dialect.short_float = Type::bf16();
  }
  if (has_scalable_vectors(dialect.configuration)) {
    dialect.scalable =
        version >= first_llvm(Type{.lanes = 2, .scalable = true}) && random.percent(chance::kTilesScalable);
    dialect.knows_vscale = version >= first_llvm(ir::Attr::vscale_range) && random.percent(chance::kTilesKnowsVscale);
  }
  if (random.percent(chance::kTilesLoop)) dialect.setting.before_loop = random.pick({0, 20, 40, 60});
  dialect.setting.in_registers = random.percent(chance::kTilesInRegisters);
  dialect.setting.is_for_size = random.percent(chance::kTilesForSize);
  dialect.setting.is_streamed = random.percent(chance::kTilesStreamed);
  return dialect;
}

}  // namespace convfuzz::tile
