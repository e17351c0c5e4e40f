#include "ir/interpreter/aliasing.hpp"

#include <ranges>

#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kDeepestType = 256;

}  // namespace

const std::vector<NodeItem>& Aliasing::tuple(Name node) {
  const auto* items = nodes_[node];
  if (items == nullptr || items->empty()) unsupported("the metadata " + std::string(node.text()));
  return *items;
}

std::vector<Name> Aliasing::listed(Name node) {
  std::vector<Name> names;
  if (!node || (nodes_[node] != nullptr && nodes_[node]->empty())) return names;
  for (const NodeItem& item : tuple(node)) names.push_back(item.node);
  return names;
}

Aliasing::ClaimId Aliasing::claim(Name tag, Name scopes, Name apart_from) {
  if (!tag && !scopes && !apart_from) return 0;
  Claim made{{tag, tag}, listed(scopes), listed(apart_from)};
  // The oldest form names a type, where the usual one has a tuple of base type, access type and offset.
  if (const auto* items = tag ? &tuple(tag) : nullptr; items != nullptr && !items->front().string) {
    made.tag = {items->at(0).node, items->at(1).node, items->at(2).value.bits};
    if (!tuple(made.tag.access).front().string || (items->size() > 3 && items->at(3).value.bits != 0))
      unsupported("this form of !tbaa");
  } else if (items != nullptr && items->size() > 2 && items->at(2).value.bits != 0) {
    unsupported("this form of !tbaa");
  }
  claims_.push_back(std::move(made));
  return static_cast<ClaimId>(claims_.size() - 1);
}

Aliasing::ClaimId Aliasing::enter(ClaimId inner) {
  if (current_ == 0) return std::exchange(current_, inner);
  const auto [place, is_new] = nested_.try_emplace({current_, inner}, claims_.size());
  if (is_new) {
    Claim both = claims_[inner];
    const Claim& outer = claims_[current_];
    if (outer.tag.base && both.tag.base) unsupported("!tbaa on a call, and on an access within it");
    if (outer.tag.base) both.tag = outer.tag;
    both.scopes.insert(both.scopes.end(), outer.scopes.begin(), outer.scopes.end());
    both.apart_from.insert(both.apart_from.end(), outer.apart_from.begin(), outer.apart_from.end());
    claims_.push_back(std::move(both));
  }
  return std::exchange(current_, place->second);
}

void Aliasing::declare(Name scopes) {
  ++time_;
  for (const Name scope : listed(scopes)) declared_at_[scope] = time_;
}

/// From the type itself to the root.
std::vector<Name> Aliasing::ancestors(Name type) {
  std::vector<Name> chain{type};
  while (tuple(chain.back()).size() > 1 && tuple(chain.back())[1].node && tuple(chain.back())[1].node != chain.back()) {
    if (chain.size() > kDeepestType) unsupported("this form of !tbaa");
    chain.push_back(tuple(chain.back())[1].node);
  }
  return chain;
}

/// Whether the two can meet, if `inner` may name a part of what `outer` names.
std::optional<bool> Aliasing::meet_within(const Tag& outer, const Tag& inner, Name common) {
  if (outer.base == outer.access && outer.access == common) return true;
  Bits offset = outer.offset;
  Name type = outer.base;
  for (size_t depth = 0; type && depth < kDeepestType; ++depth) {
    if (type == inner.base) return offset == inner.offset;
    // After its name, a type lists its fields and their offsets. The one field of a scalar is its parent.
    const std::vector<NodeItem>& fields = tuple(type);
    const auto start = [&](size_t at) { return at + 1 < fields.size() ? fields[at + 1].value.bits : 0; };
    size_t at = 1;
    while (at + 2 < fields.size() && start(at + 2) <= offset) at += 2;
    type = at < fields.size() ? fields[at].node : Name();
    offset -= start(at);
  }
  return std::nullopt;
}

bool Aliasing::may_alias(const Tag& a, const Tag& b) {
  if (!a.base || !b.base) return true;
  const std::vector<Name> above_a = ancestors(a.access), above_b = ancestors(b.access);
  const auto common = std::ranges::find_first_of(above_a, above_b);
  // LLVM takes two nodes of the same content for one, so only roots with different names are surely different.
  if (common == above_a.end()) return tuple(above_a.back())[0].string != tuple(above_b.back())[0].string;
  const auto within = meet_within(a, b, *common);
  return within ? *within : meet_within(b, a, *common).value_or(false);
}

/// Whether, in some domain, every scope of `a` is one that `b` keeps apart from.
bool Aliasing::is_apart(const Claim& a, const Claim& b, uint32_t since) {
  const auto domain = [&](Name scope) { return tuple(scope).at(1).node; };
  return std::ranges::any_of(a.scopes, [&](Name one) {
    return std::ranges::all_of(a.scopes, [&](Name scope) {
      return domain(scope) != domain(one) || (has(b.apart_from, scope) && declared_at_[scope] <= since);
    });
  });
}

void Aliasing::check(ClaimId earlier, uint32_t since) {
  if (earlier == 0 || current_ == 0) return;
  const Claim &a = claims_[earlier], &b = claims_[current_];
  const auto [known, is_new] = alias_by_type_.try_emplace({earlier, current_});
  if (is_new) known->second = may_alias(a.tag, b.tag);
  if (!known->second) undefined("two accesses to one place, which their !tbaa rules out");
  if (is_apart(a, b, since) || is_apart(b, a, since)) undefined("two accesses to one place, which !noalias rules out");
}

uint32_t Aliasing::with_reader(uint32_t readers) {
  const auto [place, is_new] = more_readers_.try_emplace({readers, current_}, readers);
  if (!is_new || current_ == 0) return place->second;
  for (uint32_t at = readers; at != 0; at = readers_[at].rest) {
    if (readers_[at].claim == current_) return readers;
  }
  readers_.push_back({current_, readers});
  return place->second = static_cast<uint32_t>(readers_.size() - 1);
}

void Aliasing::note(std::span<Trace> traces, bool writes) {
  // Neighbouring bytes mostly have the same past.
  std::optional<Trace> before;
  Trace after;
  for (Trace& trace : traces) {
    if (trace != before) {
      before = trace;
      check(trace.writer, trace.written_at);
      for (uint32_t at = trace.readers; writes && at != 0; at = readers_[at].rest)
        check(readers_[at].claim, trace.read_at);
      after = writes ? Trace{current_, 0, time_, 0}
                     : Trace{trace.writer, with_reader(trace.readers), trace.written_at, time_};
    }
    trace = after;
  }
}

}  // namespace convfuzz::ir::machine
