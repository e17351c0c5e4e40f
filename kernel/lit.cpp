#include "kernel/lit.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "kernel/pipeline.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

constexpr size_t kLongestRunLine = 64 << 10;

/// What follows "; KEY:" in a line, or nothing.
std::optional<std::string_view> directive(std::string_view line, std::string_view key) {
  line = trim(line);
  if (!line.starts_with(';')) return std::nullopt;
  line = trim(line.substr(std::min(line.find_first_not_of("; \t"), line.size())));
  if (lower(line.substr(0, key.size())) != key || !trim(line.substr(key.size())).starts_with(':')) return std::nullopt;
  return trim(line.substr(line.find(':') + 1));
}

/// lit's own spelling always counts. In other letters it may be a remark, unless it names a tool.
std::optional<std::string_view> run_directive(std::string_view line, bool continued) {
  const auto command = directive(line, "run");
  const bool counts = command && (continued || contains(line, "RUN") || contains(lower(*command), "llc") ||
                                  command->starts_with("opt "));
  return counts ? command : std::nullopt;
}

/// Reads lit's directives, line by line.
class Script {
 public:
  Script(const std::string& file, const std::string& triple) : file_(file), pipelines_(triple) {}

  void read(std::string_view line) {
    ++number_;
    if (const auto cpu = directive(line, "qemu_cpu")) qemu_cpu_ = lower(*cpu);
    ended_ = ended_ || (trim(line).starts_with(';') && trim(trim(line).substr(1)) == "END.");
    const auto definition = directive(line, "define") ? directive(line, "define") : directive(line, "redefine");
    const auto part = definition ? definition : run_directive(line, !command_.empty());
    if (ended_ || !part || (definition && command_.empty() && !part->starts_with("%{"))) return;
    if (command_.empty()) start_ = number_;
    command_ += *part;
    if (command_.ends_with('\\')) {
      command_.back() = ' ';
    } else {
      definition ? define(std::exchange(command_, {})) : run(std::exchange(command_, {}));
    }
  }

  RunLines finish(const std::string& triple) {
    if (!command_.empty()) throw InputError(file_, start_, "the line ends in a backslash, but no RUN line follows");
    pipelines_.finish();
    RunLines all;
    for (const auto& [line, why] : pipelines_.skipped())
      all.skipped.push_back(fmt::format("{}:{}: {}", file_, line, why));
    all.runs = pipelines_.runs();
    if (all.runs.empty() && !all.skipped.empty()) throw InputError(all.skipped.front());
    if (all.runs.empty() && first_run_ != 0) throw InputError(file_, first_run_, "no RUN line gives %s to llc or opt");
    if (all.runs.empty()) all.runs = {{0, {.triple = triple}}};
    for (RunLine& run : all.runs) run.configuration.qemu_cpu = qemu_cpu_;
    return all;
  }

 private:
  void define(const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError(file_, start_, "a definition must be `%{name} = value`");
    const std::string name(trim(text.substr(0, equals))), value(trim(text.substr(equals + 1)));
    const auto known = std::ranges::find(definitions_, name, &std::pair<std::string, std::string>::first);
    // lit expands the newest first, so that each may use those before it.
    (known != definitions_.end() ? *known : *definitions_.emplace(definitions_.begin())) = {name, value};
  }

  void run(std::string text) try {
    if (first_run_ == 0) first_run_ = start_;
    for (const auto& [name, value] : definitions_) {
      if (text.size() <= kLongestRunLine) boost::replace_all(text, name, value);
    }
    if (text.size() > kLongestRunLine)
      throw InputError(fmt::format("a RUN line may have at most {} bytes", kLongestRunLine));
    pipelines_.follow(split_commands(text), start_);
  } catch (const InputError& error) {
    throw InputError(file_, start_, error.what());
  }

  const std::string& file_;
  Pipelines pipelines_;
  std::vector<std::pair<std::string, std::string>> definitions_;
  std::string qemu_cpu_;
  std::string command_;  ///< So far, when it goes on in the next line.
  size_t number_ = 0;
  size_t start_ = 0;
  size_t first_run_ = 0;
  bool ended_ = false;
};

std::string quoted_words(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += " " + shell_quote(word);
  return text;
}

}  // namespace

RunLines read_run_lines(const ir::Code& code, const std::string& file) {
  Script script(file, code.facts().triple);
  for (const std::string_view line : lines(code.text())) script.read(line);
  return script.finish(code.facts().triple);
}

std::string command_line(const Configuration& configuration, std::string_view input, std::string_view bin) {
  const std::string llc = fmt::format("{}llc{}", bin, quoted_words(configuration.llc_arguments()));
  if (configuration.opt.empty()) return fmt::format("{} < {}", llc, input);
  return fmt::format("{}opt{} < {} | {}", bin, quoted_words(configuration.opt_arguments()), input, llc);
}

std::string as_lit_test(const Kernel& kernel) {
  const Configuration& configuration = kernel.configuration;
  std::string text = fmt::format("; RUN: {}\n", command_line(configuration, "%s"));
  if (!configuration.qemu_cpu.empty()) text += fmt::format("; QEMU_CPU: {}\n", configuration.qemu_cpu);
  const Kernel program = kernel.as_program(true);
  for (const std::string_view line : lines(program.ir.text())) {
    if (!directive(line, "run") && !directive(line, "qemu_cpu")) text.append(line).push_back('\n');
  }
  return text;
}

}  // namespace convfuzz
