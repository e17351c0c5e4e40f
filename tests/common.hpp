#pragma once
#include <gmock/gmock.h>

#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "toolchains/find/discover.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz::test {

inline fs::path data(const std::string& name) { return fs::path(CONVFUZZ_SOURCE) / "tests/data" / name; }

/// An IR file under its first RUN line.
inline Kernel kernel_in(const fs::path& file) {
  const ir::Code code(read_file(file));
  return {code, read_run_lines(code, file).runs.front().configuration};
}

/// The names of the operations outside the harness, sorted.
inline std::set<std::string_view> operations(std::string_view module) {
  std::set<std::string_view> names;
  for (const auto& [op, name] : ir::facts_of(module).operations) names.insert(name);
  return names;
}

inline std::optional<Toolchain> find_llvm(int major) try {
  return choose_toolchains(std::to_string(major)).front();
} catch (const MachineError&) {
  return std::nullopt;
}

inline Toolchain llvm(int major) { return choose_toolchains(std::to_string(major)).front(); }

/// Skips the test where that LLVM is missing, or fails it where CI requires them all.
#define CONVFUZZ_NEEDS_LLVM(major)                                                                  \
  if (!convfuzz::test::find_llvm(major)) {                                                          \
    ASSERT_EQ(std::getenv("CONVFUZZ_REQUIRE_ALL"), nullptr) << "LLVM " << (major) << " is missing"; \
    GTEST_SKIP() << "LLVM " << (major) << " is not installed";                                      \
  }

/// What that version's `llc` says against an x86 module, or nothing when it compiles.
inline std::string complaint(int major, std::string_view module) {
  const Exit exit = run({{llvm(major).llc, "-mtriple=x86_64-linux-gnu"}}, module);
  return exit.succeeded() ? "" : "failed: " + exit.log + std::string(module);
}

/// A toolchain that is LLVM 22, but runs `fault` on any module that has a function named `marked`.
/// For faults that no real one gives on demand.
inline fs::path faulty_toolchain(const Scratch& scratch, const std::string& fault) {
  write_file(scratch / "faulty/bin/llc",
             fmt::format(R"(#!/bin/bash
ir=$(cat)
if [[ $ir == *@marked* ]]; then {}; fi
exec '{}' "$@" <<<"$ir"
)",
                         fault, llvm(22).llc.string()),
             true);
  write_file(scratch / "marked.ll",
             "; RUN: llc -mtriple=x86_64-linux-gnu < %s\ndefine void @marked() {\n  ret void\n}\n");
  return scratch / "faulty";
}

struct Invocation {
  int code;
  std::string output;
  std::string log;
  Json json() const { return Json::parse(output); }
};

/// Whether a result of `check` needed more than this CPU and qemu have, such as AVX-512.
inline bool is_beyond_this_host(const Json& result) { return result.value("not_run_kind", "") == "lacks_instruction"; }

inline Invocation invoke(std::vector<std::string> words) {
  if (const auto program = find_program(words.at(0)); program && !fs::path(words[0]).has_parent_path())
    words[0] = *program;
  const Exit exit = run({std::move(words)}, {}, {.seconds = 300});
  return {WIFEXITED(exit.status) ? WEXITSTATUS(exit.status) : -1, exit.output, exit.log};
}

inline Invocation convfuzz(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), CONVFUZZ_BINARY);
  return invoke(std::move(arguments));
}

}  // namespace convfuzz::test
