#include "minimizer/passes/witness.hpp"

#include <set>

#include "ir/interpreter.hpp"
#include "minimizer/passes/interface.hpp"
#include "support/text.hpp"

namespace convfuzz::passes {
namespace {

// A wrong result often needs one extreme input. One `main` with many calls finds it in a single attempt.
constexpr size_t kMostCalls = 32;
constexpr size_t kBytesForMoreCalls = 32 << 10;

/// The one definition that no other calls.
std::optional<size_t> find_kernel(const ir::Module& module) {
  const ir::Names referenced = ir::referenced_globals(module);
  std::optional<size_t> kernel;
  for (size_t index = 0; index < module.functions.size(); ++index) {
    if (!module.functions[index].is_defined() || referenced.contains(module.functions[index].name)) continue;
    if (kernel) return std::nullopt;
    kernel = index;
  }
  return kernel;
}

/// How a proposed kernel relates to the function that it was made from.
struct Origin {
  size_t block = 0;        ///< At whose end its parameters all have their values.
  bool midway = false;     ///< Whether some parameter was an instruction.
  size_t lanes = 0;        ///< Of a vector that has lost lanes.
  size_t lane_groups = 1;  ///< How many times those fit into what it had.
  ir::Names outputs;       ///< The pointers that are new.
};

Origin find_origin(const ir::Function& kernel, const ir::Function& source) {
  std::unordered_map<std::string_view, std::pair<size_t, const std::string*>> places;
  for (size_t block = 0; block < source.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : source.blocks[block].instructions) {
      if (!instruction.name.empty()) places[instruction.name] = {block, &instruction.type};
    }
  }
  Origin origin;
  for (const ir::Operand& parameter : kernel.parameters) {
    if (const auto place = places.find(parameter.value); place != places.end()) {
      origin.block = std::max(origin.block, place->second.first);
      origin.midway = true;
    } else if (std::ranges::count(source.parameters, parameter.value, &ir::Operand::value) == 0) {
      origin.outputs.insert(parameter.value);
    }
  }
  ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
    const auto place = places.find(instruction.name);
    if (place == places.end()) return;
    if (kernel.blocks.size() == 1 && origin.midway) origin.block = std::max(origin.block, place->second.first);
    const auto before = ir::vector_type(*place->second.second), after = ir::vector_type(instruction.type);
    if (origin.lanes > 0 || !before || !after || after->count < 1 || after->count >= before->count) return;
    origin.lanes = static_cast<size_t>(after->count);
    origin.lane_groups = static_cast<size_t>((before->count + after->count - 1) / after->count);
  });
  return origin;
}

/// The input for one parameter, from lane `first` on.
ir::Slot bind_input(const ir::Operand& parameter, const ir::Sample& sample, bool on_entry, size_t first, int vscale) {
  const auto found = sample.find(parameter.value);
  const ir::Recorded* recorded = found == sample.end() ? nullptr : &found->second;
  ir::Slot slot;
  if (ir::is_pointer(parameter.type)) {
    if (recorded == nullptr || !recorded->current || recorded->offset > recorded->current->size()) return slot;
    slot = {on_entry ? *recorded->on_entry : *recorded->current, recorded->offset};
    slot.bytes.erase(slot.offset, first * recorded->element_bytes);
  } else if (const auto type = ir::parse_type(parameter.type); type && type->bits <= 64) {
    const size_t count =
        static_cast<size_t>(std::max(type->lanes, 1)) * static_cast<size_t>(type->scalable ? vscale : 1);
    for (size_t lane = 0; lane < count; ++lane) {
      const ir::Bits bits = recorded != nullptr ? recorded->lanes[(first + lane) % recorded->lanes.size()]
                                                : ir::from_double(static_cast<double>(lane % 7 + 1), type->element());
      for (int bit = 0; bit < storage_type(*type).bits; bit += 8) slot.bytes += static_cast<char>(bits >> bit);
    }
  }
  return slot;
}

