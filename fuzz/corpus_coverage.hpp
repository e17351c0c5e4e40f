#pragma once
#include <functional>

#include "toolchains/compile/toolchain.hpp"
#include "toolchains/process/watchdog.hpp"

namespace convfuzz {

/// What a corpus runs of one libLLVM.
struct CorpusCoverage {
  struct Function {
    std::string name;
    int blocks = 0;
    int reached = 0;
  };
  /// Those that are entered, or that an entered one calls, with the most unreached blocks first. That leaves out the
  /// other back ends and the other tools.
  std::vector<Function> functions;
  size_t compiled = 0;
  size_t reached = 0;
};

/// Compiles the entries of a corpus with a toolchain that has symbols.
CorpusCoverage measure_corpus(const std::vector<fs::path>& files, const Toolchain& toolchain, Limits limits,
                              const std::function<void(size_t done)>& on_progress);

}  // namespace convfuzz
