#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

// libFuzzer holds the kernels that have shown something new, and chooses which of them to mutate next.
namespace convfuzz::guide {

/// A kernel as libFuzzer holds it.
struct Input {
  size_t source = 0;  ///< The index of the source that mutates it.
  std::string text;
  std::vector<uint32_t> features;
};

/// A new block fires once, and makes a kernel join libFuzzer's corpus.
void add_block_features(std::span<const uint32_t> new_blocks, std::vector<uint32_t>& features);
/// Opcodes and their pairs repeat, which is what libFuzzer weighs a parent by: it prefers those whose mutants show the
/// rare ones.
void add_opcode_features(std::span<const uint32_t> opcodes, std::vector<uint32_t>& features);

/// Is given libFuzzer's choice and a partner for it, either of which may have no text. Gives a kernel that it has
/// tested, with its features.
using Step = std::function<Input(const Input& parent, const Input& partner)>;
/// Takes steps until one ends the process.
void run(uint64_t seed, Step step);

}  // namespace convfuzz::guide
