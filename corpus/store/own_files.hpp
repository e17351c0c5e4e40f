#pragma once
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace convfuzz {

/// Removes a kernel from a store, if it is one that `Store::put` wrote: those are named after their content. A file
/// that somebody has put there or edited stays.
inline void remove_own_file(const fs::path& file) try {
  std::error_code gone;
  if (fs::is_regular_file(fs::symlink_status(file, gone)) && file.stem() == digest(read_file(file)))
    fs::remove(file, gone);
} catch (const InputError&) {
  return;  // Another job has removed it, or it is too large to be a kernel.
}

}  // namespace convfuzz
