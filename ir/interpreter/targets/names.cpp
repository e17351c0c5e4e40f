// find_target_intrinsic, of ir/interpreter/machine.hpp.
#include "ir/interpreter/targets/lane_reader.hpp"

namespace convfuzz::ir::machine {

Handler find_target_intrinsic(std::string_view name) {
  name.remove_prefix(name.find('.') + 1);
  const size_t family_end = name.find('.', name.find('.') + 1);
  if (family_end == std::string_view::npos) return nullptr;
  const std::string_view family = name.substr(0, family_end);
  name.remove_prefix(family_end + 1);
  const bool has_width = name.ends_with(".128") || name.ends_with(".256") || name.ends_with(".512");
  if (has_width) name.remove_suffix(4);
  const bool is_mmx = family == "x86.mmx" || (family == "x86.ssse3" && !has_width);
  if (family.starts_with("x86.")) return is_mmx ? nullptr : find_x86_intrinsic(name);
  if (family != "aarch64.neon" && family != "aarch64.sve") return nullptr;
  if (const Handler product = find_arm_product(name)) return product;
  return family == "aarch64.sve" ? find_sve_intrinsic(name) : find_neon_intrinsic(name);
}

}  // namespace convfuzz::ir::machine
