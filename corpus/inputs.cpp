#include "corpus/inputs.hpp"

#include "corpus/store.hpp"
#include "generator/generator.hpp"
#include "ir/summary.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/discover.hpp"
#include "toolchains/lit.hpp"

namespace convfuzz {
namespace {

// qemu takes about a fifth of a second for this many multiply-adds.
constexpr double kMostEmulatedWork = 20e6;

void collect(const fs::path& folder, std::vector<fs::path>& files) {
  if (fs::exists(folder / "finding.json") && fs::exists(folder / "repro.ll")) {
    files.push_back(folder / "repro.ll");
    return;
  }
  const bool is_store = fs::exists(folder / "store.json");
  for (const fs::path& entry : list_folder(folder)) {
    if (is_store && entry.filename() != "corpus" && entry.filename() != "findings") continue;
    if (fs::is_directory(fs::symlink_status(entry))) {
      collect(entry, files);
    } else if (has(std::array{".ll", ".bc", ".json"}, extension(entry))) {
      files.push_back(entry);
    }
  }
}

void override_configuration(Configuration& configuration, const InputOptions& options) {
  if (options.target && options.target->fixed) {
    const Configuration& wanted = *options.target->fixed;
    configuration.triple = wanted.triple;
    configuration.cpu = wanted.cpu;
    configuration.features = wanted.features;
    configuration.level = wanted.level;
  }
  configuration.apply(options.llc_flags);
  if (configuration.triple.empty())
    configuration.triple = default_triple(options.target ? options.target->arch : host_arch());
  if (configuration.arch() == Arch::x86 && contains(configuration.qemu_cpu, "sve")) configuration.qemu_cpu.clear();
}

bool worth_running(const Case& subject) {
  const auto words = launcher(subject.configuration);
  const Workload& layer = subject.workload;
  const double taps = static_cast<double>(layer.kernel[0]) * layer.kernel[1] * layer.channels / layer.groups;
  const double steps = static_cast<double>(layer.stride[0]) * layer.stride[1];
  const double pixels = static_cast<double>(layer.batch) * layer.height * layer.width;
  const double work =
      taps * layer.filters * (layer.kind == Workload::Kind::transposed ? pixels * steps : pixels / steps);
  return words && (words->empty() || work <= kMostEmulatedWork);
}

}  // namespace

std::vector<fs::path> find_inputs(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    if (!fs::exists(path)) throw InputError(path + ": no such file or folder");
    if (fs::is_directory(path)) {
      collect(path, files);
    } else {
      files.emplace_back(path);
    }
    if (files.size() == before) fmt::print(stderr, "convfuzz: {} holds no .ll, .bc or .json file\n", path);
  }
  return files;
}

Input load_input(const fs::path& file, const InputOptions& options, std::span<const Toolchain> toolchains) {
  Input input;
  Subject& subject = input.subject;
  if (extension(file) == ".json") {
    input.source = read_case(file);
    subject.configuration = input.source->configuration;
  } else {
    subject.ir = read_ir(file, toolchains);
    subject.configuration = read_run_line(subject.ir, file);
    if (options.run_main && ir::defines_main(subject.ir)) subject.harness = call_of_main();
  }
  try {
    override_configuration(subject.configuration, options);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
  if (input.source) {
    input.source->configuration = subject.configuration;
    if (const auto reason = refusal(*input.source)) throw InputError(fmt::format("{}: {}", file.string(), *reason));
    subject.ir = emit(*input.source).ir;
    if (worth_running(*input.source)) subject.harness = make_harness(*input.source);
  }
  return input;
}

void require_parsable(const fs::path& file, const Subject& subject, const Outcome& rejection,
                      const Toolchain& rejecter) {
  static const std::vector<Toolchain> installed = discover_toolchains();
  std::string complaint = rejection.symptom.message;
  if (!installed.empty() && installed.back().major > rejecter.major) {
    const Outcome newest = compile_stock(
        installed.back(), {subject.ir, {.triple = subject.configuration.triple, .level = 0}}, {.seconds = 2});
    if (!newest.rejected) return;
    complaint = newest.symptom.message;
  }
  const bool has_line = !complaint.empty() && std::isdigit(static_cast<unsigned char>(complaint[0])) != 0;
  throw InputError(fmt::format("{}:{}{}", file.string(), has_line ? "" : " ", complaint));
}

void blame_input(const fs::path& file, const Input& input, std::span<const Outcome> outcomes,
                 std::span<const Toolchain> toolchains) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.unblamed) continue;
    const std::string& reason = outcome.symptom.message;
    if (input.source) throw MachineError(fmt::format("{}: a bug in convfuzz: {}", file.string(), reason));
    throw InputError(fmt::format("{}: main fails, but LLVM is not to blame: {}", file.string(), reason));
  }
  if (!input.source && std::ranges::all_of(outcomes, &Outcome::rejected))
    require_parsable(file, input.subject, outcomes.back(), toolchains.back());
}

}  // namespace convfuzz
