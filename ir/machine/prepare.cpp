// Turns instructions into steps.
#include "ir/machine/machine.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr unsigned kFastMath = kNoInfinities | kNoNans | kNoSignedZeros | kRewritable | kApproximate;

/// From the flags of an instruction, or the attributes of its function.
unsigned read_flags(const std::vector<std::string>& words) {
  static constexpr std::pair<std::string_view, unsigned> meanings[] = {
      {"nsw", kNoSignedWrap},
      {"nuw", kNoUnsignedWrap},
      {"exact", kExact},
      {"disjoint", kDisjoint},
      {"nneg", kNonNegative},
      {"samesign", kSameSign},
      {"inbounds", kInBounds},
      {"ninf", kNoInfinities},
      {"nnan", kNoNans},
      {"nsz", kNoSignedZeros},
      {"contract", kRewritable},
      {"reassoc", kRewritable},
      {"arcp", kApproximate},
      {"afn", kApproximate},
      {"fast", kFastMath},
      {R"("unsafe-fp-math"="true")", kFastMath},
      {R"("no-infs-fp-math"="true")", kNoInfinities},
      {R"("no-nans-fp-math"="true")", kNoNans},
      {R"("no-signed-zeros-fp-math"="true")", kNoSignedZeros},
      {R"("approx-func-fp-math"="true")", kApproximate},
  };
  unsigned flags = 0;
  for (const auto& [word, flag] : meanings) flags |= has(words, word) ? flag : 0;
  return flags;
}

void check_vscale(const std::vector<std::string>& attributes, int vscale) {
  for (const std::string& attribute : attributes) {
    if (!attribute.starts_with("vscale_range(")) continue;
    const std::vector<std::string> parts = split(attribute, "(,)");
    const int64_t low = parse_integer(parts.at(1)).value_or(1), high = parse_integer(parts.back()).value_or(0);
    if (vscale < low || (high > 0 && vscale > high)) undefined("vscale is outside " + attribute);
  }
}

std::string step_name(const Instruction& instruction) {
  if (instruction.opcode == "icmp" || instruction.opcode == "fcmp")
    return instruction.opcode + " " + instruction.flags.back();
  if (!instruction.is_call()) return instruction.opcode;
  std::string name = instruction.intrinsic();
  if (name.empty()) return instruction.operands[0].value;
  for (const std::string_view noise : {"llvm.", "experimental.", "v2."}) {
    if (const size_t at = name.find(noise); at != std::string::npos) name.erase(at, noise.size());
  }
  return name == "trunc" ? "ftrunc" : name;
}

Value call_definition(const Inputs& in) {
  std::vector<Value> arguments;
  for (size_t index = 0; index < in.size(); ++index) arguments.push_back(in[index]);
  return in.machine.call(*in.step.callee, arguments);
}

Handler choose_handler(Step& step) {
  if (step.callee != nullptr && step.callee->is_defined()) return call_definition;
  const auto finders = {find_intrinsic, find_memory_call, find_target_intrinsic};
  const bool is_call = step.source->is_call();
  if (const Handler handler = is_call ? nullptr : find_instruction(step.name)) return handler;
  if (step.result->wide || std::ranges::any_of(step.shapes, &Shape::wide)) return apply_wide;
  for (const auto find : finders) {
    if (const Handler handler = is_call ? find(step.name) : nullptr) return handler;
  }
  step.operation = find_operation(step.name);
  if (step.operation == nullptr || static_cast<size_t>(step.operation->operands) != step.slots.size())
    unsupported(step.name);
  return apply_lanewise;
}

Step::Kind kind_of(const std::string& opcode) {
  if (opcode == "phi") return Step::Kind::phi;
  if (opcode == "br") return Step::Kind::branch;
  if (opcode == "switch") return Step::Kind::choose;
  return opcode == "ret" ? Step::Kind::leave : Step::Kind::compute;
}

}  // namespace

Step Machine::prepare(const Instruction& instruction, Routine& routine, unsigned flags) {
  if (instruction.verbatim || instruction.opcode == "invoke") unsupported("this form of " + instruction.opcode);
  Step step{kind_of(instruction.opcode), &instruction, step_name(instruction)};
  step.flags = flags | read_flags(instruction.flags);
  step.alignment = stated_alignment(instruction.suffix);
  step.result = &shapes[instruction.type];
  if (instruction.is_call()) {
    step.callee = module_.function(step.name);
  } else if (!instruction.subject.empty()) {
    step.subject = &shapes[instruction.subject];
  }
  for (const Operand& operand : instruction.operands) {
    if (operand.type.empty()) continue;
    if (operand.is_label()) {
      step.targets.push_back(routine.slots.at(operand.value));
      continue;
    }
    step.shapes.push_back(&shapes[operand.type]);
    step.slots.push_back(operand.is_local() ? routine.slots.at(operand.value) : routine.registers.size());
    if (!operand.is_local()) routine.registers.push_back(constant(operand));
    step.alignment = std::max(step.alignment, stated_alignment(operand.attributes));
  }
  if (step.kind == Step::Kind::compute) step.handler = choose_handler(step);
  return step;
}

const Routine& Machine::prepare(const Function& function) {
  if (const auto found = routines_.find(&function); found != routines_.end()) return found->second;
  const std::vector<std::string> attributes = module_.attributes(function);
  check_vscale(attributes, vscale_);
  const unsigned flags = read_flags(attributes);

  // Labels come first, so that the slot of each is the index of its block.
  Routine routine{&function};
  const auto add_slot = [&](const std::string& name) { routine.slots.emplace(name, routine.slots.size()); };
  for (const Block& block : function.blocks) add_slot(block.label);
  for (const Operand& parameter : function.parameters) add_slot(parameter.value);
  for_each_instruction(function, [&](const Instruction& instruction) { add_slot(instruction.name); });
  routine.registers.resize(routine.slots.size());

  for (const Block& block : function.blocks) {
    std::vector<Step>& steps = routine.blocks.emplace_back();
    for (const Instruction& instruction : block.instructions) {
      if (instruction.is_debug_info() || contains(instruction.intrinsic(), "noalias.scope.decl")) continue;
      try {
        steps.push_back(prepare(instruction, routine, flags));
      } catch (const Stop& stop) {
        // It matters only if it is reached.
        steps.push_back({Step::Kind::compute, &instruction, stop.outcome.reason,
                         [](const Inputs& in) -> Value { unsupported(in.step.name); }});
        steps.back().result = &shapes["void"];
      }
      steps.back().slot = routine.slots.at(instruction.name);
    }
  }
  return routines_[&function] = std::move(routine);
}

}  // namespace convfuzz::ir::machine
