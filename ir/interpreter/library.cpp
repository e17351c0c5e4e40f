// The functions of the C library that a `main` needs: printing, allocation, and bytes.
#include <bit>

#include "ir/interpreter/bytes.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kPageSize = 4096;
constexpr size_t kHeapAlignment = 16;

/// What printing returns depends on where the output goes.
Lanes printed(const Inputs& in) {
  in.machine.use_hidden_state();
  return Lanes(in.result().cells, Cell::undef(in.result().lane.bits));
}

std::string read_string(const Inputs& in, size_t index, size_t longest = SIZE_MAX) {
  if (!in.shape(index).pointer) undefined(in.step.name() + " of a string that is no pointer");
  std::string text;
  for (Cell at = in[index].at(0); text.size() < longest; ++at.bits) {
    in.machine.spend(1);
    const Byte byte = in.machine.memory.access(at, 1, 1, false)[0];
    if (!byte.known()) undefined(in.step.name() + " of an undefined string");
    if (byte.bits == 0) break;
    text += static_cast<char>(byte.bits);
  }
  return text;
}

void check_stream(const Inputs& in, size_t index) {
  const Object* object = in.machine.memory.find(in.number(index));
  if (object == nullptr || object->size != 0) undefined(in.step.name() + " to what is no stream");
}

/// Reads what the format makes it read. The text itself has no part in the result.
template <size_t Format>
Lanes run_printf(const Inputs& in) {
  if (Format > 0) check_stream(in, 0);
  const std::string format = read_string(in, Format);
  size_t next = Format + 1;
  const auto take = [&](bool is_float) {
    if (next >= in.size() || in.shape(next).lane.is_float() != is_float || in[next].size() != 1)
      undefined("a format that its arguments do not fit");
    return next++;
  };
  for (size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    const size_t end = format.find_first_not_of("0123456789+- #'.*hljzt", at + 1);
    const char conversion = end == std::string::npos ? '?' : format[end];
    const std::string_view options = std::string_view(format).substr(at, end - at);
    const size_t dot = options.find('.');
    size_t longest = dot == std::string_view::npos ? SIZE_MAX : parse_integer(options.substr(dot + 1)).value_or(0);
    for (size_t star = options.find('*'); star != std::string_view::npos; star = options.find('*', star + 1)) {
      const Bits given = in.number(take(false));
      if (star > dot) longest = given;
    }
    if (conversion == 's' && !contains(options, "l")) {
      read_string(in, take(false), longest);
    } else if (contains("diuxXocpfFeEgGaA", {&conversion, 1})) {
      take(contains("fFeEgGaA", {&conversion, 1}));
    } else if (conversion != '%') {
      unsupported("the format %" + std::string(1, conversion));
    }
    at = end;
  }
  return printed(in);
}

template <bool ToStream>
Lanes run_puts(const Inputs& in) {
  read_string(in, 0);
  if (ToStream) check_stream(in, 1);
  return printed(in);
}

template <size_t Stream>
Lanes run_on_stream(const Inputs& in) {
  if (Stream > 0 || in.number(0) != 0) check_stream(in, Stream);
  return printed(in);
}

Lanes run_fwrite(const Inputs& in) {
  byte_range(in, 0, in.number(1) * in.number(2), false);
  return run_on_stream<3>(in);
}

/// Only the sign of a difference is specified.
Lanes difference(const Inputs& in, int64_t of_bytes) {
  if (of_bytes == 0) return {Cell{}};
  const size_t way = in.machine.choices.choose(Choices::Subject::comparison, 3);
  const int64_t size = way == 0 ? std::abs(of_bytes) : way == 1 ? 1 : 1 << 20;
  return {{truncate(of_bytes < 0 ? -size : size, 32)}};
}

template <bool Ordered>
Lanes run_memcmp(const Inputs& in) {
  byte_range(in, 1, in.number(2), false);  // An open object moves as it grows.
  const std::span<Byte> a = byte_range(in, 0, in.number(2), false), b = byte_range(in, 1, in.number(2), false);
  for (size_t at = 0; at < a.size(); ++at) {
    if (!a[at].known() || !b[at].known()) return {Cell::undef(32)};
    if (a[at].bits == b[at].bits) continue;
    const bool flips = !Ordered && in.machine.choices.choose(Choices::Subject::comparison, 2, 1) == 1;
    return difference(in, flips ? b[at].bits - a[at].bits : a[at].bits - b[at].bits);
  }
  return {Cell{}};
}

Object& allocate(const Inputs& in, size_t size, size_t alignment = kHeapAlignment) {
  in.machine.use_hidden_state();
  if (!std::has_single_bit(alignment)) undefined("an alignment that is no power of two");
  in.machine.spend(std::min<size_t>(size / 64, 1 << 20));
  return in.machine.memory.allocate(Object::Home::heap, size, std::max(alignment, kHeapAlignment));
}

