#pragma once
#include <optional>
#include <span>
#include <string_view>

namespace convfuzz {

enum class Arch { x86, aarch64 };

/// All that convfuzz knows of one architecture, but for its CPUs and features, and how its machine code is decoded.
struct Architecture {
  Arch id;
  const char* name;        ///< In findings and after `--target`. LLVM's intrinsics for it begin with this too.
  const char* gnu_name;    ///< As `uname`, qemu and cross compilers spell it.
  const char* other_name;  ///< Another spelling in a triple.
  const char* relatives;   ///< The further ones that its back end takes, with spaces.
  const char* triple;
  const char* backend;          ///< As `llc --version` and `-march` name it.
  const char* baseline;         ///< The vector feature that it has by default.
  const char* float_registers;  ///< The feature without which floats are passed as the C library does not expect.
  const char* scalable;         ///< The feature that scalable vectors need, or empty.
  const char* usual_cpu;        ///< What users mean when they name none.
  const char* modelled_cpu;     ///< An everyday one of which llvm-mca has a good model.
  /// A host with this CPU's features traps on every instruction that it lacks. Null when none is known to.
  const char* trapping_cpu;
  bool survives_unknown_cpu;  ///< `llc` warns, and goes on without any feature.
  bool global_isel_at_o0;
  const char* code_models;  ///< Those for user programs, other than the default.
  bool has_pic_in_every_model;
};

std::span<const Architecture> architectures();
const Architecture& architecture(Arch arch);
inline const char* name(Arch arch) { return architecture(arch).name; }
inline const char* default_triple(Arch arch) { return architecture(arch).triple; }
/// The back end that compiles for a triple. Nothing for any other than these two.
std::optional<Arch> arch_of(std::string_view triple);
bool has_32_bit_pointers(std::string_view triple);
/// Whether code for it can be linked with the C library of a 64-bit Linux. All other code is only compiled.
bool can_run_on_linux(std::string_view triple);
Arch host_arch();

}  // namespace convfuzz
