#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "ir/text/code.hpp"

namespace convfuzz::ir {

/// Memory that a kernel receives as one pointer argument.
struct Buffer {
  std::string bytes;     ///< Its content before the call.
  size_t offset = 0;     ///< Where in `bytes` the argument points; what is before it may be read.
  size_t alignment = 1;  ///< Of `bytes`' first byte. A power of two that divides `offset` and the size.
  std::string expected;  ///< Its content after the call, or empty when it must not be looked at.
  int float_bytes = 0;   ///< The element size when `expected` holds floats, in which +0 equals -0.
};

/// One call of a kernel that takes only `i8*` arguments and returns nothing, with the result expected of it.
struct Harness {
  std::string function = "conv2d";
  std::vector<Buffer> buffers;
};

/// Defines `i32 @harness.differs(i8* got, i8* want, i64 bytes, i64 element_size_less_one, i8 ignored_sign_of_zero)`.
std::string_view compare_function();
/// Defines `i32 @harness.differs.where(i8* got, i8* want, i8* checked_bits, i64 bytes)`.
std::string_view masked_compare_function();
/// Defines `i8* @harness.guard(i8* from, i64 bytes)`, which makes a copy that ends at an unmapped page.
std::string_view guard_function();

/// Whether `actual` is what `buffer` should hold after the call.
bool as_expected(const Buffer& buffer, std::string_view actual);

/// Typed-pointer IR to append to the kernel's module: an `i32 @main()` that makes the call and returns 0 when every
/// buffer is as expected. It is scalar, and is not optimized, so that it meets no bug itself. When `guarded`, each
/// buffer ends at an unmapped page (through mmap and mprotect).
std::string emit_main(const Harness& harness, bool guarded);

}  // namespace convfuzz::ir
