#include "triage/blame/neighbours.hpp"

#include "generator/files/functions.hpp"
#include "generator/functions/mutate.hpp"
#include "generator/tiles/tile.hpp"
#include "ir/edit/edit.hpp"
#include "toolchains/batch/executor.hpp"

namespace convfuzz {

namespace {

std::deque<Variant> nudged_tiles(const Failure& failure) {
  const Kernel& kernel = failure.kernel;
  const ir::Facts& facts = kernel.ir.facts();
  // A tile has no attributes of its own but the width of its vectors.
  if (facts.streaming) return {};
  tile::Dialect dialect{.configuration = kernel.targets().front(),
                        .version = failure.toolchain.major,
                        .scalable = facts.scalable,
                        .knows_vscale = facts.vscale.high > 0};
  for (const ir::Type type : facts.types) {
    if (type.is_float() && type.bits == 16) dialect.short_float = type.element();
  }
  Random random(1);
  const std::vector<tile::Tile> tiles = tile::cut(ir::without_harness(ir::parse_module(kernel.ir.text())), 16, random);
  if (tiles.empty()) return {};
  const tile::Tile whole = std::ranges::max(tiles, {}, [](const tile::Tile& tile) { return tile.steps.size(); });

  // Each that does not compile costs a compile of its own, and each that never does a wait.
  const bool is_wrong = failure.signature.is_wrong();
  const size_t count = failure.signature.is_endless() ? 8 : is_wrong ? 48 : 20, together = is_wrong ? count : 1;
  std::vector<Part> parts;
  for (size_t tries = 0; parts.size() < count && tries < 2 * count; ++tries) {
    if (auto part = tile::defined_part_of(tile::nudge(whole, dialect, random), dialect, tries))
      parts.push_back(std::move(*part));
  }
  std::vector<const Part*> pointers;
  for (const Part& part : parts) pointers.push_back(&part);
  Executor executor(failure.tools, failure.toolchain, failure.limits);
  std::deque<Variant> variants;
  for (size_t start = 0; start < pointers.size(); start += together) {
    const auto some = std::span(pointers).subspan(start, std::min(together, pointers.size() - start));
    const std::vector<Executor::Result> results = executor.run(some, dialect.configuration);
    for (size_t index = 0; index < some.size(); ++index) {
      const Outcome& outcome = results[index].outcome;
      const bool is_right = outcome.verdict == Verdict::ok && (outcome.executed() || !is_wrong);
      if (is_right || failure.is_like(outcome))
        variants.push_back({{ir::Code(some[index]->module), dialect.configuration}, !is_right, &failure.toolchain});
    }
  }
  return variants;
}

std::deque<Variant> mutated_functions(const Failure& failure) {
  constexpr double most_seconds = 1;
  const size_t count = failure.signature.is_endless() ? 8 : 40;
  const double deadline = now() + most_seconds;
  const Kernel& kernel = failure.kernel;
  const ir::Module module = ir::without_harness(ir::parse_module(kernel.ir.text()));
  const auto largest = std::ranges::max_element(module.functions, {}, &ir::Function::size);
  if (largest == module.functions.end() || largest->size() < 2) return {};
  std::vector<UserFunction> callable = kernel.harness ? UserFunction::all_in(module) : std::vector<UserFunction>();
  Random random(1);
  std::deque<Variant> variants;
  for (size_t tries = 0; tries < count && now() < deadline && (!kernel.harness || !callable.empty()); ++tries) {
    Kernel mutant;
    if (kernel.harness) {
      mutant = callable[tries % callable.size()].mutant(kernel.configuration, failure.toolchain.major, nullptr, random);
      if (!mutant.harness) continue;
    } else {
      ir::Module changed = module;
      functions::mutate(changed, largest->name, {kernel.configuration, failure.toolchain.major}, random);
      mutant = {ir::Code(changed), kernel.configuration};
    }
    const Outcome outcome = failure.screen(mutant);
    const bool passes = is_right(outcome, mutant);
    if (passes || failure.is_like(outcome)) variants.push_back({std::move(mutant), !passes, &failure.toolchain});
  }
  return variants;
}

}  // namespace

std::deque<Variant> neighbours_of(const Failure& failure) {
  if (failure.needs_stock) return {};
  // A tile keeps no loop and no branch, and seldom what a vectorizer needs.
  std::deque<Variant> variants =
      failure.kernel.configuration.opt.empty() ? nudged_tiles(failure) : std::deque<Variant>();
  if (std::ranges::count(variants, true, &Variant::fails) < 2) {
    for (Variant& variant : mutated_functions(failure)) variants.push_front(std::move(variant));
  }
  return variants;
}

}  // namespace convfuzz
