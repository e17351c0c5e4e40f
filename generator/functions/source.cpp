#include "generator/functions/source.hpp"

#include <unordered_set>

#include "generator/functions/lineage.hpp"
#include "generator/functions/mutate.hpp"
#include "ir/edit/edit.hpp"
#include "kernel/lit.hpp"
#include "kernel/ordinary.hpp"
#include "targets/features.hpp"
#include "targets/versions.hpp"

namespace convfuzz::functions {
namespace {

/// A pack puts "tN." before the names of what a part calls.
ir::Name name_before_packing(ir::Name name) {
  const size_t dot = name.text().rfind('.');
  return dot == std::string_view::npos ? name : ir::Name("@" + std::string(name.text().substr(dot + 1)));
}

class FunctionSource : public Source {
 public:
  FunctionSource(const SourceSetup& setup, const Recipe& recipe)
      : setup_(setup), recipe_(recipe), name_("@" + std::string(recipe.name)) {}

  Batch draw(Dice random) override {
    const Target& target = random.pick(setup_.targets);
    const Dialect dialect = dialect_for(target, setup_.draw_version(random), random);
    return batch_of(dialect, random, [&] { return write({random.policy(), random.next()}, dialect); });
  }

  Batch mutate(std::string_view text, std::string_view /*partner*/, Dice random) override {
    const std::optional<ir::Module> parent = read(text);
    if (!parent) return draw(random);
    const Configuration own = read_run_lines(std::string(text), "the corpus").runs.front().configuration;
    // A parent may use what only the newest version has, and its attributes are those of its own CPU.
    Dialect dialect{own, setup_.versions.back()};
    const ir::Facts facts = ir::facts_of(*parent);
    for (const Type type : facts.types) {
      if (type.is_float() && type.bits == 16) dialect.short_float = type.element();
    }
    const Target& target = random.pick(setup_.targets);
    const bool stays = random.stays_close() ? random.percent(chance::kSameCpuNearFocus) : random.coin();
    if (target.arch == own.arch() && !has_scalable_vectors(own) && !stays)
      dialect.configuration = dialect_for(target, dialect.version, random).configuration;
    if (random.stays_close() && random.percent(chance::kSamePipelineNearFocus)) dialect.configuration.opt = own.opt;
    const std::optional<Lineage> lineage = Lineage::in(text);
    return batch_of(dialect, random, [&] {
      if (lineage && random.percent(chance::kMutantByChoices)) return write(lineage->changed(random.next()), dialect);
      ir::Module module = *parent;
      functions::mutate(module, name_, dialect, random);
      ir::remove_unused_entities(module);
      std::ranges::stable_partition(module.functions, std::not_fn(&ir::Function::is_defined));
      return Written{std::move(module)};
    });
  }

  bool can_mutate(const Kernel& kernel) const override { return !kernel.source && read(kernel.ir.text()); }

 private:
  struct Written {
    ir::Module module;
    std::string lineage;  ///< As a comment. Empty once its IR has been edited.
  };

  Written write(Lineage lineage, const Dialect& dialect) const {
    Written made{.lineage = lineage.as_comment()};
    Random choices(lineage);
    KernelWriter writer(made.module, dialect, {choices, lineage.policy()}, recipe_.name);
    writer.finish_with(recipe_.write(writer));
    return made;
  }

  /// The module as it was written, if it is one of this source's.
  std::optional<ir::Module> read(std::string_view text) const {
    if (text.find(std::string(recipe_.name) + "(") == std::string_view::npos) return std::nullopt;
    ir::Module module = ir::parse_module(text);
    std::ranges::stable_partition(module.functions, std::not_fn(&ir::Function::is_defined));
    for (ir::Function& function : module.functions) {
      if (function.is_defined()) function.name = name_before_packing(function.name);
    }
    ir::for_each_instruction(module, [](ir::Instruction& step) {
      if (step.is(Op::call)) step.callee = name_before_packing(step.callee);
    });
    const ir::Function* kernel = module.function(name_);
    if (kernel == nullptr || !kernel->is_defined() || !is_caller(module.functions.back())) return std::nullopt;
    return module;
  }

  Dialect dialect_for(const Target& target, int version, Dice random) const {
    Dialect dialect = setup_.draw_dialect(target, version, random);
    dialect.scalable = false;
    if (target.is_exact) return dialect;
    const auto weight = [&](const Pipeline& row) {
      const bool is_named = row.flag.starts_with("-passes");
      return is_named && (version < kNamedPassesSince || random.is_ordinary()) ? 0 : row.weight;
    };
    const std::string_view flag = random.weighted(recipe_.pipelines, weight).flag;
    dialect.configuration.opt.assign(flag.empty() ? 0 : 1, std::string(flag));
    if (flag.empty() && random.percent(chance::kLowLevelForFunctions))
      dialect.configuration.level = random.pick({0, 1});
    return dialect;
  }

  Batch batch_of(const Dialect& dialect, Dice random, const std::function<Written()>& make) const {
    Batch batch{.configurations = {dialect.configuration}, .version = dialect.version};
    std::unordered_set<std::string> texts;
    for (size_t tries = 0; batch.drafts.size() < recipe_.in_batch && tries < 2 * recipe_.in_batch; ++tries) {
      Written made = make();
      if ((random.is_ordinary() && !is_ordinary(made.module)) || !texts.insert(made.module.text()).second) continue;
      const auto part = std::make_shared<const Part>(
          std::move(made.module), [seed = random.next()](const ir::Module& own) { return draw_memories(own, seed); },
          dialect.configuration);
      const auto as_parent = [part, configuration = dialect.configuration, lineage = std::move(made.lineage)] {
        return as_lit_test({ir::Code(part->module), configuration}) + lineage;
      };
      batch.drafts.push_back({.part = part, .traits = traits_of(part->module), .as_parent = as_parent});
    }
    return batch;
  }

  const SourceSetup& setup_;
  Recipe recipe_;
  ir::Name name_;
};

}  // namespace

std::unique_ptr<Source> make_source(const SourceSetup& setup, const Recipe& recipe) {
  return std::make_unique<FunctionSource>(setup, recipe);
}

}  // namespace convfuzz::functions
