#pragma once
#include <span>

#include "support/random.hpp"
#include "toolchains/examine/warm_tools.hpp"

// Bugs with a known place, made by dropping guards from a copy of an x86-64 libLLVM that has symbols. A guard is a
// conditional jump that shares its target with two or more others.
namespace convfuzz::bench {

struct Plant {
  size_t offset = 0;  ///< In the file.
  size_t length = 0;
  std::string part;  ///< Of LLVM.
  std::string function;

  /// Its fields, with spaces.
  std::string line() const { return fmt::format("{} {} {} {}", offset, length, part, function); }
};

/// A third from each of instruction selection, the machine passes and the vectorizers, in no order.
std::vector<Plant> draw_plants(const Toolchain& toolchain, size_t count, Random& random);
/// From lines that begin as `Plant::line` does.
std::vector<Plant> read_plants(const fs::path& file);

/// A copy of a toolchain's prefix, in whose library plants come and go.
class Garden {
 public:
  Garden(Toolchain original, const fs::path& copy);

  /// From now on it has these plants and no others.
  void plant(std::span<const Plant> plants);
  const Toolchain& toolchain() const { return planted_; }
  WarmTools& tools() { return *tools_; }

  bool fails_without_plants(const Kernel& kernel);
  bool fails_with(std::span<const Plant> plants, const Kernel& kernel);
  /// The last of the shortest run from the start of `plants` with which the kernel fails. It must fail with all.
  size_t last_needed(std::span<const Plant> plants, const Kernel& kernel);

 private:
  Toolchain original_;
  Toolchain planted_;
  std::string bytes_;  ///< Of the original library.
  std::vector<Plant> present_;
  WarmTools original_tools_;
  std::optional<WarmTools> tools_;
};

}  // namespace convfuzz::bench
