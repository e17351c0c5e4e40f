#include "ir/interpreter/survey.hpp"

#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

/// Adds all that the functions may call.
void add_callees(const Module& module, Names& functions) {
  for (size_t known = 0; known < functions.size();) {
    known = functions.size();
    for (const Function& function : module.functions) {
      if (!functions.contains(function.name)) continue;
      for_each_instruction(function, [&](const Instruction& call) {
        if (call.op != Op::call && call.op != Op::invoke) return;
        if (!call.callee.is_local() && !call.verbatim) return void(functions.insert(call.callee));
        for (const Function& any : module.functions) {
          if (call.callee.is_local() || call.op == Op::invoke) functions.insert(any.name);
        }
      });
    }
  }
}

bool has_licence(const Function& function, Attr kind) {
  return std::ranges::any_of(function.attributes,
                             [&](const Attribute& attribute) { return attribute.kind == kind && attribute.is_on(); });
}

/// The vectorizer takes a request to vectorize, or a width, as leave to reorder float operations.
bool asks_for_vectors(Name loop, Nodes& nodes) {
  bool asks = false;
  machine::for_each_loop_hint(loop, nodes, [&](const std::vector<NodeItem>& hint) {
    const std::string_view name = hint[0].string->text();
    const auto exceeds = [&](Bits least) { return hint.size() < 2 || hint[1].value.bits > least; };
    asks = asks || (name == "llvm.loop.vectorize.enable" && exceeds(0)) ||
           (name == "llvm.loop.vectorize.width" && exceeds(1)) || name.starts_with("llvm.vectorizer.");
  });
  return asks;
}

bool is_never_inlined(const Module& module, const Instruction& call) {
  const auto forbids = [](const Attributes& attributes) { return has(attributes, Attribute("noinline")); };
  const Function* callee = module.function(call.callee);
  return forbids(call.attributes) ||
         (callee != nullptr && (!callee->is_defined() || callee->is_harness() || forbids(callee->attributes)));
}

}  // namespace

namespace machine {

void for_each_loop_hint(Name loop, Nodes& nodes, const std::function<void(const std::vector<NodeItem>&)>& visit) {
  Names seen{loop};
  for (std::vector<Name> pending{loop}; !pending.empty();) {
    const std::vector<NodeItem>* items = nodes[pending.back()];
    pending.pop_back();
    if (items == nullptr || items->empty()) continue;
    if (items->front().string) visit(*items);
    for (const NodeItem& item : *items) {
      if (item.node && seen.insert(item.node).second) pending.push_back(item.node);
    }
  }
}

Survey::Survey(const Module& module, const Environment& environment, Nodes& nodes) {
  Flags flags = environment.flags;
  for (const Function& function : module.functions) {
    if (has_licence(function, Attr::unsafe_math)) flags |= kFastMath;
    if (environment.optimized && has_licence(function, Attr::subnormals)) flushing.insert(function.name);
    const bool is_harness = function.is_harness();
    for_each_instruction(function, [&](const Instruction& instruction) {
      flags |= instruction.flags;
      if (is_harness && environment.optimized && (instruction.op == Op::call || instruction.op == Op::invoke))
        harness_is_apart = harness_is_apart && is_never_inlined(module, instruction);
      for (const Attachment& attachment : instruction.metadata) {
        if (attachment.kind == Annotation::invariant_load) {
          has_invariant_loads = true;
          harness_is_apart = harness_is_apart && !is_harness;
        }
        if (attachment.kind == Annotation::loop && environment.optimized && asks_for_vectors(attachment.node, nodes))
          reordered.insert(function.name);
      }
    });
  }
  add_callees(module, reordered);
  add_callees(module, flushing);
  regroups = (flags & (kReassociate | kContract)) != 0 || !reordered.empty();
}

}  // namespace machine

bool may_reorder_floats(const Module& module, const Function& function, const Environment& environment) {
  if ((environment.flags & kReassociate) != 0 || !environment.unmodelled.empty()) return true;
  Nodes nodes(module);
  const machine::Survey survey(module, environment, nodes);
  Names reached{function.name};
  add_callees(module, reached);
  return std::ranges::any_of(module.functions, [&](const Function& each) {
    return reached.contains(each.name) &&
           (survey.reordered.contains(each.name) || has_licence(each, Attr::unsafe_math));
  });
}

}  // namespace convfuzz::ir
