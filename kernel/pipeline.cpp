#include "kernel/pipeline.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// Also "llc-19", "/usr/bin/llc" and "%llc".
bool is_tool(std::string_view word, const std::string& tool) {
  const std::string name = lower(fs::path(word.substr(word.starts_with('%') ? 1 : 0)).filename().string());
  return name == tool || (name.starts_with(tool + "-") && parse_integer(name.substr(tool.size() + 1)));
}

bool is_target_flag(std::string_view flag) {
  return has(std::array{"-mtriple", "-mcpu", "-mattr", "-march"}, flag.substr(0, flag.find('=')));
}

/// Such flags are there for FileCheck, and some are only in builds with assertions.
bool only_reports(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find('='));
  return has(std::array{"-debug", "-debug-only", "-stats", "-time-passes"}, name) ||
         name.starts_with("-pass-remarks") || name.starts_with("-print-after") || name.starts_with("-print-before");
}

/// Takes the files out of a tool's words, and leaves each flag as one word.
std::vector<std::string> take_flags(ShellCommand& command) {
  std::vector<std::string> flags;
  for (size_t i = 1; i < command.words.size(); ++i) {
    const std::string& word = command.words[i];
    const std::string flag = word.starts_with("--") ? word.substr(1) : word;
    if ((flag == "-o" && i + 1 < command.words.size()) || flag.starts_with("-o=")) {
      const std::string file = flag == "-o" ? command.words[++i] : flag.substr(3);
      if (file != "-") command.output = file;
    } else if (word.starts_with('%')) {
      command.input = word;
    } else if (flag.starts_with('-')) {
      if (flag != "-") flags.push_back(flag);
    } else if (!flags.empty() && !contains(flags.back(), "=") && command.words[i - 1].ends_with(flags.back()) &&
               flags.back() != "-S") {
      flags.back() += "=" + word;
    } else {
      throw InputError(fmt::format("'{}' is not a flag of {}, and the file must be %s", word, command.words[0]));
    }
  }
  std::erase_if(flags, only_reports);
  for (const std::string& flag : flags) {
    if (contains(flag, "load")) refuse_unless_compiling(flag);
  }
  return flags;
}

}  // namespace

void Pipelines::finish() {
  for (const auto& [line, optimized] : std::exchange(never_compiled_, {})) compile(optimized, {}, line);
  std::ranges::stable_sort(runs_, {}, &RunLine::line);
}

void Pipelines::follow(const std::vector<ShellCommand>& commands, size_t line) {
  Content last;
  for (const ShellCommand& command : commands) last = follow(command, last, line);
}

Pipelines::Content Pipelines::follow(ShellCommand command, const Content& piped, size_t line) {
  Words& words = command.words;
  std::string obstacle;
  while (!words.empty() && (has(std::array{"not", "--crash", "env"}, words[0]) || contains(words[0], "="))) {
    // A crash is a failure whether or not the test expects it.
    if (words[0] == "not") obstacle = "the tool is expected to fail";
    if (words[0] == "--crash") obstacle.clear();
    words.erase(words.begin());
  }
  const auto is = [&](const char* tool) { return !words.empty() && is_tool(words[0], tool); };
  const bool copies = is("llvm-as") || is("llvm-dis") || is("cat");
  Content output{.obstacle =
                     fmt::format("the input comes from {}, which is not run", words.empty() ? "elsewhere" : words[0])};
  if (is("llc") || is("opt") || copies) {
    const Words flags = take_flags(command);
    Content input = command.input.empty() ? (command.piped ? piped : Content())
                    : files_.contains(command.input)
                        ? files_[command.input]
                        : Content{.obstacle = fmt::format("the input is {}, and not %s", command.input)};
    const auto open =
        std::ranges::find_if(flags, [](const std::string& flag) { return contains(flag, "%") || contains(flag, "$"); });
    if (open != flags.end()) obstacle = fmt::format("{} needs a substitution", *open);
    if (input.obstacle.empty()) input.obstacle = obstacle;
    if (is("llc")) {
      compile(input, flags, line);
    } else {
      output = copies ? input : optimize(input, flags, line);
    }
  } else if (std::ranges::any_of(words, [](const std::string& word) { return is_tool(word, "llc"); })) {
    skipped_.emplace(line, fmt::format("llc is started by {}, which is not run", words[0]));
  }
  if (!command.output.empty() && command.output != "%s") files_[command.output] = output;
  return output;
}

Pipelines::Content Pipelines::optimize(const Content& input, const Words& flags, size_t line) {
  Content output{Configuration{.triple = triple_}, line, input.obstacle};
  if (input.optimized) {
    never_compiled_.erase(input.line);
    output.obstacle = "opt runs more than once";
  }
  Words of_target;
  for (const std::string& flag : flags) {
    if (is_target_flag(flag)) {
      of_target.push_back(flag);
    } else if (flag != "-S" && flag != "-f" && flag != "-disable-output") {
      output.optimized->opt.push_back(flag);
    }
  }
  try {
    output.optimized->apply(of_target);
    for (const std::string& flag : output.optimized->opt) refuse_unless_compiling(flag);
  } catch (const InputError& error) {
    output.obstacle = error.what();
  }
  return never_compiled_[line] = output;
}

void Pipelines::compile(const Content& input, const Words& flags, size_t line) try {
  never_compiled_.erase(input.line);
  if (!input.obstacle.empty()) throw InputError(input.obstacle);
  const Configuration before = input.optimized.value_or(Configuration{.triple = triple_});
  Configuration whole{.triple = before.triple, .opt = before.opt};
  whole.apply(flags);
  // `opt` writes its CPU and features into each function. `llc` keeps that CPU, and adds its own features.
  if (!before.cpu.empty()) whole.cpu = before.cpu;
  const bool repeats =
      std::mismatch(before.features.begin(), before.features.end(), whole.features.begin(), whole.features.end())
          .first == before.features.end();
  if (!repeats) whole.features.insert(whole.features.begin(), before.features.begin(), before.features.end());
  if (!whole.opt.empty() && before.target_arguments() != whole.target_arguments())
    whole.opt_target = before.target_arguments();
  if (whole.triple != triple_) whole.arch();
  if (std::ranges::count(runs_, whole, &RunLine::configuration) == 0) runs_.push_back({line, std::move(whole)});
} catch (const InputError& error) {
  skipped_.emplace(line, error.what());
}

}  // namespace convfuzz
