#pragma once
#include "kernel/kernel.hpp"

namespace convfuzz {

/// What a kernel has in it, as sorted numbers. One that has all the exact traits of a shrunk failure, and fails in the
/// same way, has probably met the same bug.
struct Traits {
  std::vector<uint32_t> exact;       ///< Each operation with its types, and each calling convention.
  std::vector<uint32_t> operations;  ///< Each operation, and whether its lanes are odd.

  auto operator<=>(const Traits&) const = default;
  bool includes(const Traits& other) const;
};

/// Loads, stores, addresses, branches and the harness are left out, since every kernel has them.
Traits traits_of(const ir::Module& module);
/// Of a case, by the words that `traits` gives for it. Its configuration counts too.
Traits traits_of(const std::vector<std::string>& words, const Configuration& configuration);
Traits traits_of(const Kernel& kernel);

}  // namespace convfuzz
