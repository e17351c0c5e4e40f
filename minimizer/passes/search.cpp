#include "minimizer/passes/search.hpp"

#include <bit>

#include "ir/edit/portable.hpp"
#include "ir/model/arithmetic.hpp"
#include "kernel/ordinary.hpp"
#include "minimizer/passes/retype.hpp"

namespace convfuzz::passes {
namespace {

size_t clutter_of(const ir::Attributes& attributes) {
  size_t length = 0;
  for (const ir::Attribute& attribute : attributes)
    length += attribute.key.text().size() + attribute.argument.text().size();
  return length;
}

/// About the length of its text.
size_t clutter_of(const ir::Value& value) {
  size_t length = clutter_of(value.attributes);
  if (!value.contents) return length + (value.is_local() ? 1 : value.kind == ir::Value::Kind::global ? 4 : 2);
  value.for_each_part([&](const ir::Value& part) {
    length += 4 + (part.contents ? part.contents->text.size() : 0);
    if (!part.contents) return;
    const ir::Bits one = part.type.is_numeric() ? ir::from_double(1, part.type) : 1;
    for (const ir::Bits lane : part.contents->numbers) length += lane == one ? 4 : 5;
  });
  return length;
}

void use_old_dialect(ir::Module& module) {
  ir::use_old_constants(module);
  ir::drop_new_flags(module);
  ir::use_old_intrinsics(module);
  ir::use_typed_pointers(module);
}

}  // namespace

Cost cost(const ir::Module& module) {
  size_t instructions = 0, blocks = 0, odd = 0, lanes = 0, unusual = 0, clutter = 0;
  const auto add_type = [&](ir::Type type) {
    lanes += type.lanes;
    unusual += simpler_element(type) ? 1 : 0;
  };
  for (const ir::Entity& entity : module.entities) clutter += entity.text.size();
  for (const ir::Variable& variable : module.variables) clutter += 20 + variable.metadata.size();
  clutter += module.types.size();
  for (const ir::Function& function : module.functions) {
    instructions += function.size();
    blocks += function.blocks.size();
    clutter += 1 + clutter_of(function.result_attributes) + clutter_of(function.attributes) + function.metadata.size();
    for (const ir::Value& parameter : function.parameters) clutter += clutter_of(parameter);
    ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
      add_type(instruction.type);
      odd += function.is_harness() || is_ordinary(instruction) ? 0 : 1;
      clutter += std::popcount(instruction.flags) + (instruction.alignment > 0 ? 1 : 0) + instruction.metadata.size() +
                 clutter_of(instruction.attributes) + clutter_of(instruction.result_attributes);
      for (const ir::Value& operand : instruction.operands) {
        add_type(operand.type);
        clutter += clutter_of(operand);
      }
    });
  }
  // Users meet the bugs of ordinary code, so a reproducer may become that, and never stops being it.
  return {odd > 0 ? 1U : 0U, instructions, blocks, odd, lanes, unusual, clutter};
}

std::optional<size_t> Search::adopt_first(size_t begin, size_t end, const Build& build) {
  const auto hash = [](const ir::Code& code) { return std::hash<std::string>()(code.text()); };
  while (begin < end && !oracle_.exhausted()) {
    std::vector<std::pair<size_t, Candidate>> batch;
    std::vector<ir::Code> texts;
    for (; begin < end && texts.size() < std::max<size_t>(oracle_.width(), 1) && !oracle_.exhausted(); ++begin) {
      auto candidate = build(begin);
      if (!candidate || candidate->code == best_.code || refused_.contains(hash(candidate->code))) continue;
      texts.push_back(candidate->code);
      batch.emplace_back(begin, std::move(*candidate));
    }
    if (texts.empty()) break;
    const std::optional<size_t> chosen = oracle_.first_failing(texts);
    // Nothing is learnt of those after the chosen one, or the result would depend on the width.
    for (size_t index = 0; index < chosen.value_or(texts.size()); ++index) refused_.insert(hash(texts[index]));
    if (!chosen) continue;
    best_ = std::move(batch[*chosen].second);
    return batch[*chosen].first;
  }
  return std::nullopt;
}

bool Search::offer(const std::function<void(ir::Module&)>& edit) {
  const auto build = [&](size_t) {
    ir::Module module = best_.module;
    edit(module);
    return complete_(std::move(module), best_);
  };
  return adopt_first(0, 1, build).has_value();
}

bool Search::run(const Pass& pass) {
  oracle_.begin(pass.name);
  bool progress = false;
  for (size_t next = 0;; progress = true) {
    const Cost limit = cost(best_.module);
    const Proposals proposals = pass.propose(best_.module);
    const auto chosen = adopt_first(next, proposals.size(), [&](size_t index) -> std::optional<Candidate> {
      auto module = proposals[index]();
      if (!module) return std::nullopt;
      if (cleanup_ != nullptr) cleanup_(*module);
      if (cost(*module) >= limit) return std::nullopt;
      auto candidate = complete_(std::move(*module), best_);
      if (candidate && cost(candidate->module) >= limit) candidate.reset();
      return candidate;
    });
    if (!chosen) return progress;
    next = pass.resume == Pass::Resume::in_place ? *chosen : 0;
  }
}

/// Every candidate is cleaned up, unless the failure needs what that removes: at -O0 dead code is compiled too.
void Search::choose_cleanup() {
  oracle_.begin("unused");
  for (const auto cleanup : {ir::sweep, ir::remove_unused_entities}) {
    cleanup_ = cleanup;
    ir::Module cleaned = best_.module;
    cleanup(cleaned);
    if (cost(cleaned) == cost(best_.module) || offer(cleanup)) return;
  }
  cleanup_ = nullptr;
}

void Search::shrink(const std::function<void()>& after_progress) {
  for (bool progress = true; progress && !oracle_.exhausted();) {
    progress = false;
    choose_cleanup();
    for (const Pass& pass : all_passes()) {
      if (oracle_.exhausted() || !run(pass)) continue;
      progress = true;
      if (after_progress) after_progress();
    }
  }
}

void Search::downgrade() {
  oracle_.begin("dialect");
  // `undef` in place of `poison` may be another bug.
  ir::Module old = best_.module;
  ir::use_old_constants(old);
  const bool turns_odd = is_ordinary(best_.module) && !is_ordinary(old);
  if (!turns_odd && offer(use_old_dialect)) return;
  if (!turns_odd) offer(ir::use_old_constants);
  for (const auto step : {ir::drop_new_flags, ir::use_old_intrinsics, ir::use_typed_pointers}) offer(step);
}

}  // namespace convfuzz::passes
