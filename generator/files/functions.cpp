#include "generator/files/functions.hpp"

#include "generator/functions/mutate.hpp"
#include "ir/calls/search.hpp"
#include "ir/edit/edit.hpp"

namespace convfuzz {
namespace {

constexpr size_t kLargestFunction = 600, kWorkOfCall = 200'000;
constexpr ir::Allowance kAllowance{.work = 2'000'000, .calls = 6, .bytes = 16 << 10};

/// Without the other definitions that the function does not lead to.
ir::Module only(ir::Module module, ir::Name name) {
  for (size_t before = SIZE_MAX; module.functions.size() < before;) {
    before = module.functions.size();
    const ir::Names used = ir::referenced_globals(module);
    std::erase_if(module.functions,
                  [&](const ir::Function& other) { return other.name != name && !used.contains(other.name); });
    ir::remove_unused_entities(module);
  }
  return module;
}

/// A call without its results. Nothing for one that would make each mutant slow to compile.
std::optional<ir::Call> inputs_of(ir::Call call, const ir::Function& function) {
  if (!function.type.is_void()) call.pop_back();
  size_t bytes = 0;
  for (ir::Slot& slot : call) {
    slot.expected = slot.checked = "";
    bytes += slot.bytes.size();
  }
  return bytes <= kAllowance.bytes ? std::optional(std::move(call)) : std::nullopt;
}

}  // namespace

std::vector<UserFunction> UserFunction::all_in(const ir::Module& module) {
  const auto file = std::make_shared<const ir::Module>(ir::without_harness(module));
  std::vector<UserFunction> all;
  for (const ir::Function& function : file->functions) {
    if (function.size() < 2 || function.size() > kLargestFunction) continue;
    all.emplace_back().file_ = file;
    all.back().name_ = function.name;
  }
  return all;
}

Kernel UserFunction::mutant(const Configuration& configuration, int version, std::shared_ptr<ir::Processor> processor,
                            Dice random) {
  ir::Environment environment = environment_of(configuration);
  environment.vscale = configuration.vscale();
  environment.processor = std::move(processor);
  if (alone_.functions.empty()) {
    alone_ = only(*file_, name_);
    const ir::Stage stage(alone_, environment);
    for (ir::Invocation& found : find_calls(stage, *alone_.function(name_), kAllowance, [](const ir::Instruction&) {
                                   return true;
                                 }).invocations)
      if (auto inputs = inputs_of(std::move(found.call), *found.kernel)) calls_.push_back(std::move(*inputs));
  }
  ir::Module module = alone_;
  functions::mutate(module, name_, {configuration, version}, random);
  const ir::Function& function = *module.function(name_);
  std::vector<ir::Call> calls;
  for (const ir::Call& inputs : calls_) {
    if (auto call = replay(module, function, inputs, ir::Layout::roomy, environment, kWorkOfCall))
      calls.push_back(std::move(*call));
  }
  Kernel kernel{ir::Code(module), configuration};
  if (!calls.empty())
    kernel = {module.text() + emit_calls(function, calls, ir::Layout::roomy), configuration, call_of_main()};
  kernel.since = version;
  return kernel;
}

}  // namespace convfuzz