Lanes run_calloc(const Inputs& in) {
  Object& object = allocate(in, std::min<Bits>(in.number(0), UINT32_MAX) * std::min<Bits>(in.number(1), UINT32_MAX));
  std::ranges::fill(object.bytes, Byte{0, 0});
  return {{object.address}};
}

Lanes run_posix_memalign(const Inputs& in) {
  if (in.number(1) < 8) unsupported("posix_memalign with so small an alignment");
  in.machine.memory.store(in[0].at(0), in.shape(0), Lanes{{allocate(in, in.number(2), in.number(1)).address}}, 8);
  return {Cell{}};
}

Lanes run_free(const Inputs& in) {
  if (in.number(0) == 0) return {};
  Object& object = object_at(in, 0);
  if (!object.live || object.home != Object::Home::heap || in.machine.memory.offset_of(in.number(0)) != 0)
    undefined("a free of something that is not allocated");
  in.machine.use_hidden_state();
  in.machine.check_free();
  in.machine.memory.access(in[0][0], object.size, 1, true);
  in.machine.memory.release(object);
  return {};
}

Lanes run_realloc(const Inputs& in) {
  if (in.number(1) == 0) unsupported("realloc to no size");
  Object& moved = allocate(in, in.number(1));
  if (in.number(0) != 0)
    std::ranges::copy(byte_range(in, 0, std::min(moved.size, object_at(in, 0).size), false), moved.bytes.begin());
  run_free(in);
  return {{moved.address}};
}

Lanes run_mmap(const Inputs& in) {
  constexpr Bits read_write = 3, private_anonymous = 0x22;
  if (in.number(0) != 0 || in.number(1) == 0 || in.number(2) != read_write || in.number(3) != private_anonymous)
    unsupported("this kind of mmap");
  in.machine.use_hidden_state();
  Object& object = in.machine.memory.allocate(Object::Home::mapping, in.number(1), kPageSize);
  std::ranges::fill(object.bytes, Byte{0, 0});
  return {{object.address}};
}

Lanes run_mprotect(const Inputs& in) {
  Object& object = object_at(in, 0);
  if (object.home != Object::Home::mapping || in.number(0) % kPageSize != 0 || in.number(2) != 0)
    unsupported("this kind of mprotect");
  const auto offset = static_cast<size_t>(in.machine.memory.offset_of(in.number(0)));
  in.machine.memory.reach(in[0][0], in.number(1));
  object.protected_ranges.emplace_back(offset, offset + (in.number(1) + kPageSize - 1) / kPageSize * kPageSize);
  return {Cell{}};
}

Lanes run_exit(const Inputs& in) {
  in.machine.check_exit();
  throw Stop{{Interpretation::Status::returned, static_cast<int>(in.number(0))}};
}

constexpr NamedHandler kLibrary[] = {
    {"@printf", run_printf<0>},
    {"@fprintf", run_printf<1>},
    {"@puts", run_puts<false>},
    {"@fputs", run_puts<true>},
    {"@putchar", printed},
    {"@putc", run_on_stream<1>},
    {"@fputc", run_on_stream<1>},
    {"@fflush", run_on_stream<0>},
    {"@fwrite", run_fwrite},
    {"@malloc", [](const Inputs& in) { return Lanes{{allocate(in, in.number(0)).address}}; }},
    {"@aligned_alloc", [](const Inputs& in) { return Lanes{{allocate(in, in.number(1), in.number(0)).address}}; }},
    {"@calloc", run_calloc},
    {"@realloc", run_realloc},
    {"@posix_memalign", run_posix_memalign},
    {"@free", run_free},
    {"@mmap", run_mmap},
    {"@mprotect", run_mprotect},
    {"@memcpy", run_copy},
    {"@memmove", run_move},
    {"@memset", run_memset},
    {"@memcmp", run_memcmp<true>},
    {"@bcmp", run_memcmp<false>},
    {"@strlen", [](const Inputs& in) { return Lanes{{read_string(in, 0).size()}}; }},
    {"@strcmp",
     [](const Inputs& in) {
       return difference(in, std::clamp(read_string(in, 0).compare(read_string(in, 1)), -2, 2));
     }},
    {"@exit", run_exit},
    {"@_exit", run_exit},
    {"@abort", run_trap},
    {"@__assert_fail", run_trap},
};

}  // namespace

Handler find_library_function(Name name) {
  const Handler handler = find_handler(kLibrary, name.text());
  return handler != nullptr ? handler : find_math_function(name);
}

bool is_stream(Name name) { return has(std::array{"@stdout", "@stderr"}, name.text()); }

}  // namespace convfuzz::ir::machine
