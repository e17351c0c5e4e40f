#pragma once
#include "ir/calls/places.hpp"
#include "ir/whole/call.hpp"

// What ML compilers pass in place of a bare pointer, and the run-time functions that their kernels call.
namespace convfuzz::ir {

/// A function's arguments, as a call is being made up.
struct Arguments {
  const Function& function;
  std::vector<Place> places;  ///< Of each one.
  const Pins& given;
  std::function<uint64_t(Place)> size_at;
  /// Makes a call with these pins. It has no objects unless it returned.
  std::function<CallMemory(const Pins&)> call_with;
};

/// Pins for the descriptors that a function takes: the offsets and strides of MLIR's memrefs, and each
/// `halide_buffer_t` as the function's own bounds query fills it in. TVM's `DLTensor` needs none: a packed function
/// compares each field with the value that it wants, which the search then supplies.
Pins descriptor_pins(const Arguments& arguments);

/// Defines the allocators and parallel loops of Halide and TVM that the module only declares. The loops run in order.
void add_runtime(Module& module);

}  // namespace convfuzz::ir
