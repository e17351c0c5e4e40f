// Replaces a vector constant, a constant expression or a global by a parameter, or by something shorter.
#include "ir/model/arithmetic.hpp"
#include "minimizer/passes/pass.hpp"

namespace convfuzz::passes {
namespace {

struct Site {
  size_t function, block, instruction, operand;

  ir::Value& in(ir::Module& module) const {
    return module.functions[function].blocks[block].instructions[instruction].operands[operand];
  }
};

void propose_constants(const ir::Module& module, Site site, const ir::Value& constant, bool has_callers,
                       Proposals& proposals) {
  if (!has_callers && (constant.is_compound() || constant.kind == ir::Value::Kind::global)) {
    proposals.push_back(edited(module, [site](ir::Module& copy) {
      ir::Function& function = copy.functions[site.function];
      site.in(copy) =
          ir::Value::local(site.in(copy).type, ir::NameSource(function).derive(ir::Name("%constant"), "in"));
      function.parameters.push_back(site.in(copy));
    }));
  }
  if (!constant.is_compound() || !constant.type.is_numeric() || !constant.lanes()) return;
  const ir::Value ones = ir::Value::number(constant.type, ir::from_double(1, constant.type));
  proposals.push_back(edited(module, [site, ones](ir::Module& copy) { site.in(copy) = ones; }));
}

}  // namespace

Proposals simplify_constants(const ir::Module& module) {
  const ir::Names referenced = ir::referenced_globals(module);
  Proposals proposals;
  for (Site site{}; site.function < module.functions.size(); ++site.function) {
    const ir::Function& function = module.functions[site.function];
    for (site.block = 0; site.block < function.blocks.size(); ++site.block) {
      const auto& instructions = function.blocks[site.block].instructions;
      for (site.instruction = 0; site.instruction < instructions.size(); ++site.instruction) {
        const ir::Instruction& user = instructions[site.instruction];
        for (site.operand = 0; site.operand < user.operands.size(); ++site.operand) {
          const ir::Value& operand = user.operands[site.operand];
          const bool is_mask = user.op == ir::Op::shufflevector && site.operand == 2;
          if (is_mask || user.verbatim || operand.as_metadata) continue;
          propose_constants(module, site, operand, referenced.contains(function.name), proposals);
        }
      }
    }
  }
  return proposals;
}

}  // namespace convfuzz::passes
