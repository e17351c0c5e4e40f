#pragma once
#include "generator/source.hpp"

// The source `sweep`: every single operation on every ordinary type and CPU family, and then every pair. They come in
// numbered chunks, and a store notes which chunks each build of LLVM has had.
namespace convfuzz::sweep {

/// How far one CPU family has been swept. Each is a number of kernels.
struct Progress {
  std::string family;  ///< As `--target` names it.
  std::string cpu;
  int64_t singles_done = 0;
  int64_t singles = 0;
  int64_t pairs_done = 0;
  int64_t pairs = 0;
};

std::vector<Progress> progress_of(const Chunks& done);
/// Changes whenever the chunks get other contents.
std::string edition();

}  // namespace convfuzz::sweep
