// shrink_wrong_ir, of minimizer/shrink_ir.hpp.
#include <utility>

#include "ir/calls/parts.hpp"
#include "ir/cut/interface.hpp"
#include "minimizer/passes/rebuild_main.hpp"

namespace convfuzz {
namespace {

void leave_unedited(ir::Module&) {}

/// Bisects the calls that the generated `main` makes.
void keep_fewest_calls(passes::Search& search, const passes::MainRebuilder& rebuilder) {
  const auto keep_half = [&](size_t half) {
    const std::vector<ir::Call>& calls = search.best().calls;
    const auto middle = calls.begin() + static_cast<std::ptrdiff_t>(calls.size() / 2);
    return rebuilder.assemble(search.best().module,
                              half == 0 ? std::vector(calls.begin(), middle) : std::vector(middle, calls.end()));
  };
  for (bool halved = true; halved && search.best().calls.size() > 1;)
    halved = search.adopt_first(0, 2, keep_half).has_value();
}

std::optional<passes::Candidate> print_program(ir::Module module, const passes::Candidate&) {
  ir::Code code(module);
  return passes::Candidate{std::move(module), std::move(code)};
}

/// Removes the definitions that `main` does not lead to.
void keep_reached(ir::Module& program) {
  for (size_t before = 0; before != program.functions.size() + program.variables.size();) {
    before = program.functions.size() + program.variables.size();
    const ir::Names referenced = ir::referenced_globals(program);
    std::erase_if(program.functions, [&](const ir::Function& function) {
      return !function.is_main() && !referenced.contains(function.name);
    });
    ir::remove_unused_entities(program);
  }
}

/// Bisects a `main` that emit_invocations wrote, which has nothing but calls of its own helpers.
void keep_one_invocation(passes::Search& program) {
  for (;;) {
    const ir::Module& module = program.best().module;
    std::vector<ir::Instruction> calls;
    ir::for_each_instruction(*module.main(), [&](const ir::Instruction& instruction) {
      const ir::Function* callee = instruction.is(ir::Op::call) ? module.function(instruction.callee) : nullptr;
      if (callee != nullptr && callee->is_harness() && callee->parameters.empty()) calls.push_back(instruction);
    });
    const auto keep_half = [&](size_t half) {
      ir::Module copy = module;
      std::vector<ir::Instruction> body;
      ir::Value status = ir::Value::zero(ir::Type::integer(32));
      ir::NameSource names(*module.main());
      for (size_t index = half * (calls.size() / 2); index < (half == 0 ? calls.size() / 2 : calls.size()); ++index) {
        body.push_back(calls[index]);
        body.push_back(
            {names.derive(calls[index].name, "all"), ir::Op::or_, status.type, {status, calls[index].result()}});
        status = body.back().result();
      }
      body.push_back(ir::make_return(status));
      std::ranges::find_if(copy.functions, &ir::Function::is_main)->blocks = {{ir::Name("%entry"), std::move(body)}};
      keep_reached(copy);
      return print_program(std::move(copy), {});
    };
    if (calls.size() < 2 || !program.adopt_first(0, 2, keep_half)) return;
  }
}

/// The passes leave the harness alone, so a `main` that does work of its own hands that to another function.
void move_out_of_main(ir::Module& program) {
  const ir::Name name("@main.work");
  ir::Function& main = *std::ranges::find_if(program.functions, &ir::Function::is_main);
  ir::Function work = main;
  work.name = name;
  const ir::Instruction call{.name = ir::NameSource(main).derive(ir::Name("%status"), ""),
                             .op = ir::Op::call,
                             .type = main.type,
                             .operands = main.parameters,
                             .callee = name,
                             .attributes = {ir::Attribute("noinline")}};
  main.blocks = {{main.blocks[0].label, {call, ir::make_return(call.result())}}};
  main.metadata.clear();
  if (program.function(name) == nullptr) program.functions.push_back(std::move(work));
}

/// `work` is what the interpreter takes to vouch for the program.
ir::Code shrink_proven(const passes::Candidate& program, size_t work, const ir::Environment& environment,
                       Oracle& oracle) {
  passes::MainRebuilder rebuilder(environment, work);
  passes::Search search(oracle, {without_harness(program.module), program.code},
                        [&](ir::Module proposed, const passes::Candidate& best) {
                          return rebuilder.complete(std::move(proposed), best);
                        });
  const auto try_layout = [&](ir::Layout layout) {
    const ir::Layout before = std::exchange(rebuilder.layout, layout);
    const bool adopted = search.offer([](ir::Module& module) { drop_promises(module, ir::Ranges::dropped); }) ||
                         search.offer(leave_unedited);
    if (!adopted) rebuilder.layout = before;
    return adopted;
  };
  const auto drop_calls = [&] { keep_fewest_calls(search, rebuilder); };
  const auto shrink = [&] {
    drop_calls();
    search.shrink(drop_calls);
  };

  const bool is_guarded = program.code.facts().has_guard_pages;
  if (!try_layout(ir::Layout::roomy) && is_guarded) try_layout(ir::Layout::guarded);
  shrink();
  if (search.best().calls.empty() && is_guarded) {
    rebuilder.layout = ir::Layout::guarded;
    shrink();
  }
  const ir::Code smallest = search.best().code;
  search.downgrade();
  if (search.best().code != smallest) shrink();
  if (rebuilder.layout == ir::Layout::roomy) try_layout(ir::Layout::tight);
  drop_calls();
  return search.best().code;
}

/// Looks for the failure in calls that the interpreter can follow.
bool adopt_made_calls(passes::Search& program, const ir::Environment& environment) {
  const auto parts =
      make_parts(program.best().module, environment, [](const ir::Function&, const ir::Block&) { return true; });
  const auto build = [&](size_t) { return passes::Candidate{ir::parse_module(parts->program.text()), parts->program}; };
  return parts && program.adopt_first(0, 1, build).has_value();
}

/// The reference keeps the two versions apart. That the program stays defined is known only as far as the interpreter
/// follows it.
ir::Code shrink_unproven(const passes::Candidate& program, const ir::Environment& environment, Oracle& oracle) {
  using Status = ir::Interpretation::Status;
  const ir::Type signature = program.module.main()->signature();
  const bool was_undefined = ir::interpret_main(program.module, environment).status == Status::undefined;
  const auto complete = [&](ir::Module proposed, const passes::Candidate& best) -> std::optional<passes::Candidate> {
    if (proposed.main() == nullptr || proposed.main()->signature() != signature) return std::nullopt;
    const ir::Interpretation meaning = ir::interpret_main(proposed, environment);
    const bool is_worse =
        meaning.status == Status::undefined ? !was_undefined : meaning.status == Status::returned && !meaning.vouches();
    return is_worse ? std::nullopt : print_program(std::move(proposed), best);
  };
  passes::Search search(oracle, program, complete);
  search.shrink();
  return search.best().code;
}

}  // namespace

ir::Code shrink_wrong_ir(const ir::Code& module, const ir::Environment& environment, Oracle& oracle,
                         bool has_reference) {
  passes::Search program(oracle, {ir::parse_module(module.text()), module}, print_program);
  if (program.best().module.main() == nullptr) return module;
  oracle.begin("calls");
  const auto shrink_if_proven = [&]() -> std::optional<ir::Code> {
    keep_one_invocation(program);
    const ir::Interpretation run = ir::interpret_main(program.best().module, environment);
    return run.vouches() ? std::optional(shrink_proven(program.best(), run.work, environment, oracle)) : std::nullopt;
  };
  const ir::Function& main = *program.best().module.main();
  const auto is_vector_work = [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, &ir::Type::is_vector, &ir::Instruction::type);
  };
  const auto is_kernel = [](const ir::Function& function) { return function.is_defined() && !function.is_harness(); };
  if (std::ranges::any_of(main.blocks, is_vector_work) ||
      std::ranges::none_of(program.best().module.functions, is_kernel))
    program.offer(move_out_of_main);
  std::optional<ir::Code> small = shrink_if_proven();
  // The inputs that the program has may not carry over to any part of it.
  if (small && *small != program.best().code) return *small;
  if (adopt_made_calls(program, environment)) small = shrink_if_proven();
  if (small) return *small;
  if (!has_reference) return module;
  const passes::Candidate smaller =
      print_program(ir::parse_module(shrink_unproven(program.best(), environment, oracle).text()), {}).value();
  const ir::Interpretation run = ir::interpret_main(smaller.module, environment);
  return run.vouches() ? shrink_proven(smaller, run.work, environment, oracle) : smaller.code;
}

}  // namespace convfuzz
