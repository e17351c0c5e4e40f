#pragma once
#include "toolchains/compile/toolchain.hpp"

namespace convfuzz {

/// The functions of one LLVM that a campaign aims at. Blocks are ascending addresses in its images.
struct Focus {
  struct Function {
    std::string name;
    std::vector<uint32_t> blocks;
    std::vector<uint32_t> changed;  ///< Those that the old build lacks. None for a function that was named by hand.
  };

  Toolchain toolchain;
  /// By name, with its clones and lambdas. A static `llc` and `opt` may each have a copy, and those are two.
  std::vector<Function> functions;
  std::string places;  ///< With which a Job disables them all. Empty when they are many.

  std::vector<uint32_t> all(std::vector<uint32_t> Function::*blocks) const;
};

/// The functions whose names have a match of `pattern`, in the toolchain or else in its twin with symbols. There may be
/// none. Throws InputError for a bad pattern.
Focus focus_by_name(const Toolchain& toolchain, const std::string& pattern);

/// How two builds differ.
struct BuildDifference {
  Focus changed;  ///< Of the new one. It has no functions when too many differ.
  size_t functions = 0;
  size_t differing = 0;
  size_t renumbered = 0;  ///< Those of them that are left out, since only their offsets and constants differ.

  bool is_patch() const { return !changed.functions.empty(); }
};
/// Both must have symbols.
BuildDifference compare_builds(const Toolchain& from, const Toolchain& to);

}  // namespace convfuzz
