#pragma once
#include <string>
#include <string_view>

namespace convfuzz::ir {

struct Interpretation {
  enum class Status {
    returned,
    undefined,    ///< Undefined behaviour, or a result that LLVM may legally compute in another way.
    unsupported,  ///< Something that the interpreter does not know, or more work than its budget.
  };

  Status status = Status::unsupported;
  int exit_code = 0;
  std::string reason;  ///< Why it did not return.
  size_t work = 0;     ///< In the units of its budget.
};

/// Runs `main` without LLVM, as a witness that the module is right and its compiled code is at fault.
Interpretation interpret_main(std::string_view module, int vscale);

}  // namespace convfuzz::ir
