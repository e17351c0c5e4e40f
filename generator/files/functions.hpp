#pragma once
#include "generator/source.hpp"
#include "ir/calls/replay.hpp"

namespace convfuzz {

/// One function of a user's file, mutated whole: with its loops, its scalar code and its attributes.
class UserFunction {
 public:
  /// Those of a module that are small enough to be compiled many times a second.
  static std::vector<UserFunction> all_in(const ir::Module& module);

  /// A mutant with a `main` that calls it, if any of the original's calls is defined for it.
  Kernel mutant(const Configuration& configuration, int version, std::shared_ptr<ir::Processor> processor, Dice random);

 private:
  std::shared_ptr<const ir::Module> file_;
  ir::Name name_;
  ir::Module alone_;  ///< With only what it calls. It is made for the first mutant, as the calls are.
  std::vector<ir::Call> calls_;
};

}  // namespace convfuzz
