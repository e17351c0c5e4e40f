#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "corpus/inputs.hpp"
#include "corpus/store/store.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/output_folder.hpp"
#include "support/text.hpp"
#include "toolchains/examine/confirm.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz::cli {
namespace {

/// Whether it begins as what this command writes does. A case also needs the name of a drawn one, since users keep
/// theirs.
bool looks_generated(const OutputFolder& folder, const std::string& name) try {
  const std::string text = read_file(folder.path() / name);
  if (name.ends_with(".json")) return name.starts_with("conv-") && encode(decode(text, name)) == text;
  if (name.ends_with(".s")) return contains(text, "\"<stdin>\"") && contains(text, "-- Begin function conv2d\n");
  return text.starts_with("; RUN: ") && contains(text, " void @conv2d(i8* ") && contains(text, "\nentry:\n");
} catch (const InputError&) {
  return false;
}

class CaseWriter {
 public:
  CaseWriter(const Options& options, std::vector<Toolchain> toolchains)
      : options_(options), out_(options.out, looks_generated), toolchains_(std::move(toolchains)) {}

  void write(const std::string& stem, const Case& subject) {
    throw_if_stopped();
    // Cases from different folders may share a name.
    const int uses = ++stems_[stem];
    const std::string path = fs::path(options_.out) / (uses == 1 ? stem : fmt::format("{}~{}", stem, uses));
    if (options_.emit == "case") return save(path + ".json", encode(subject));
    Kernel kernel = kernel_of(subject, options_.run).as_program(true);
    if (options_.run && !kernel.harness)
      fmt::print(stderr, "convfuzz: no main for {}: {}\n", stem, why_no_harness(subject).text());
    if (options_.emit == "ir") return save(path + ".ll", as_lit_test(kernel));
    write_assembly(path, kernel);
  }

  /// A tile of a corpus is IR already.
  void copy(const fs::path& file) {
    if (options_.emit == "ir") return save(fs::path(options_.out) / file.filename(), read_file(file));
    const std::optional<Kernel> kernel = options_.emit == "asm" ? Store::get(file) : std::nullopt;
    if (kernel) return write_assembly(fs::path(options_.out) / file.stem(), *kernel);
    fmt::print(stderr, "convfuzz: {} is no case\n", file.string());
  }

  ExitCode finish() const {
    options_.json ? print_json({{"generated", files_.size()}, {"files", files_}})
                  : fmt::print("wrote {} to {}\n", counted(files_.size(), "file"), options_.out);
    return failed_ ? kBroken : files_.empty() ? kMachineFailed : kClean;
  }

 private:
  void write_assembly(const std::string& path, Kernel kernel) {
    kernel.harness.reset();
    const Outcome outcome = examine(tools_, toolchains_.back(), kernel, options_.limits, {});
    if (!outcome.output.empty()) return save(path + ".s", outcome.output);
    fmt::print(stderr, "convfuzz: no assembly for {}: {}: {}\n", fs::path(path).filename().string(),
               name(outcome.verdict), outcome.summary());
    failed_ = failed_ || outcome.failed();
  }

  void save(const std::string& file, std::string_view content) {
    out_.write(fs::path(file).filename(), content);
    files_.push_back(file);
  }

  const Options& options_;
  OutputFolder out_;
  std::vector<Toolchain> toolchains_;
  WarmTools tools_;
  std::map<std::string, int> stems_;
  std::vector<std::string> files_;
  bool failed_ = false;
};

}  // namespace

ExitCode generate(const Options& options) {
  // Without --llvm the same seed gives the same files on every machine.
  Scope scope{options.targets()};
  std::vector<Toolchain> toolchains;
  if (!options.llvm.empty() || options.emit == "asm") toolchains = choose_toolchains(options.llvm);
  if (!options.llvm.empty()) scope.version = toolchains.front().major;
  CaseWriter writer(options, std::move(toolchains));
  Remarks remarks;
  const std::vector<fs::path> files = find_inputs(options.inputs, remarks);
  print_remarks(remarks);
  if (!remarks.errors.empty()) return kBadInput;
  for (const fs::path& file : files) {
    const bool named = std::ranges::count(options.inputs, file.string()) > 0;
    const bool is_tile = extension(file) == ".ll" && file.parent_path().filename() == "corpus";
    if (is_tile) {
      writer.copy(file);
    } else if (named || extension(file) == ".json") {
      writer.write(file.stem(), read_case(file));
    }
  }
  const uint64_t seed = options.seed.value_or(0);
  Random seeds(seed);
  for (int64_t i = 0; i < (options.inputs.empty() ? std::max<int64_t>(options.count, 1) : options.count); ++i) {
    Random random(seeds.next());
    writer.write(fmt::format("conv-{}-{:05}", seed, i), draw(scope, random));
  }
  return writer.finish();
}

}  // namespace convfuzz::cli