/// Without its data layout, `opt` would place the fields of a struct elsewhere than the target and the interpreter do.
bool lost_struct_layout(const ir::Module& module, const ir::Module& before) {
  const auto is_layout = [](const ir::Entity& entity) { return entity.text.starts_with("target datalayout"); };
  if (std::ranges::any_of(module.entities, is_layout) || std::ranges::none_of(before.entities, is_layout)) return false;
  bool has_struct = false;
  ir::for_each_instruction(module, [&](const ir::Instruction& instruction) {
    has_struct = has_struct || instruction.subject.find_first_of("%{") != std::string::npos;
  });
  return has_struct;
}

/// Functions with different features pass vectors in different registers, and that is no bug of LLVM's.
bool mixes_features(const ir::Module& module) {
  std::set<std::vector<std::string>> kinds;
  for (const ir::Function& function : module.functions) {
    std::vector<std::string> attributes = module.attributes(function);
    std::erase_if(attributes, [](const std::string& word) {
      return !word.starts_with("\"target-") && !contains(word, "vector-width");
    });
    if (function.is_defined()) kinds.insert(std::move(attributes));
  }
  return kinds.size() > 1;
}

}  // namespace

const std::vector<ir::Sample>& Witness::samples(const Candidate& best, const std::string& function, size_t block) {
  if (recorded_text_ != best.text) samples_.clear();
  recorded_text_ = best.text;
  const auto [entry, is_new] = samples_.try_emplace({function, block});
  if (is_new) entry->second = ir::record(ir::parse_module(best.text), function, block, vscale_, kMostCalls);
  return entry->second;
}

std::optional<Candidate> Witness::complete(ir::Module proposed, const Candidate& best) {
  const auto index = find_kernel(proposed);
  if (!index || mixes_features(proposed) || lost_struct_layout(proposed, best.module)) return std::nullopt;
  ir::Function& kernel = proposed.functions[*index];
  const ir::Function* source = best.module.function(kernel.name);
  if (source == nullptr || kernel.size() == 1) return std::nullopt;
  const Origin origin = find_origin(kernel, *source);
  const std::vector<ir::Operand> parameters = kernel.parameters;
  if (!use_plain_interface(kernel, origin.outputs, ir::uses_opaque_pointers(proposed))) return std::nullopt;

  std::vector<ir::Call> calls;
  size_t bytes = 0;
  const auto add_call = [&](const ir::Sample& sample, bool on_entry, size_t first_lane) {
    if (calls.size() >= kMostCalls || bytes > kBytesForMoreCalls) return;
    ir::Call inputs;
    for (const ir::Operand& parameter : parameters)
      inputs.push_back(bind_input(parameter, sample, on_entry, first_lane, vscale_));
    inputs.resize(kernel.parameters.size());
    auto call = ir::replay(proposed, kernel, std::move(inputs), layout, vscale_, most_work_);
    if (!call || has(calls, *call)) return;
    for (const ir::Slot& slot : *call) bytes += slot.bytes.size() + slot.expected.size();
    calls.push_back(std::move(*call));
  };
  for (const ir::Sample& sample : samples(best, kernel.name, origin.block)) {
    for (size_t group = 0; group < origin.lane_groups; ++group) add_call(sample, true, group * origin.lanes);
    // A part from the middle may read what an earlier part wrote.
    if (origin.midway) add_call(sample, false, 0);
  }
  ir::tidy_names(proposed);
  return assemble(std::move(proposed), std::move(calls));
}

std::optional<Candidate> Witness::assemble(ir::Module module, std::vector<ir::Call> calls) const {
  const auto kernel = find_kernel(module);
  if (!kernel || calls.empty()) return std::nullopt;
  std::string text = module.text() + ir::emit_calls(module, module.functions[*kernel], calls, layout);
  const ir::Interpretation run = ir::interpret_main(text, vscale_);
  if (run.status != ir::Interpretation::Status::returned || run.exit_code != 0) return std::nullopt;
  return Candidate{std::move(module), std::move(text), std::move(calls)};
}

}  // namespace convfuzz::passes
