#pragma once
#include <set>
#include <span>

#include "ir/model/name.hpp"
#include "ir/model/type.hpp"
#include "targets/configuration.hpp"

// The targets' own intrinsics that convfuzz emits, each with its signature, its features and its first LLVM.
namespace convfuzz {

struct TargetIntrinsic {
  struct Operand {
    ir::Type type;
    std::optional<std::pair<int, int>> immediate;  ///< Its least and greatest value, if it must be a constant.
  };

  ir::Name callee;
  ir::Type result;
  std::vector<Operand> operands;
  std::vector<std::vector<std::string>> features;  ///< It needs all those of any one entry.
  int since = 0;                                   ///< It has had this name and these types from this LLVM on.
  bool rounds_its_own_way = false;                 ///< Its result can be predicted only where that is exact.
};

std::span<const TargetIntrinsic> target_intrinsics();
/// Null for one that the table lacks.
const TargetIntrinsic* find_intrinsic(ir::Name callee);

/// What a configuration is certain to have. An intrinsic fails to compile wherever its feature is missing, and that is
/// no bug.
class CertainFeatures {
 public:
  explicit CertainFeatures(const Configuration& configuration);
  bool allow(const TargetIntrinsic& intrinsic) const;

 private:
  std::set<std::string_view> features_;
};

}  // namespace convfuzz
