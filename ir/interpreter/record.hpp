#pragma once
#include <memory>

#include "ir/interpreter/interpreter.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::ir {

/// What a local name held at one moment of a run. Undefined bits read as 0.
struct Recorded {
  std::vector<Bits> lanes;
  /// For a pointer, the object that it points into: as the function was entered, and at that moment.
  std::shared_ptr<const std::string> on_entry;
  std::shared_ptr<const std::string> current;
  size_t offset = 0;
  size_t element_bytes = 1;  ///< Of the last access to that object.
};

using Sample = std::unordered_map<Name, Recorded>;

/// Runs `main`, and samples the locals of `function` at up to `most` of the times that one of its blocks ends.
std::vector<Sample> record(const Module& module, Name function, size_t block, const Environment& environment,
                           size_t most);

}  // namespace convfuzz::ir
