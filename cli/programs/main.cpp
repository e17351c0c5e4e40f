#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/resources.hpp"
#include "fuzz/engine.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace convfuzz::cli {
namespace {

/// Declares the commands and their flags.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "convfuzz " CONVFUZZ_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit codes: 0 nothing is broken, 1 something is, 2 wrong usage or input, 3 the machine or a toolchain "
        "failed.\n"
        "`convfuzz COMMAND --help` has examples.");
    add_toolchains();
    add_generate();
    add_fuzz();
    add_check_and_minimize();
    add_gate();
    add_store_commands();
  }

  int run(std::vector<std::string> arguments) {
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes != arguments.end()) options_.llc_flags.assign(dashes + 1, arguments.end());
    try {
      app_.parse(std::vector(std::make_reverse_iterator(dashes), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kClean : kBadInput;
    }
    const Resources resources = available_resources();
    if (options_.jobs == 0) options_.jobs = resources.default_jobs();
    options_.limits.memory = memory_ != 0 ? memory_ : resources.default_memory(options_.jobs);
    const CLI::App* chosen = app_.get_subcommands().front();
    if (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
    const Entry& entry = commands_.at(chosen);
    if (!options_.llc_flags.empty() && !entry.takes_llc_flags)
      throw InputError(chosen->get_name() + " takes no flags after --");
    if (options_.out.empty()) options_.out = entry.default_out;
    return entry.run(options_);
  }

 private:
  struct Entry {
    ExitCode (*run)(const Options&);
    const char* default_out = "";
    bool takes_llc_flags = false;
  };

  static CLI::Validator duration() {
    const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                              {"min", 60},   {"h", 3600}, {"d", 86400}};
    return CLI::AsNumberWithUnit(units).description("");
  }

  static CLI::Option* add_duration(CLI::App* command, const char* flag, double& seconds, const char* help) {
    return command->add_option(flag, seconds, help)
        ->transform(duration())
        ->check(CLI::Range(0.001, 1e9).description(""))
        ->type_name("TIME");
  }

  CLI::App* add(CLI::App& parent, const char* name, const char* help, Entry entry, const char* examples) {
    CLI::App* command = parent.add_subcommand(name, help)->footer(std::string("Examples:\n") + examples);
    commands_.emplace(command, entry);
    const char* group = "Common options";
    command
        ->add_option("--llvm", options_.llvm,
                     "Major versions, install prefixes or shared libLLVMs, with commas (default: all that are found)")
        ->type_name("LIST")
        ->group(group);
    command
        ->add_option("--target", options_.target,
                     "x86, aarch64, a narrower name such as x86-avx2, or a TVM target string")
        ->type_name("LIST")
        ->group(group);
    add_duration(command, "--timeout", options_.limits.seconds,
                 "The CPU time after which a compile is a hang (default: 20s)")
        ->group(group);
    command
        ->add_option("--memory", memory_,
                     "The memory after which it is out of memory (default: 4G, less on a small runner)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(size_t{16} << 20, size_t{1} << 50).description(""))
        ->type_name("SIZE")
        ->group(group);
    command->add_option("-j,--jobs", options_.jobs, "Parallel jobs (default: the cores that this process may use)")
        ->check(CLI::Range(1, 4096).description(""))
        ->group(group);
    command->add_flag("--json", options_.json, "One JSON object on standard output, and nothing else there")
        ->group(group);
    return command;
  }

  void add_drawing_flags(CLI::App* command) {
    command->add_option("--seed", options_.seed, "Where the random choices start");
    command->add_flag("--global-isel", options_.global_isel, "Give half of the cases to GlobalISel");
    command->add_flag("--verify-machineinstrs", options_.verify_machine_code,
                      "Run the machine verifier on every kernel");
  }

  void add_toolchains() {
    CLI::App* list = add(
        app_, "toolchains", "List the installed LLVMs, or install more", {list_toolchains},
        "  convfuzz toolchains\n  convfuzz toolchains --llvm ~/llvm-project/build\n  convfuzz toolchains install 6 10");
    list->require_subcommand(0, 1);
    add(*list, "install", "Install LLVMs, and for each stripped one a twin with symbols", {install_toolchains},
        "  convfuzz toolchains install 10 21")
        ->add_option("VERSION", options_.inputs, "Major versions")
        ->required();
  }

  void add_generate() {
    CLI::App* command = add(app_, "generate", "Write kernels as IR, assembly or cases", {generate},
                            "  convfuzz generate --seed 1 --count 100 --out kernels\n  convfuzz generate layer.json "
                            "--emit asm --llvm 22 --out asm");
    command->add_option("CASE", options_.inputs, "Case files or folders (default: draw new cases)");
    command->add_option("--count", options_.count, "How many cases to draw (default: 1)")->check(CLI::PositiveNumber);
    command->add_option("--emit", options_.emit, "What to write (default: ir)")
        ->check(CLI::IsMember({"ir", "asm", "case"}));
    command->add_flag("--main", options_.run, "Add a main that checks the result");
    command->add_option("--out", options_.out, "The folder to write into")->required();
    add_drawing_flags(command);
  }

  void add_fuzz() {
    CLI::App* command =
        add(app_, "fuzz", "Search for kernels that break LLVM, and minimize each bug", {fuzz, "convfuzz-store", true},
            "  convfuzz fuzz --time 10m\n  convfuzz fuzz --llvm 19,22 --target x86-avx2 --cases 10000\n"
            "  convfuzz fuzz --time 6h --shard 2/4 --only-new --out nightly\n  convfuzz fuzz dumps/ --time 5m");
    command->add_option("FILE", options_.inputs, "IR or case files, or folders: keep to their CPUs and operations");
    add_opt(command);
    add_duration(command, "--time", options_.seconds, "Stop after this long (default: run until stopped)");
    command->add_option("--cases", options_.count, "Stop after this many cases; tiles are tested between them")
        ->check(CLI::PositiveNumber);
    command->add_flag("--no-seeds", options_.no_seeds, "Use none of the shipped corpus");
    command->add_option("--source", options_.source, "The sources of kernels, by name (default: all that suit)")
        ->type_name("LIST");
    command->add_option("--shard", options_.shard, "Do part I of N; parts are numbered from 0 or from 1")
        ->type_name("I/N");
    command->add_option("--out", options_.out, "The store to add to (default: convfuzz-store)")->type_name("STORE");
    command->add_flag("--only-new", options_.only_new, "Exit 1 only for findings that the store did not have");
    command->add_flag("--blind", options_.blind, "Draw every kernel afresh, without guidance");
    CLI::Option* unwatched =
        command->add_flag("--no-breakpoints", options_.no_breakpoints, "Be guided by opcodes alone, and save memory");
    add_aiming_flags(command).front()->excludes(unwatched);
    add_drawing_flags(command);
  }

  std::array<CLI::Option*, 2> add_aiming_flags(CLI::App* command) {
    return {command->add_option("--focus", options_.focus, "Aim at the functions of LLVM whose names match")
                ->type_name("REGEX"),
            command->add_option("--corpus", options_.corpus, "Start from the kernels of this store, which is only read")
                ->type_name("STORE")};
  }

  void add_opt(CLI::App* command) {
    command
        ->add_option("--opt", options_.opt,
                     "Put opt before llc for files with no RUN line: O2, O3 or a value of -passes")
        ->type_name("PIPELINE");
  }

  void add_check_and_minimize() {
    CLI::App* checking = add(app_, "check", "Show what each LLVM does with IR or case files", {check, "", true},
                             "  convfuzz check corpus/seeds/tvm_7799.json --llvm 6,10,22\n  convfuzz check dumps/ "
                             "--run -- -mcpu=znver3 -O3");
    checking->add_option("FILE", options_.inputs, ".ll, .bc or .json files, folders or stores")->required();
    CLI::App* shrinking = add(app_, "minimize", "Shrink a failing file and its flags to a few lines",
                              {minimize, "convfuzz-minimized", true},
                              "  convfuzz minimize dump.ll -- -mtriple=aarch64-linux-gnu -mcpu=core-avx2\n"
                              "  convfuzz minimize dump.bc --target 'llvm -mcpu=cascadelake'\n  convfuzz minimize "
                              "dump.ll --test ./interesting.sh");
    shrinking->add_option("FILE", options_.inputs, "A .ll, .bc or .json file")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    shrinking->add_option("--out", options_.out, "The folder for the reproducer (default: convfuzz-minimized)");
    shrinking->add_option("--test", options_.test, "An llvm-reduce script: it gets a file, and exits 0 to keep it")
        ->type_name("SCRIPT");
    for (CLI::App* command : {checking, shrinking}) {
      command->add_flag("--run", options_.run,
                        "Also run IR files: a main, which must return 0, and calls that convfuzz makes");
      add_opt(command);
    }
  }

  void add_gate() {
    CLI::App* command =
        add(app_, "gate", "Tell whether an LLVM upgrade or patch breaks code", {gate, "convfuzz-gate", true},
            "  convfuzz gate --from 16 --to 19\n  convfuzz gate --from 19 --to 22 layers/ --fuzz 5m "
            "--junit gate.xml\n  convfuzz gate --from base/ --to patched/ --no-seeds --fuzz 1m");
    CLI::Option* files =
        command->add_option("FILE", options_.inputs, "Files, folders or stores (default: the shipped corpus)");
    CLI::Option* old_files =
        command->add_option("--from-inputs", options_.from_inputs, "In place of FILE: the old LLVM's own dumps");
    CLI::Option* new_files =
        command->add_option("--to-inputs", options_.to_inputs, "The new one's, paired with those by their paths");
    old_files->type_name("DIR")->needs(new_files)->excludes(files);
    new_files->type_name("DIR")->needs(old_files);
    add_opt(command);
    command->add_option("--from", options_.from, "The old version, prefix or shared libLLVM")
        ->type_name("LLVM")
        ->required();
    command->add_option("--to", options_.to, "The new one")->type_name("LLVM")->required();
    command->add_flag("--run", options_.run, "Also run the main of each IR file that has one");
    add_duration(command, "--fuzz", options_.seconds, "Also try generated kernels for this long");
    command->add_option("--source", options_.source, "The sources of kernels for --fuzz, by name")
        ->type_name("LIST")
        ->needs("--fuzz");
    for (CLI::Option* option : add_aiming_flags(command)) option->needs("--fuzz");
    command->add_flag("--no-seeds", options_.no_seeds, "Use none of the shipped corpus");
    CLI::Option* known =
        command->add_option("--known", options_.known, "A list of accepted failures")->type_name("FILE");
    command->add_flag("--write-known", options_.write_known, "Add what keeps this run from passing to that list")
        ->needs(known);
    command->add_flag("--strict", options_.strict, "Fail on a lost instruction or lost speed too");
    command->add_option("--junit", options_.junit, "Write JUnit XML")->type_name("FILE");
    command->add_option("--markdown", options_.markdown, "Write a summary for a pull request")->type_name("FILE");
    command->add_option("--out", options_.out, "The store for reproducers (default: convfuzz-gate)")
        ->type_name("STORE");
    add_drawing_flags(command);
  }

  void add_store_commands() {
    CLI::App* importing = add(app_, "import", "Turn AutoTVM tuning logs and ONNX models into cases", {import_workloads},
                              "  convfuzz import tuning.log --out layers\n  convfuzz import model.onnx --target 'llvm "
                              "-mcpu=znver3' --out layers");
    importing->add_option("FILE", options_.inputs, "Tuning logs or .onnx models")->required();
    importing->add_option("--out", options_.out, "The folder to write into")->required();
    importing
        ->add_option("--shape", options_.shapes, "The sizes of a model's input; give it once for each that is open")
        ->type_name("NAME=1x3x224x224")
        ->allow_extra_args(false);
    CLI::App* merging = add(app_, "merge", "Join stores into one", {merge}, "  convfuzz merge shard-* --out all");
    merging->add_option("STORE", options_.inputs, "The stores to read")->required();
    merging->add_option("--out", options_.out, "The store to add to")->type_name("STORE")->required();
    CLI::App* reporting =
        add(app_, "report", "List a store's findings, or write a page about them", {report},
            "  convfuzz report convfuzz-store\n  convfuzz report convfuzz-store --html findings.html");
    CLI::App* measuring =
        add(app_, "coverage", "List LLVM's functions by how much of each a store's corpus has not reached", {coverage},
            "  convfuzz coverage convfuzz-store --llvm 22 | grep X86");
    for (CLI::App* command : {reporting, measuring})
      command->add_option("STORE", options_.inputs, "The store to read")
          ->required()
          ->expected(1)
          ->allow_extra_args(false);
    reporting->add_option("--html", options_.html, "Write one self-contained page")->type_name("FILE");
  }

  CLI::App app_{"Finds the kernels that break LLVM's optimizer and code generators, and shrinks them to a few lines.",
                "convfuzz"};
  Options options_;
  size_t memory_ = 0;
  std::map<const CLI::App*, Entry> commands_;
};

int complain(const std::exception& error, ExitCode code) {
  std::fprintf(stderr, "convfuzz: %s\n", error.what());
  return code;
}

}  // namespace
}  // namespace convfuzz::cli

int main(int argc, char** argv) {
  using namespace convfuzz;
  try {
    if (argc == 2 && std::string_view(argv[1]) == kEngineCommand) run_engine();
    catch_stop_signals();
    const int code = cli::CommandLine().run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw WriteError("to standard output", std::strerror(errno));
    return code;
  } catch (const InputError& error) {
    return cli::complain(error, cli::kBadInput);
  } catch (const std::exception& error) {
    return cli::complain(error, cli::kMachineFailed);
  }
}
