#include "toolchains/intrinsics/processor.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <mutex>

#include "support/text.hpp"
#include "toolchains/binary/machine_code.hpp"
#include "toolchains/compile/stock.hpp"
#include "toolchains/find/discover.hpp"
#include "toolchains/intrinsics/prober.hpp"
#include "toolchains/run/loader.hpp"

namespace convfuzz {
namespace {

using Declaration = ir::Processor::Declaration;

static_assert(ir::Processor::kMostBytes <= probing::kLargestPayload);
constexpr Limits kProbeLimits{5, size_t{1} << 30};
constexpr uint64_t kAnyAddress = 1 << 20;

/// Results that are worked out once, whichever thread asks first.
template <class Result>
class Remembered {
 public:
  Result get(const std::string& key, const std::function<Result()>& work_out) {
    const std::scoped_lock lock(mutex_);
    const auto found = results_.find(key);
    return found != results_.end() ? found->second : results_.emplace(key, work_out()).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Result> results_;
};

bool is_wrapper(const Toolchain& toolchain) { return std::ifstream(toolchain.llc).get() != '\x7f'; }

/// The newest first, and then any others that the user has named.
std::vector<Toolchain> usual_compilers() {
  static const std::vector<Toolchain> installed = discover_toolchains();
  std::vector<Toolchain> all(installed.rbegin(), installed.rend());
  for (const Toolchain& chosen : chosen_toolchains()) {
    if (std::ranges::count(all, chosen.llc, &Toolchain::llc) == 0) all.push_back(chosen);
  }
  return all;
}

bool is_declared_pure(const ir::Function& intrinsic) {
  const ir::Attribute* memory = find(intrinsic.attributes, ir::Attr::memory);
  return find(intrinsic.attributes, ir::Attr::readnone) != nullptr ||
         (memory != nullptr && memory->argument.text() == "(none)");
}

/// LLVM prints an intrinsic that it knows with its attributes, and puts what it makes of an old one in its place.
std::optional<Declaration> declaration_in(const Toolchain& toolchain, const std::string& line) {
  if (!fs::is_regular_file(toolchain.tool("opt"))) return std::nullopt;
  const Exit printed = run({{toolchain.tool("opt"), "-S"}}, line, kProbeLimits);
  if (!printed.succeeded()) return std::nullopt;
  const std::vector<ir::Function> theirs = ir::parse_module(printed.output).functions;
  if (std::ranges::any_of(theirs, [](const ir::Function& function) { return function.attributes.empty(); }))
    return std::nullopt;
  Declaration declaration{std::ranges::all_of(theirs, is_declared_pure)};
  if (theirs.size() != 1) return declaration;
  for (const ir::Value& parameter : theirs[0].parameters)
    declaration.immediates.push_back(has(parameter.attributes, ir::Attribute("immarg")));
  return declaration;
}

class CompilingProcessor : public ir::Processor {
 public:
  CompilingProcessor(const Configuration& configuration, std::vector<CpuWords> cpus, std::vector<Toolchain> compilers)
      : target_{configuration.triple, configuration.cpu, configuration.features},
        cpus_(std::move(cpus)),
        compilers_(std::move(compilers)) {}

  std::optional<Declaration> look_up(const std::string& declaration) override {
    static Remembered<std::optional<Declaration>> known;
    return known.get(key_of(declaration), [&]() -> std::optional<Declaration> {
      for (const Toolchain& toolchain : compilers()) {
        if (auto found = declaration_in(toolchain, declaration)) return found;
      }
      return std::nullopt;
    });
  }

  Probe compile(const std::string& module) override {
    static Remembered<std::vector<ProbeObject>> known;
    const std::string key = key_of(fmt::format("{}\n{}", fmt::join(target_.llc_arguments(), " "), module));
    std::vector<ProbeObject> objects = known.get(key, [&] { return opinions_of({ir::Code(module), target_}); });
    const fs::path program = own_file(fmt::format("convfuzz-prober-{}", architecture(target_.arch()).gnu_name));
    if (objects.empty() || !fs::exists(program)) return nullptr;
    std::vector<std::pair<CpuWords, ProbeObject>> runs;
    for (CpuWords command : cpus_) {
      command.push_back(program);
      for (const ProbeObject& object : objects) {
        if (command.size() == 1 || !is_misread_by_qemu(*object)) runs.emplace_back(command, object);
      }
    }
    return [runs = std::move(runs)](std::string_view operands, size_t size) {
      std::vector<std::string> answers;
      for (const auto& [command, object] : runs) {
        if (auto answer = Prober::of_this_thread(command).call(object, operands, size))
          answers.push_back(std::move(*answer));
      }
      return answers;
    };
  }

 private:
  std::string key_of(std::string text) const {
    for (const Toolchain& toolchain : compilers_) text += toolchain.llc.string() + "\n";
    return text;
  }

  std::vector<Toolchain> compilers() const {
    std::vector<Toolchain> all = compilers_.empty() ? usual_compilers() : compilers_;
    std::ranges::stable_partition(all, std::not_fn(is_wrapper));
    return all;
  }

  /// The different machine codes that two compilations make of a probe.
  std::vector<ProbeObject> opinions_of(const Kernel& probe) const {
    std::vector<ProbeObject> objects;
    std::vector<std::string> codes;
    const auto ask = [&](const Toolchain& toolchain, const Kernel& kernel) {
      if (lacks(toolchain, kernel)) return false;
      Outcome outcome = compile_stock(toolchain, {kernel, Emit::object}, kProbeLimits);
      if (outcome.verdict != Verdict::ok && outcome.verdict != Verdict::slow) return false;
      // An intrinsic that it does not know has become a call of a missing function.
      const auto loaded = load_object(outcome.output, "probe", kAnyAddress, {});
      const auto* image = std::get_if<Image>(&loaded);
      if (image != nullptr && !has(codes, image->bytes)) {
        codes.push_back(image->bytes);
        objects.push_back(std::make_shared<const std::string>(std::move(outcome.output)));
      }
      return image != nullptr;
    };
    std::optional<Toolchain> first;
    for (const Toolchain& toolchain : compilers()) {
      if (first && is_wrapper(toolchain) && !is_wrapper(*first)) break;
      if (!ask(toolchain, probe)) continue;
      if (first) return objects;
      first = toolchain;
    }
    Configuration unoptimized = target_;
    unoptimized.level = 0;
    if (first) ask(*first, probe.with(unoptimized));
    return objects;
  }

  Configuration target_;
  std::vector<CpuWords> cpus_;
  std::vector<Toolchain> compilers_;
};

}  // namespace

std::shared_ptr<ir::Processor> make_processor(const Configuration& configuration, std::vector<CpuWords> cpus,
                                              std::vector<Toolchain> compilers) {
  return std::make_shared<CompilingProcessor>(configuration, std::move(cpus), std::move(compilers));
}

}  // namespace convfuzz
