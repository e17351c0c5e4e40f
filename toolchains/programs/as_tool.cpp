#include "toolchains/programs/as_tool.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>

#include "toolchains/programs/compiler.hpp"
#include "toolchains/programs/crashes.hpp"

namespace convfuzz::worker {
namespace {

/// A command line, sorted by who can honour each flag.
struct Invocation {
  bool is_opt = false;
  std::string triple;
  std::string cpu;
  std::string features;
  std::string digits{'2', '0', protocol::kModelOfModule};  ///< As in protocol::kCodeGen.
  std::string passes;
  std::string emit = "assembly";
  bool is_silent = false;
  std::vector<const char*> for_floats;   ///< The C API cannot set these, and they change nothing without floats.
  std::vector<const char*> for_library;  ///< All the rest.

  void take(const char* word);
  bool take_for_llc(const std::string& flag);
  bool take_for_opt(const std::string& flag);
};

bool Invocation::take_for_llc(const std::string& flag) {
  static const std::map<std::string, std::pair<size_t, char>> numbered{{"-O0", {0, '0'}},
                                                                       {"-O1", {0, '1'}},
                                                                       {"-O2", {0, '2'}},
                                                                       {"-O3", {0, '3'}},
                                                                       {"-relocation-model=static", {1, '1'}},
                                                                       {"-relocation-model=pic", {1, '2'}},
                                                                       {"-code-model=tiny", {2, '2'}},
                                                                       {"-code-model=small", {2, '3'}},
                                                                       {"-code-model=kernel", {2, '4'}},
                                                                       {"-code-model=medium", {2, '5'}},
                                                                       {"-code-model=large", {2, '6'}}};
  if (const auto row = numbered.find(flag); row != numbered.end()) {
    digits[row->second.first] = row->second.second;
    return !flag.starts_with("-code-model") || numbers_code_models();
  }
  if (flag != "-filetype=obj" && flag != "-filetype=asm") return false;
  emit = flag.ends_with("obj") ? "object" : "assembly";
  return true;
}

bool Invocation::take_for_opt(const std::string& flag) {
  is_silent = is_silent || flag == "-disable-output";
  const bool is_level = flag.size() == 3 && flag.starts_with("-O");
  if (!is_level && !flag.starts_with("-passes=")) return flag == "-S" || flag == "-disable-output";
  if (!passes.empty() || !runs_pipelines()) return false;
  passes = is_level ? "default<" + flag.substr(1) + ">" : flag.substr(flag.find('=') + 1);
  return true;
}

void Invocation::take(const char* word) {
  const std::string flag = word + (std::string_view(word).starts_with("--") ? 1 : 0);
  const std::string value = flag.substr(flag.find('=') + 1);
  if (flag.starts_with("-mtriple=")) {
    triple = value;
  } else if (flag.starts_with("-mcpu=")) {
    cpu = value;
  } else if (flag.starts_with("-mattr=")) {
    features += (features.empty() ? "" : ",") + value;
  } else if (flag == "-fp-contract=fast" || flag == "-enable-no-nans-fp-math") {
    for_floats.push_back(word);
  } else if (flag != "-disable-symbolication" && !(is_opt ? take_for_opt(flag) : take_for_llc(flag))) {
    for_library.push_back(word);
  }
}

/// Of bitcode it cannot be seen.
bool may_have_floats(std::string_view ir) {
  return is_bitcode(ir) ||
         std::ranges::any_of(std::array{"half", "float", "double", "fp80", "fp128"},
                             [&](const char* type) { return ir.find(type) != std::string_view::npos; });
}

}  // namespace

int act_as_tool(std::span<char*> words) {
  Invocation call{.is_opt = std::string_view(words[0]) == "opt"};
  for (const char* word : words.subspan(1)) call.take(word);
  register_targets();
  if (words.size() == 2 && std::string_view(words[1]) == "--version") print_targets();
  if (!set_options_or_refuse(words[0], call.for_library)) return 1;
  if (call.cpu == "native") name_host(call.cpu, call.features);
  std::ostringstream input;
  if (call.cpu != "help") input << std::cin.rdbuf();
  const std::string ir = input.str();
  if (may_have_floats(ir) && !set_options_or_refuse(words[0], call.for_floats)) return 1;
  handle_crashes();
  const Request request{call.triple, call.cpu, call.features, call.digits, call.passes, call.emit, "", "", "", ir};
  std::string output;
  if (!(call.is_opt ? optimize_alone(request, output) : compile(request, output, nullptr))) return 1;
  if (call.is_silent) return 0;
  if (std::fwrite(output.data(), 1, output.size(), stdout) == output.size() && std::fflush(stdout) == 0) return 0;
  std::fputs("IO failure on output stream\n", stderr);
  return 1;
}

}  // namespace convfuzz::worker
