#pragma once
#include <map>
#include <utility>

#include "ir/interpreter/value.hpp"
#include "ir/text/references.hpp"

namespace convfuzz::ir::machine {

/// The last write of one byte, and the reads since.
struct Trace {
  uint32_t writer = 0;
  uint32_t readers = 0;
  uint32_t written_at = 0;
  uint32_t read_at = 0;

  bool operator==(const Trace&) const = default;
};

/// Holds accesses to what `!tbaa`, `!alias.scope` and `!noalias` claim. LLVM may reorder two accesses that claim to be
/// apart, so it is undefined for them to meet in one byte when either writes it.
class Aliasing {
 public:
  using ClaimId = uint32_t;  ///< 0 claims nothing.

  explicit Aliasing(Nodes& nodes) : nodes_(nodes) {}

  /// Any of the three may be empty.
  ClaimId claim(Name tag, Name scopes, Name apart_from);
  /// Adds to the claim of the accesses that follow, and gives the one to `restore` afterwards.
  ClaimId enter(ClaimId inner);
  ClaimId suspend() { return std::exchange(current_, 0); }
  void restore(ClaimId outer) { current_ = outer; }
  bool has_claim() const { return current_ != 0; }
  /// `llvm.experimental.noalias.scope.decl`: what came before belongs to another instance of these scopes.
  void declare(Name scopes);
  void note(std::span<Trace> traces, bool writes);

 private:
  struct Tag {
    Name base;
    Name access;
    Bits offset = 0;
  };
  struct Claim {
    Tag tag;
    std::vector<Name> scopes;
    std::vector<Name> apart_from;
  };
  struct Readers {
    ClaimId claim;
    uint32_t rest;
  };

  const std::vector<NodeItem>& tuple(Name node);
  std::vector<Name> listed(Name node);
  std::vector<Name> ancestors(Name type);
  std::optional<bool> meet_within(const Tag& outer, const Tag& inner, Name common);
  bool may_alias(const Tag& a, const Tag& b);
  bool is_apart(const Claim& a, const Claim& b, uint32_t since);
  void check(ClaimId earlier, uint32_t since);
  uint32_t with_reader(uint32_t readers);

  Nodes& nodes_;
  std::vector<Claim> claims_{1};
  std::vector<Readers> readers_{1};
  std::map<std::pair<ClaimId, ClaimId>, ClaimId> nested_;
  std::map<std::pair<ClaimId, ClaimId>, bool> alias_by_type_;
  std::map<std::pair<uint32_t, ClaimId>, uint32_t> more_readers_;
  std::unordered_map<Name, uint32_t> declared_at_;
  ClaimId current_ = 0;
  uint32_t time_ = 0;  ///< How many declarations of scopes there have been.
};

}  // namespace convfuzz::ir::machine
