#pragma once
#include "generator/functions/kernel_writer.hpp"
#include "generator/source.hpp"

namespace convfuzz::functions {

struct Pipeline {
  int weight;
  std::string_view flag;  ///< Of `opt`. Empty for code that goes straight to `llc`.
};

/// What tells one source of whole functions from another.
struct Recipe {
  std::string_view name;  ///< Of its kernels, by which it knows them in a corpus.
  std::span<const Pipeline> pipelines;
  size_t in_batch;
  /// Writes the body, and gives what it returns.
  std::optional<Value> (*write)(KernelWriter&);
};

std::unique_ptr<Source> make_source(const SourceSetup& setup, const Recipe& recipe);

}  // namespace convfuzz::functions
