// Changes a function together with its calls: drops it, its calling convention, or parameters that it does not use.
#include "minimizer/passes/pass.hpp"

namespace convfuzz::passes {
namespace {

bool calls(const ir::Instruction& step, ir::Name callee) { return step.is(ir::Op::call) && step.callee == callee; }

/// What it returns becomes 0.
void drop_function(ir::Module& module, ir::Name name) {
  std::erase_if(module.functions, [&](const ir::Function& function) { return function.name == name; });
  for (ir::Function& caller : module.functions) {
    ir::Replacements results;
    for (ir::Block& block : caller.blocks) {
      std::erase_if(block.instructions, [&](const ir::Instruction& step) {
        if (calls(step, name) && step.name) results[step.name] = ir::Value::zero(step.type);
        return calls(step, name);
      });
    }
    ir::replace_uses(caller, results);
  }
}

/// `edit` gets the attributes of the result and the parameters, and then those of each call with its arguments.
void edit_signature(ir::Module& module, size_t index,
                    const std::function<void(ir::Attributes&, std::vector<ir::Value>&)>& edit) {
  ir::Function& function = module.functions[index];
  edit(function.result_attributes, function.parameters);
  ir::for_each_instruction(module, [&](ir::Instruction& step) {
    if (calls(step, function.name)) edit(step.result_attributes, step.operands);
  });
}

}  // namespace

Proposals simplify_callees(const ir::Module& module) {
  ir::Names called;
  ir::for_each_instruction(module, [&](const ir::Instruction& step) { called.insert(step.callee); });
  Proposals proposals;
  for (size_t index = 0; index < module.functions.size(); ++index) {
    const ir::Function& function = module.functions[index];
    if (!function.is_defined() || function.is_harness() || !called.contains(function.name)) continue;
    proposals.push_back(edited(module, [name = function.name](ir::Module& copy) { drop_function(copy, name); }));
    proposals.push_back(edited(module, [index](ir::Module& copy) {
      edit_signature(copy, index, [](ir::Attributes& attributes, std::vector<ir::Value>&) {
        std::erase_if(attributes, [](const ir::Attribute& one) { return one.kind == ir::Attr::convention; });
      });
    }));
    std::vector<bool> is_used;
    const ir::Names used = ir::used_names(function);
    for (const ir::Value& parameter : function.parameters) is_used.push_back(used.contains(parameter.name));
    for (const Chunk chunk : chunks(is_used.size())) {
      proposals.push_back(edited(module, [=](ir::Module& copy) {
        edit_signature(copy, index, [&](ir::Attributes&, std::vector<ir::Value>& values) {
          for (size_t at = std::min(chunk.end, values.size()); at-- > chunk.begin;) {
            if (!is_used[at]) values.erase(values.begin() + static_cast<ptrdiff_t>(at));
          }
        });
      }));
    }
  }
  return proposals;
}

}  // namespace convfuzz::passes
