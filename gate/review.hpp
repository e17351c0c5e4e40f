#pragma once
#include "fuzz/focus_reach.hpp"
#include "toolchains/process/watchdog.hpp"

// What a gate that is aimed has to say besides its comparisons.
namespace convfuzz {

/// A kernel whose code a patch has made longer.
struct Growth {
  std::string test;  ///< Its IR, under its RUN line.
  int before = 0;    ///< In machine instructions.
  int after = 0;
};

struct Review {
  bool is_patch = false;  ///< The two builds differ in few functions, and were given the same kernels.
  std::vector<FunctionReach> functions;
  std::vector<Growth> grown;  ///< The smallest first.
};

/// The smallest few of the kernels in a folder for which stock tools show that.
std::vector<Growth> find_growth(const fs::path& folder, const Toolchain& from, const Toolchain& to, Limits limits);

}  // namespace convfuzz
