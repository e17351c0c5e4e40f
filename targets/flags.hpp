#pragma once
#include "ir/interpreter/interpreter.hpp"
#include "targets/configuration.hpp"

// What the flags of `llc` and `opt` mean. Any flag may be given; one that is not known here goes to the stock tools,
// and keeps the interpreter from vouching for the program.
namespace convfuzz {

/// All but `vscale`, which depends on where the code runs.
ir::Environment environment_of(const Configuration& configuration);

/// The SVE widths, in units of 128 bits, that the flags let the code assume. `high` is 0 when there is no limit.
struct VscaleRange {
  int low = 1;
  int high = 0;

  bool contains(int vscale) const { return vscale >= low && (high == 0 || vscale <= high); }
};
VscaleRange vscale_range_of(const Configuration& configuration);

/// What TVM sets for every target machine, as `llc` flags.
const std::vector<std::string>& tvm_flags();
/// Whether it is one of TVM's liberties that this LLVM has dropped the flag for, and does not take.
bool is_retired(std::string_view flag, int version);
bool asks_for_object(const Configuration& configuration);
bool uses_global_isel(const Configuration& configuration);
/// Throws InputError for a flag that makes a tool do something else than compile, or that loads code into it.
void refuse_unless_compiling(std::string_view flag);

}  // namespace convfuzz
