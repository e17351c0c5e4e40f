#pragma once
#include "ir/interpreter/interpreter.hpp"

// Writes a fresh `main` for any kernel, with the results that the interpreter computes for it.
namespace convfuzz::ir {

/// A pointer in the bytes of one slot, to a byte of another.
struct Link {
  size_t at = 0;
  size_t slot = 0;
  size_t offset = 0;
  bool operator==(const Link&) const = default;
};

/// The memory behind one parameter, or behind the result. A parameter that is no pointer is loaded from it.
struct Slot {
  std::string bytes;
  size_t offset = 0;  ///< Where the parameter points.
  size_t alignment = 1;
  Type lane = Type::integer(8);  ///< How to print it.
  std::string expected;          ///< Empty when the kernel does not write it.
  std::string checked;           ///< The bits of `expected` that every right compiler gives. Empty for all.
  std::vector<Link> links;
  bool holds_pointer = false;  ///< Its parameter is a pointer, and is loaded from it all the same.

  bool operator==(const Slot&) const = default;
};

enum class Layout {
  roomy,    ///< Keeps addresses as they were within 64 bytes, and checks a margin around outputs for stray writes.
  tight,    ///< Only what is touched.
  guarded,  ///< Only what is touched, ending at an unmapped page.
};

/// A slot for each parameter, then those that only links lead to, and last one for the result if there is one.
using Call = std::vector<Slot>;

/// Interprets `kernel` on the bytes, offsets and links of `inputs`. Gives them cropped, with what is expected after the
/// call. Nothing when the call is undefined, has no defined output, changes a variable or takes more than `work`.
std::optional<Call> replay(const Module& module, const Function& kernel, Call inputs, Layout layout,
                           const Environment& environment, size_t work);

/// Whether more of its output is left open than the signs of floats.
bool is_partly_open(const Call& call);

/// Text to append to the module of `kernel`: a `main` that returns 0 when every call gives what is expected.
std::string emit_calls(const Function& kernel, std::span<const Call> calls, Layout layout);

struct Invocation {
  const Function* kernel;
  Call call;
  Layout layout;
};

/// The same for many kernels. Each call is a function of its own, which `main` calls with no arguments.
std::string emit_invocations(std::span<const Invocation> all);

}  // namespace convfuzz::ir
