#pragma once
#include "kernel/part.hpp"

namespace convfuzz {

/// The target intrinsics that one build of LLVM declares.
class DeclaredIntrinsics {
 public:
  virtual ~DeclaredIntrinsics() = default;
  /// Those that only compute, without the types in their names.
  virtual std::vector<std::string> pure_names(Arch arch) = 0;
  /// One of those, with each choice of types for whole registers that the verifier takes. Not all can be compiled.
  virtual std::vector<ir::Function> declarations(const std::string& name) = 0;
  /// What runs them on that CPU. Null when this machine cannot.
  virtual std::shared_ptr<ir::Processor> processor(const Configuration& configuration) = 0;
  /// Whether a part compiles, runs and gives what the interpreter says.
  virtual bool is_right(const Part& part, const Configuration& configuration) = 0;
};

}  // namespace convfuzz
