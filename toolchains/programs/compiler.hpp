#pragma once
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "toolchains/programs/protocol.hpp"

// What `opt` and `llc` do, through the C API of whichever libLLVM is loaded.
namespace convfuzz::worker {

/// Each field is followed by a NUL.
using Request = std::array<std::string_view, protocol::kFields>;

/// Gives its handle. Ends the process when the library cannot be used.
void* load_library(const char* path);
void register_targets();
/// As `llc --version` lists them.
void print_targets();
/// Gives a program's name and flags to LLVM's option parser, which passes over those that the library does not define.
/// They last as long as the process.
void set_options(const std::vector<const char*>& flags);
/// The same, but a flag that the library does not take gets LLVM's own message, and an exit or false.
bool set_options_or_refuse(const char* program, std::vector<const char*> flags);
/// What the C API of this library can do.
bool runs_pipelines();
bool numbers_code_models();
/// What `-mcpu=native` stands for. The host's features go before those that are there.
void name_host(std::string& cpu, std::string& features);
bool is_bitcode(std::string_view ir);
/// Makes LLVM name the running pass on a crash, and sends an `LLVM ERROR` to `on_fatal_error`.
void report_crashes(void (*on_fatal_error)(const char*));
/// False, with a message on standard error, where llc would exit with status 1. Calls `after_opt` between the stages.
bool compile(const Request& request, std::string& output, void (*after_opt)());
/// The same for `opt -S`. The triple and the passes may be empty.
bool optimize_alone(const Request& request, std::string& output);

}  // namespace convfuzz::worker
