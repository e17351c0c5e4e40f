// Calls of the targets' own intrinsics.
#include "targets/intrinsics.hpp"

#include "generator/tiles/builder.hpp"

namespace convfuzz::tile {
namespace {

/// Those that the tiles of a dialect may call. One batch after another asks, so the last answer is kept.
const std::vector<const TargetIntrinsic*>& callable_in(const Dialect& dialect) {
  static thread_local std::optional<std::tuple<Configuration, int, bool>> asked;
  static thread_local std::vector<const TargetIntrinsic*> callable;
  if (asked == std::tie(dialect.configuration, dialect.version, dialect.scalable)) return callable;
  asked = {dialect.configuration, dialect.version, dialect.scalable};
  callable.clear();
  const CertainFeatures features(dialect.configuration);
  for (const TargetIntrinsic& intrinsic : target_intrinsics()) {
    if (intrinsic.since <= dialect.version && !intrinsic.rounds_its_own_way && dialect.allows(intrinsic.result) &&
        features.allow(intrinsic))
      callable.push_back(&intrinsic);
  }
  return callable;
}

}  // namespace

bool has_target_intrinsic(const Dialect& dialect, ir::Name callee) {
  return std::ranges::count(callable_in(dialect), callee, &TargetIntrinsic::callee) > 0;
}

Value call_target_intrinsic(TileBuilder& builder, const Value& value) {
  const std::vector<const TargetIntrinsic*>& callable = callable_in(builder.dialect);
  if (callable.empty()) return value;
  std::vector<const TargetIntrinsic*> fitting = callable;
  std::erase_if(fitting, [&](const TargetIntrinsic* other) { return other->operands[0].type != value.type; });
  const bool fits = !fitting.empty() && builder.random.percent(chance::kIntrinsicThatFits);
  const TargetIntrinsic& chosen = *builder.random.pick(fits ? fitting : callable);
  ir::Instruction call{.op = Op::target_intrinsic, .type = chosen.result, .callee = chosen.callee};
  for (const auto& [type, immediate] : chosen.operands) {
    call.operands.push_back(immediate               ? word(builder.random.between(immediate->first, immediate->second))
                            : call.operands.empty() ? builder.fit(value, type)
                            : call.operands[0].type == type ? builder.like(call.operands[0])
                                                            : builder.operand(type));
  }
  return builder.add(std::move(call));
}

}  // namespace convfuzz::tile
