#include "ir/calls/harness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace convfuzz::ir {
namespace {

// %last is the size of an element less one. The %sign bit of its top byte is ignored when all its other bits are zero.
constexpr std::string_view kCompareFunction =
    R"(define internal i32 @harness.differs(i8* %got, i8* %want, i64 %bytes, i64 %last, i8 %sign) noinline optnone {
entry:
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %seen = phi i8 [ 0, %entry ], [ %carry, %same ]
  %got.at = getelementptr i8, i8* %got, i64 %i
  %want.at = getelementptr i8, i8* %want, i64 %i
  %g = load volatile i8, i8* %got.at
  %w = load volatile i8, i8* %want.at
  %place = and i64 %i, %last
  %top = icmp eq i64 %place, %last
  %sign.bit = select i1 %top, i8 %sign, i8 0
  %value.bits = xor i8 %sign.bit, -1
  %value = and i8 %w, %value.bits
  %any = or i8 %seen, %value
  %zero = icmp eq i8 %any, 0
  %checked = select i1 %zero, i8 %value.bits, i8 -1
  %change = xor i8 %g, %w
  %error = and i8 %change, %checked
  %right = icmp eq i8 %error, 0
  br i1 %right, label %same, label %wrong
same:
  %carry = select i1 %top, i8 0, i8 %any
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %good, label %byte
good:
  ret i32 0
wrong:
  ret i32 1
}
)";

// A byte that is not checked may be poison, so it is not even read.
constexpr std::string_view kMaskedCompareFunction =
    R"(define internal i32 @harness.differs.where(i8* %got, i8* %want, i8* %checked, i64 %bytes) noinline optnone {
entry:
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %mask.at = getelementptr i8, i8* %checked, i64 %i
  %mask = load volatile i8, i8* %mask.at
  %open = icmp eq i8 %mask, 0
  br i1 %open, label %same, label %compare
compare:
  %got.at = getelementptr i8, i8* %got, i64 %i
  %want.at = getelementptr i8, i8* %want, i64 %i
  %g = load volatile i8, i8* %got.at
  %w = load volatile i8, i8* %want.at
  %bits = and i8 %g, %mask
  %right = icmp eq i8 %bits, %w
  br i1 %right, label %same, label %wrong
same:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %good, label %byte
good:
  ret i32 0
wrong:
  ret i32 1
}
)";

// 64 KiB is a whole number of pages under every aarch64 and x86 kernel. The mapping is private and anonymous.
constexpr std::string_view kGuardFunction = R"(declare i8* @mmap(i8*, i64, i32, i32, i32, i64)
declare i32 @mprotect(i8*, i64, i32)
define internal i8* @harness.guard(i8* %from, i64 %bytes) noinline optnone {
entry:
  %padded = add i64 %bytes, 65535
  %usable = and i64 %padded, -65536
  %length = add i64 %usable, 65536
  %map = call i8* @mmap(i8* null, i64 %length, i32 3, i32 34, i32 -1, i64 0)
  %guard = getelementptr i8, i8* %map, i64 %usable
  %status = call i32 @mprotect(i8* %guard, i64 65536, i32 0)
  %skip = sub i64 %usable, %bytes
  %to = getelementptr i8, i8* %map, i64 %skip
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  %done = icmp eq i64 %i, %bytes
  br i1 %done, label %exit, label %copy
copy:
  %from.at = getelementptr i8, i8* %from, i64 %i
  %to.at = getelementptr i8, i8* %to, i64 %i
  %byte = load volatile i8, i8* %from.at
  store volatile i8 %byte, i8* %to.at
  %next = add i64 %i, 1
  br label %test
exit:
  ret i8* %to
}
)";

bool is_float_zero(std::string_view element) {
  return (element.back() & 0x7f) == 0 && element.find_first_not_of('\0') >= element.size() - 1;
}

}  // namespace

std::string_view compare_function() { return kCompareFunction; }
std::string_view masked_compare_function() { return kMaskedCompareFunction; }
std::string_view guard_function() { return kGuardFunction; }

bool as_expected(const Buffer& buffer, std::string_view actual) {
  const std::string_view expected = buffer.expected;
  if (expected.empty() || expected == actual) return true;
  if (expected.size() != actual.size() || buffer.float_bytes <= 0) return false;
  const auto size = static_cast<size_t>(buffer.float_bytes);
  for (size_t at = 0; at < expected.size(); at += size) {
    const std::string_view want = expected.substr(at, size), got = actual.substr(at, size);
    if (want != got && !(want.size() == size && is_float_zero(want) && is_float_zero(got))) return false;
  }
  return true;
}

std::string emit_main(const Harness& harness, bool guarded) {
  std::string globals, before, arguments, after, status = "0";
  for (size_t index = 0; index < harness.buffers.size(); ++index) {
    const Buffer& buffer = harness.buffers[index];
    const size_t size = buffer.bytes.size();
    globals += fmt::format("@harness.buffer{} = internal global [{} x i8] {}, align {}\n", index, size,
                           byte_array(buffer.bytes), buffer.alignment);
    before += fmt::format("  %{}{} = bitcast [{} x i8]* @harness.buffer{} to i8*\n", guarded ? "data" : "buffer", index,
                          size, index);
    if (guarded) before += fmt::format("  %buffer{0} = call i8* @harness.guard(i8* %data{0}, i64 {1})\n", index, size);
    if (buffer.offset > 0) {
      before += fmt::format("  %start{0} = getelementptr i8, i8* %buffer{0}, i64 {1}\n", index, buffer.offset);
    }
    arguments += fmt::format("{}i8* %{}{}", index > 0 ? ", " : "", buffer.offset > 0 ? "start" : "buffer", index);
    if (buffer.expected.empty()) continue;
    globals += fmt::format("@harness.expected{} = internal constant [{} x i8] {}\n", index, buffer.expected.size(),
                           byte_array(buffer.expected));
    after += fmt::format(
        "  %want{0} = bitcast [{1} x i8]* @harness.expected{0} to i8*\n"
        "  %differs{0} = call i32 @harness.differs(i8* %buffer{0}, i8* %want{0}, i64 {1}, i64 {2}, i8 {3})\n"
        "  %status{0} = or i32 {4}, %differs{0}\n",
        index, buffer.expected.size(), std::max(buffer.float_bytes - 1, 0), buffer.float_bytes > 0 ? -128 : 0, status);
    status = fmt::format("%status{}", index);
  }
  return fmt::format(
      "{}{}{}define i32 @main() noinline optnone {{\n{}  call void @{}({}) noinline\n{}  ret i32 {}\n}}\n", globals,
      guarded ? kGuardFunction : "", after.empty() ? "" : kCompareFunction, before, harness.function, arguments, after,
      status);
}

}  // namespace convfuzz::ir
