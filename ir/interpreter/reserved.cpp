#include "ir/interpreter/reserved.hpp"

#include <fmt/format.h>

#include "ir/interpreter/machine.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

// Each list is besides the functions that the interpreter has. Those of libm also end in "f" and "l".
constexpr std::string_view kUnaskedMath =
    "sincos exp10 ldexp cbrt llrint llround fminimum fmaximum fminimum_num fmaximum_num";
constexpr std::string_view kUnasked =
    "stpcpy strcpy strncpy strchr memchr strncmp wcslen bzero mempcpy sigaction sigaltstack on_exit";
// The helpers of the compiler's run-time library.
constexpr std::string_view kUnaskedStarts =
    "__mul __div __udiv __mod __umod __ashl __ashr __lshr __add __sub __neg __trunc __extend __float __fix __powi "
    "__popcount __gnu_ __aarch64_ __arm_ __atomic_ __sync_ __stack_chk_ __tls_ __libc_";
constexpr std::string_view kKnownMath =
    "tan asin acos atan2 sinh cosh asinh acosh atanh erfc logb ilogb scalbn scalbln frexp modf remainder remquo fdim "
    "hypot nan nextafter nexttoward tgamma cabs sinpi cospi";
constexpr std::string_view kKnown =
    "abs labs llabs ffs ffsl ffsll fls flsl flsll isdigit isascii toascii atoi atol atoll atof strtol strtoll strtoul "
    "strtoull strtod strtof strcat strncat strlcpy strlcat stpncpy strnlen strrchr strstr strpbrk strspn strcspn "
    "strdup strndup memrchr memccpy bcopy sprintf snprintf perror valloc memalign reallocf _Exit";
// The checked copies, and new and delete.
constexpr std::string_view kKnownStarts = "__mem __str __stp __sprintf __snprintf __cxa_ _Znw _Zna _Zdl _Zda";

Names names_of(std::string_view math, std::string_view others) {
  Names names;
  for (const std::string& name : split(math)) {
    for (const char* end : {"", "f", "l"}) names.emplace(fmt::format("@{}{}", name, end));
  }
  for (const std::string& name : split(others)) names.emplace("@" + name);
  return names;
}

bool starts_with_any(Name name, std::string_view starts) {
  if (!name.text().starts_with("@_")) return false;
  return std::ranges::any_of(split(starts),
                             [&](const std::string& start) { return name.text().substr(1).starts_with(start); });
}

// The result, then the parameters: v for void, i for int, l for long, p for a pointer, and a dot for any more.
constexpr std::pair<std::string_view, std::string_view> kPrototypes[] = {
    {"ip.", "printf"},
    {"ipp.", "fprintf"},
    {"ip", "puts fflush"},
    {"ipp", "fputs strcmp"},
    {"ii", "putchar"},
    {"iip", "putc fputc"},
    {"lpllp", "fwrite"},
    {"pl", "malloc"},
    {"pll", "aligned_alloc calloc"},
    {"ppl", "realloc"},
    {"ipll", "posix_memalign"},
    {"vp", "free"},
    {"ppliiil", "mmap"},
    {"ipli", "mprotect"},
    {"pppl", "memcpy memmove"},
    {"ppil", "memset"},
    {"ippl", "memcmp bcmp"},
    {"lp", "strlen"},
    {"vi", "exit _exit"},
    {"v", "abort"},
    {"vppip", "__assert_fail"},
};

char letter_of(Type type, Type real) {
  if (type == real) return 'r';
  if (type.is_void()) return 'v';
  if (type.is_pointer()) return 'p';
  return type == Type::integer(32) ? 'i' : type == Type::integer(64) ? 'l' : '?';
}

/// 'r' stands for its kind of float.
std::string math_prototype(std::string_view name) {
  if (name == "lrint" || name == "lround") return "lr";
  if (name == "fma") return "rrrr";
  return has(std::array{"pow", "fmin", "fmax", "copysign", "fmod"}, name) ? "rrr" : "rr";
}

}  // namespace

bool is_called_unasked(Name name) {
  static const Names names = names_of(kUnaskedMath, kUnasked);
  return find_library_function(name) != nullptr || names.contains(name) || starts_with_any(name, kUnaskedStarts);
}

bool is_known_to_llvm(Name name) {
  static const Names names = names_of(kKnownMath, kKnown);
  return is_called_unasked(name) || names.contains(name) || starts_with_any(name, kKnownStarts);
}

void check_prototype(const Function& declaration) {
  std::string_view name = declaration.name.text().substr(1);
  const bool is_math = find_math_function(declaration.name) != nullptr;
  const bool is_single = is_math && name.ends_with('f') && name != "erf";
  if (is_single) name.remove_suffix(1);
  const Type real = is_single ? Type::f32() : Type::f64();
  std::string letters(1, letter_of(declaration.type, real));
  for (const Value& parameter : declaration.parameters) letters += letter_of(parameter.type, real);
  if (declaration.variadic) letters += '.';
  const auto fits = [&](const auto& row) { return row.first == letters && has(split(row.second), name); };
  if (is_math ? letters != math_prototype(name) : std::ranges::none_of(kPrototypes, fits))
    undefined(fmt::format("a call of {} with other types than the C library has", declaration.name.text()));
}

void check_allocator(Name function, const Attributes& attributes) {
  static constexpr std::pair<std::string_view, std::string_view> truths[] = {
      {"@malloc", R"(allocsize(0) allockind("alloc,uninitialized"))"},
      {"@calloc", R"(allocsize(0,1) allockind("alloc,zeroed"))"},
      {"@aligned_alloc", R"(allocsize(1) allockind("alloc,uninitialized,aligned"))"},
      {"@realloc", R"(allocsize(1) allockind("realloc"))"},
      {"@free", R"(allockind("free"))"}};
  for (const Attribute& attribute : attributes) {
    if (attribute.kind != Attr::allocator || attribute.is_quoted()) continue;
    std::string claim = fmt::format("{}{}", attribute.key.text(), attribute.argument.text());
    std::erase(claim, ' ');
    const auto is_true = [&](const auto& row) { return row.first == function.text() && contains(row.second, claim); };
    if (std::ranges::none_of(truths, is_true)) unsupported(fmt::format("{} on {}", claim, function.text()));
  }
}

}  // namespace convfuzz::ir::machine
