#pragma once
#include "support/random.hpp"
#include "targets/configuration.hpp"

namespace convfuzz {

/// A family of configurations to draw from, as `--target` names it.
struct Target {
  Arch arch = Arch::x86;
  std::string feature;                 ///< When set, only CPUs whose best vector feature this is, and no odd ones.
  std::optional<Configuration> fixed;  ///< From a TVM target string: only the levels and the `opt` stage vary.
  bool global_isel = false;
  bool verify_machine_code = false;
  bool is_exact = false;  ///< `fixed` is a user's own configuration, of which nothing varies.
};

/// Reads a comma-separated list of names or TVM target strings. An empty list gives both architectures.
/// Throws InputError.
std::vector<Target> parse_targets(const std::string& list);
/// The narrow targets, such as `x86-avx2`, with their names.
std::vector<std::pair<std::string, Target>> cpu_families();
/// Reads "llvm -mtriple=... -mcpu=... -mattr=...". Throws InputError for another back end or architecture.
Configuration parse_tvm_target(std::string_view text);
/// Whether the configuration is one of the target's.
bool covers(const Target& target, const Configuration& configuration);
/// A CPU of a narrow target, for a file that names none. Empty for a whole architecture.
std::string typical_cpu(const Target& target);
/// A configuration that LLVM `version` knows.
Configuration draw_configuration(const Target& target, int version, Random& random);

}  // namespace convfuzz
