#include "minimizer/passes/rebuild_main.hpp"

#include "ir/cut/interface.hpp"
#include "ir/interpreter/interpreter.hpp"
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
  std::unordered_map<ir::Name, std::pair<size_t, ir::Type>> places;
  for (size_t block = 0; block < source.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : source.blocks[block].instructions) {
      if (instruction.name) places[instruction.name] = {block, instruction.type};
    }
  }
  Origin origin;
  for (const ir::Value& parameter : kernel.parameters) {
    if (const auto place = places.find(parameter.name); place != places.end()) {
      origin.block = std::max(origin.block, place->second.first);
      origin.midway = true;
    } else if (std::ranges::count(source.parameters, parameter.name, &ir::Value::name) == 0) {
      origin.outputs.insert(parameter.name);
    }
  }
  ir::for_each_instruction(kernel, [&](const ir::Instruction& instruction) {
    const auto place = places.find(instruction.name);
    if (place == places.end()) return;
    if (kernel.blocks.size() == 1 && origin.midway) origin.block = std::max(origin.block, place->second.first);
    const int before = place->second.second.lanes, after = instruction.type.lanes;
    if (origin.lanes > 0 || after < 1 || after >= before) return;
    origin.lanes = static_cast<size_t>(after);
    origin.lane_groups = static_cast<size_t>((before + after - 1) / after);
  });
  return origin;
}

/// The input for one parameter, from lane `first` on.
ir::Slot bind_input(const ir::Value& parameter, const ir::Sample& sample, bool on_entry, size_t first, int vscale) {
  const auto found = sample.find(parameter.name);
  const ir::Recorded* recorded = found == sample.end() ? nullptr : &found->second;
  ir::Slot slot;
  if (parameter.type.is_pointer()) {
    if (recorded == nullptr || !recorded->current || recorded->offset > recorded->current->size()) return slot;
    slot = {on_entry ? *recorded->on_entry : *recorded->current, recorded->offset};
    slot.bytes.erase(slot.offset, first * recorded->element_bytes);
  } else if (const ir::Type type = parameter.type; type.is_numeric() && type.bits <= 64) {
    const size_t count = static_cast<size_t>(std::max(type.lanes, 1)) * static_cast<size_t>(type.scalable ? vscale : 1);
    for (size_t lane = 0; lane < count; ++lane) {
      const ir::Bits bits = recorded != nullptr ? recorded->lanes[(first + lane) % recorded->lanes.size()]
                                                : ir::from_double(static_cast<double>(lane % 7 + 1), type.element());
      for (int bit = 0; bit < ir::storage_type(type).bits; bit += 8) slot.bytes += static_cast<char>(bits >> bit);
    }
  }
  return slot;
}

}  // namespace

const std::vector<ir::Sample>& MainRebuilder::samples(const Candidate& best, ir::Name function, size_t block) {
  if (recorded_ != best.code) samples_.clear();
  recorded_ = best.code;
  const auto [entry, is_new] = samples_.try_emplace({function.text(), block});
  if (is_new) entry->second = ir::record(ir::parse_module(best.code.text()), function, block, environment_, kMostCalls);
  return entry->second;
}

std::optional<Candidate> MainRebuilder::complete(ir::Module proposed, const Candidate& best) {
  const auto index = find_kernel(proposed);
  if (!index) return std::nullopt;
  ir::Function& kernel = proposed.functions[*index];
  const ir::Function* source = best.module.function(kernel.name);
  if (source == nullptr || kernel.size() == 1) return std::nullopt;
  const Origin origin = find_origin(kernel, *source);
  const std::vector<ir::Value> parameters = kernel.parameters;
  if (!ir::use_plain_interface(kernel, origin.outputs, ir::uses_opaque_pointers(proposed))) return std::nullopt;

  const bool allows_open = best.calls.empty() || std::ranges::any_of(best.calls, ir::is_partly_open);
  std::vector<ir::Call> calls;
  size_t bytes = 0;
  const auto add_call = [&](const ir::Sample& sample, bool on_entry, size_t first_lane) {
    if (calls.size() >= kMostCalls || bytes > kBytesForMoreCalls) return;
    ir::Call inputs;
    for (const ir::Value& parameter : parameters)
      inputs.push_back(bind_input(parameter, sample, on_entry, first_lane, environment_.vscale));
    inputs.resize(kernel.parameters.size());
    auto call = ir::replay(proposed, kernel, std::move(inputs), layout, environment_, most_work_);
    // A part whose results are left open would keep a longer harness, and is a step towards a program that proves
    // nothing.
    if (!call || has(calls, *call) || (ir::is_partly_open(*call) && !allows_open)) return;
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

std::optional<Candidate> MainRebuilder::assemble(ir::Module module, std::vector<ir::Call> calls) const {
  const auto kernel = find_kernel(module);
  if (!kernel || calls.empty()) return std::nullopt;
  std::string text = module.text() + ir::emit_calls(module.functions[*kernel], calls, layout);
  if (!ir::interpret_main(text, environment_).vouches()) return std::nullopt;
  return Candidate{std::move(module), std::move(text), std::move(calls)};
}

}  // namespace convfuzz::passes
