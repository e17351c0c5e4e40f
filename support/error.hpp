#pragma once
#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace convfuzz {

/// Wrong usage or unreadable input: exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const std::string& file, size_t line, const std::string& cause)
      : std::runtime_error(fmt::format("{}:{}: {}", file, line, cause)) {}
};

/// The machine or a toolchain failed: exit code 3, and never a finding.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file that a later convfuzz wrote. Unlike a damaged one, it must not be passed over.
class LaterFormat : public InputError {
 public:
  using InputError::InputError;
};

/// Nothing that is found from now on could be kept.
class WriteError : public MachineError {
 public:
  WriteError(const std::string& file, const std::string& cause)
      : MachineError(fmt::format("cannot write {}: {}", file, cause)) {}
};

/// A compiler was refused memory.
struct AllocationFailed : MachineError {
  using MachineError::MachineError;
};

}  // namespace convfuzz
