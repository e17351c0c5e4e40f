#pragma once
#include <optional>
#include <vector>

#include "ir/model/name.hpp"

namespace convfuzz::ir {

/// What an attribute, a linkage or a calling convention means. Those that nothing tells apart share one.
// clang-format off
enum class Attr : uint8_t {
  unknown,
  hint,        ///< It changes how code is made, and never what a right program computes.
  linkage,     ///< With it a definition may be deleted unseen, or cannot be made a declaration.
  external, convention, comdat, personality, unnamed_address,
  // Promises about one value.
  noundef, nonnull, range, nofpclass, align, dereferenceable, dereferenceable_or_null, returned, sret, extension,
  in_register, byval, element_type,
  // Promises about memory.
  noalias, nocapture, captures, initializes, writable, readnone, readonly, writeonly,
  argmemonly, inaccessiblememonly, inaccessiblemem_or_argmemonly, memory,
  // Promises about a function.
  noreturn, norecurse, willreturn, nofree, allocator, speculatable, makes_no_poison,
  // The target, and the licence that it has with floats.
  target_cpu, target_features, vector_width, vscale_range, streaming, streaming_compatible,
  unsafe_math, no_infinities, no_nans, no_signed_zeros, approximate, estimates, subnormals,
  switched_off,  ///< Harmless with "false", as compilers write it, and otherwise unknown.
};
// clang-format on

enum Access : unsigned { kNoAccess = 0, kRead = 1, kWrite = 2, kReadWrite = 3 };

/// What a function may do to memory that its caller can see.
struct Effects {
  unsigned arguments = kReadWrite;
  unsigned inaccessible = kReadWrite;
  unsigned other = kReadWrite;

  bool operator==(const Effects&) const = default;
};

/// What a function may keep of a pointer.
struct Captures {
  bool address = true;
  unsigned later = kReadWrite;     ///< What may be done through a copy after the call.
  unsigned returned = kReadWrite;  ///< And through the result.
};

struct Attribute {
  Attr kind = Attr::unknown;
  bool is_new = false;  ///< LLVM 6 cannot read it.
  Name key;             ///< "align", or "\"target-cpu\"" with its quotes.
  Name argument;        ///< As it follows the key: " 4", "(1,16)", "=\"haswell\"".

  Attribute() = default;
  explicit Attribute(std::string_view spelling, std::string_view following = {});
  bool operator==(const Attribute&) const = default;

  bool is_quoted() const { return key.text().starts_with('"'); }
  /// What stands between the quotes of its argument.
  std::string_view quoted_value() const;
  /// Whether an attribute about floats gives any licence: it does not with "false", "none" or "ieee".
  bool is_on() const;
  /// The whole numbers in its argument. Nothing when one does not fit 64 bits.
  std::optional<std::vector<int64_t>> numbers() const;
  /// Each of these gives nothing for an argument that it does not know.
  std::optional<Effects> effects() const;
  std::optional<Captures> captures() const;
  /// The bits of `llvm.is.fpclass`.
  std::optional<unsigned> float_classes() const;
};

using Attributes = std::vector<Attribute>;

const Attribute* find(const Attributes& attributes, Attr kind);
/// The number after "align", or 0.
size_t stated_alignment(const Attributes& attributes);

// clang-format off
enum class Annotation : uint8_t {
  unknown, hint, debug, nontemporal, range, nonnull, noundef, align, dereferenceable, dereferenceable_or_null,
  invariant_load, fpmath, tbaa, tbaa_struct, alias_scope, noalias, loop, access_group,
};
// clang-format on

/// Metadata on an instruction, a function or a variable.
struct Attachment {
  Annotation kind = Annotation::unknown;
  Name key;   ///< "!tbaa"
  Name node;  ///< "!3", or a node that is written in place.

  Attachment(std::string_view spelling, std::string_view node_text);
  bool operator==(const Attachment&) const = default;
};

}  // namespace convfuzz::ir
