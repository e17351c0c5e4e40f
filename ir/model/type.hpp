#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "ir/model/name.hpp"

namespace convfuzz::ir {

/// Any LLVM type, as a small value. For a vector, `kind`, `bits` and `parts` describe one lane.
struct Type {
  enum class Kind : uint8_t {
    integer,
    half,
    bfloat,
    single,
    double_,
    pointer,
    array,
    structure,
    named,
    function,
    void_,
    label,
    metadata,
    register_only,  ///< `token` and `x86_amx`, which cannot be passed or stored.
    verbatim,       ///< One that is only spelled: fp128, x86_fp80, a target's own.
    unknown,
  };
  struct Parts;

  Kind kind = Kind::integer;
  int bits = 32;
  int lanes = 0;  ///< 0 for a scalar; 1 is a vector of one lane.
  bool scalable = false;
  const Parts* parts = nullptr;  ///< Equal types share them.

  static constexpr Type integer(int width) { return {Kind::integer, width}; }
  static constexpr Type f16() { return {Kind::half, 16}; }
  static constexpr Type bf16() { return {Kind::bfloat, 16}; }
  static constexpr Type f32() { return {Kind::single, 32}; }
  static constexpr Type f64() { return {Kind::double_, 64}; }
  static constexpr Type opaque_pointer() { return {Kind::pointer, 64}; }
  static constexpr Type none() { return {Kind::void_, 0}; }
  static constexpr Type label() { return {Kind::label, 0}; }
  static constexpr Type metadata() { return {Kind::metadata, 0}; }
  static constexpr Type unknown() { return {Kind::unknown, 0}; }
  static Type pointer_to(Type pointee);
  static Type array(int64_t count, Type element);
  static Type structure(std::vector<Type> fields, bool packed = false);
  static Type function(Type result, std::vector<Type> parameters, bool variadic);
  static Type composite(Kind kind, Parts parts);

  bool operator==(const Type&) const = default;
  bool is_integer() const { return kind == Kind::integer; }
  bool is_float() const { return kind > Kind::integer && kind < Kind::pointer; }
  /// Whether it is a number or a vector of numbers.
  bool is_numeric() const { return kind < Kind::pointer; }
  bool is_vector() const { return lanes > 0; }
  bool is_pointer() const { return kind == Kind::pointer && lanes == 0; }
  /// Whether it is `ptr`, or a vector of those.
  bool is_opaque() const { return kind == Kind::pointer && members().empty(); }
  bool is_void() const { return kind == Kind::void_; }
  Type element() const { return {kind, bits, 0, false, parts}; }
  Type with_lanes(int count) const { return {kind, bits, count, scalable && count > 0, parts}; }
  Type with_element(Type other) const { return {other.kind, other.bits, lanes, scalable, other.parts}; }

  /// The pointee, the element of an array, the fields of a struct, or a function's result and then its parameters.
  std::span<const Type> members() const;
  /// This type after `change` has been applied to each type in it, the innermost first.
  Type transformed(const std::function<Type(Type)>& change) const;
  /// Whether it, or any type in it, passes `test`.
  bool contains(const std::function<bool(Type)>& test) const;

  /// "<vscale x 4 x i32>"
  std::string text() const;
  /// "nxv4i32", as in the name of an intrinsic.
  std::string mangled() const;
};

struct Type::Parts {
  std::vector<Type> members;
  int64_t count = 0;     ///< Of an array, or the address space of a pointer.
  bool special = false;  ///< A packed struct, or a variadic function.
  Name name;             ///< Of a named struct, or the spelling of a type that is not modelled.

  bool operator==(const Parts&) const = default;
};

inline std::span<const Type> Type::members() const {
  return parts != nullptr ? std::span<const Type>(parts->members) : std::span<const Type>();
}

}  // namespace convfuzz::ir

template <>
struct std::hash<convfuzz::ir::Type> {
  size_t operator()(const convfuzz::ir::Type& type) const noexcept {
    const size_t shape = static_cast<size_t>(type.lanes) * 2 + (type.scalable ? 1 : 0);
    return ((shape * 8191 + type.bits) * 31 + static_cast<size_t>(type.kind)) ^ std::hash<const void*>()(type.parts);
  }
};
