#include "generator/functions/hints.hpp"

#include <fmt/format.h>

#include "targets/features.hpp"

namespace convfuzz::functions {

ir::Attachment draw_loop_hint(ir::Module& module, const Dialect& dialect, Dice random) {
  // Above the numbers that a front end's own nodes get.
  uint64_t id = 1000;
  std::string text;
  const auto state = [&](std::string_view name, std::string_view type, int value) {
    id = id * (type == "i1" ? 2 : 33) + value;
    if (value > 0) text += fmt::format(R"(, !{{!"llvm.loop.{}", {} {}}})", name, type, value);
  };
  const auto flag = [&](std::string_view name, bool is_on) { state(name, "i1", is_on ? 1 : 0); };
  const int width = random.pick({0, 0, 0, 2, 2, 4, 4, 4, 8, 8, 16, 16, 32});
  state("vectorize.width", "i32", width);
  state("interleave.count", "i32", random.pick({0, 0, 0, 1, 1, 2, 2, 4}));
  flag("vectorize.enable", true);
  flag("vectorize.predicate.enable", random.percent(chance::kTailFolding));
  flag("vectorize.scalable.enable", has_scalable_vectors(dialect.configuration) && width <= 16 && random.coin());
  flag("distribute.enable", random.percent(chance::kDistributedLoop));
  const ir::Name name(fmt::format("!{}", id));
  if (std::ranges::count(module.entities, name, &ir::Entity::name) == 0)
    module.entities.push_back({ir::Entity::Kind::node, name, fmt::format("!{0} = distinct !{{!{0}{1}}}", id, text)});
  return {"!llvm.loop", name.text()};
}

}  // namespace convfuzz::functions
