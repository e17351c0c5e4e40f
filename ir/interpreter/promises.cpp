#include "ir/interpreter/promises.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ir/interpreter/regrouping.hpp"
#include "ir/interpreter/survey.hpp"
#include "ir/text/special.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

[[noreturn]] void not_modelled(const Attribute& attribute) {
  unsupported(fmt::format("the attribute {}{}", attribute.key.text(), attribute.argument.text().substr(0, 40)));
}

template <class T>
T known(std::optional<T> argument, const Attribute& attribute) {
  if (!argument) not_modelled(attribute);
  return std::move(*argument);
}

/// The bit of `llvm.is.fpclass` for a number.
unsigned class_of(Bits bits, Type type) {
  const double number = to_double(bits, type);
  if (std::isnan(number)) return 0x3;
  const int rank = number == 0 ? 0 : is_subnormal(bits, type) ? 1 : std::isfinite(number) ? 2 : 3;
  return std::signbit(number) ? 0x20U >> rank : 0x40U << rank;
}

/// False for an attribute that is not about one value.
bool add_to(Promise& promise, const Attribute& attribute) {
  const auto numbers = [&] { return known(attribute.numbers(), attribute); };
  const auto terms = [&]() -> Terms& { return promise.terms ? *promise.terms : promise.terms.emplace(); };
  switch (attribute.kind) {
    case Attr::hint:
    case Attr::in_register:
    case Attr::extension:
    case Attr::element_type: return true;
    case Attr::noundef: promise.noundef = true; break;
    case Attr::nonnull: promise.nonnull = true; break;
    case Attr::range: promise.ranges = {{numbers().at(0), numbers().at(1)}}; break;
    case Attr::nofpclass: promise.excluded_classes = known(attribute.float_classes(), attribute); break;
    case Attr::align: promise.alignment = numbers().at(0); break;
    case Attr::dereferenceable: promise.dereferenceable = numbers().at(0); break;
    case Attr::dereferenceable_or_null: promise.dereferenceable_or_null = numbers().at(0); break;
    case Attr::returned: promise.returned = true; break;
    case Attr::writable: promise.writable = true; break;
    case Attr::noalias: terms().exclusive = true; break;
    case Attr::readnone: terms().may = kNoAccess; break;
    case Attr::readonly: terms().may &= kRead; break;
    case Attr::writeonly: terms().may &= kWrite; break;
    case Attr::nocapture: terms().captures = {false, kNoAccess, kNoAccess}; break;
    case Attr::captures: terms().captures = known(attribute.captures(), attribute); break;
    case Attr::initializes:
      for (size_t at = 0; at < numbers().size(); at += 2)
        promise.initialized.emplace_back(numbers()[at], numbers().at(at + 1));
      break;
    default: return false;
  }
  promise.is_empty = false;
  return true;
}

/// `sret` and `byval` promise a whole object of a type, at that type's alignment unless another is stated.
void add_pointee(Promise& promise, const Attribute& attribute, Type pointer, Shapes& shapes) {
  const Shape& shape = shapes[known(pointee_of(attribute, pointer), attribute)];
  promise.is_empty = false;
  promise.dereferenceable = std::max(promise.dereferenceable, shape.stride);
  if (promise.alignment == 0) promise.alignment = shape.alignment;
  if (attribute.kind == Attr::byval) promise.by_value = &shape;
}

/// Throws for a property of a loop that may be a promise or a licence, and is not modelled.
void check_loop_hints(Name loop, Nodes& nodes) {
  static const std::vector<std::string> starts = split(
      "llvm.loop.vectorize. llvm.loop.interleave. llvm.loop.isvectorized llvm.loop.unroll. llvm.loop.unroll_and_jam. "
      "llvm.loop.distribute. llvm.loop.isdistributed llvm.loop.licm_versioning. llvm.licm. llvm.loop.pipeline. "
      "llvm.loop.unswitch. llvm.loop.peeled. llvm.loop.mustprogress llvm.loop.disable_nonforced llvm.loop.align "
      "llvm.loop.estimated_trip_count llvm.loop.parallel_accesses llvm.loop.irce.");
  for_each_loop_hint(loop, nodes, [](const std::vector<NodeItem>& hint) {
    const std::string_view name = hint[0].string->text();
    // LLVM reads no other names than its own.
    if (name.starts_with("llvm.") &&
        std::ranges::none_of(starts, [&](const std::string& start) { return name.starts_with(start); }))
      unsupported(fmt::format("the loop hint {}", name));
  });
}

void narrow(Contract& contract, Effects allowed) {
  Effects& effects = contract.effects;
  effects = {effects.arguments & allowed.arguments, effects.inaccessible & allowed.inaccessible,
             effects.other & allowed.other};
}

void check_vscale(const Attribute& attribute, int vscale) {
  const std::vector<int64_t> range = known(attribute.numbers(), attribute);
  if (vscale < range.at(0) || (range.back() > 0 && vscale > range.back()))
    undefined(fmt::format("vscale is {}, outside vscale_range{}", vscale, attribute.argument.text()));
}

/// False for an attribute that is not about a whole function.
bool add_to(Contract& contract, const Attribute& attribute, int vscale) {
  const auto allow = [&](Flags flags) { contract.flags |= attribute.is_on() ? flags : 0; };
  switch (attribute.kind) {
    case Attr::hint:
    case Attr::align:
    case Attr::comdat:
    case Attr::personality:
    case Attr::unnamed_address:
    case Attr::target_cpu:
    case Attr::target_features:
    case Attr::vector_width:
    case Attr::streaming_compatible: break;
    case Attr::readnone: narrow(contract, {kNoAccess, kNoAccess, kNoAccess}); break;
    case Attr::readonly: narrow(contract, {kRead, kRead, kRead}); break;
    case Attr::writeonly: narrow(contract, {kWrite, kWrite, kWrite}); break;
    case Attr::argmemonly: narrow(contract, {kReadWrite, kNoAccess, kNoAccess}); break;
    case Attr::inaccessiblememonly: narrow(contract, {kNoAccess, kReadWrite, kNoAccess}); break;
    case Attr::inaccessiblemem_or_argmemonly: narrow(contract, {kReadWrite, kReadWrite, kNoAccess}); break;
    case Attr::memory: narrow(contract, known(attribute.effects(), attribute)); break;
    case Attr::noreturn: contract.noreturn = true; break;
    case Attr::norecurse: contract.norecurse = true; break;
    case Attr::willreturn: contract.willreturn = true; break;
    case Attr::nofree: contract.nofree = true; break;
    case Attr::speculatable: contract.speculatable = true; break;
    case Attr::makes_no_poison: contract.makes_no_poison = true; break;
    case Attr::vscale_range: check_vscale(attribute, vscale); break;
    case Attr::unsafe_math: allow(kFastMath); break;
    case Attr::no_infinities: allow(kNoInfinities); break;
    case Attr::no_nans: allow(kNoNans); break;
    case Attr::no_signed_zeros: allow(kNoSignedZeros); break;
    case Attr::approximate: allow(kApproximate); break;
    case Attr::estimates: allow(kApproximate | kReciprocal); break;
    case Attr::subnormals: allow(kFlushesSubnormals); break;
    case Attr::switched_off: return !attribute.is_on();
    default: return false;
  }
  return true;
}

bool is_in(std::span<const std::pair<Bits, Bits>> ranges, Bits number, int bits) {
  return std::ranges::any_of(ranges, [&](const auto& range) {
    return truncate(number - range.first, bits) < truncate(range.second - range.first, bits);
  });
}

}  // namespace

void Promise::apply(Lanes& value, const Shape& shape, Memory& memory) const {
  if (is_empty) return;
  if ((shape.wide() && !ranges.empty()) || (shape.aggregate && excluded_classes != 0))
    unsupported("a promise about this type");
  const Bits sign = Bits{1} << (shape.lane.bits - 1);
  for (Cell& cell : value) {
    bool kept = !(nonnull || alignment > 1 || !ranges.empty()) || cell.known();
    kept = kept && (!nonnull || cell.bits != 0) && memory.is_aligned(cell, alignment);
    kept = kept && (ranges.empty() || is_in(ranges, cell.bits, shape.lane.bits));
    if (excluded_classes != 0) {
      const unsigned classes = class_of(cell.bits, shape.lane) | class_of(cell.bits ^ cell.unknown, shape.lane);
      kept = kept && (cell.unknown & ~sign) == 0 && (classes & excluded_classes) == 0;
    }
    if (!kept) cell = kPoison;
    // An address, and a zero of either sign, are well defined although their bits are not known here.
    const bool defined =
        !cell.poison && (cell.address || (cell.unknown & (shape.lane.is_float() ? ~sign : ~Bits{0})) == 0);
    if (noundef && !defined) undefined("a noundef value that is undefined, open, or breaks a promise such as range");
    const size_t size = std::max(dereferenceable, cell.known() && cell.bits == 0 ? 0 : dereferenceable_or_null);
    if (size == 0) continue;
    memory.reach(cell, size);
    if (writable && !memory.find(cell.bits)->writable) undefined("a writable argument that is a constant");
  }
}

Contract read_contract(const Attributes& of_result, std::span<const Value> arguments, const Attributes& of_function,
                       Shapes& shapes, int vscale, bool is_library) {
  Contract contract;
  const auto require = [&](bool modelled, const Attribute& attribute) {
    if (!modelled && !(is_library && attribute.kind == Attr::allocator)) not_modelled(attribute);
  };
  for (const Attribute& attribute : of_result) {
    if (attribute.kind == Attr::convention) contract.convention = attribute.key;
    const bool of_symbol =
        attribute.kind == Attr::convention || attribute.kind == Attr::linkage || attribute.kind == Attr::external;
    require(of_symbol || add_to(contract.result, attribute), attribute);
  }
  for (const Value& argument : arguments) {
    Promise& promise = contract.arguments.emplace_back();
    const Attribute* pointee = nullptr;
    for (const Attribute& attribute : argument.attributes) {
      if (attribute.kind == Attr::sret || attribute.kind == Attr::byval) {
        pointee = &attribute;
      } else {
        require(add_to(promise, attribute), attribute);
      }
    }
    if (pointee != nullptr) add_pointee(promise, *pointee, argument.type, shapes);
  }
  for (const Attribute& attribute : of_function) require(add_to(contract, attribute, vscale), attribute);
  // What the C library returns is defined, also where it is not known here.
  contract.result.noundef = contract.result.noundef && !is_library;
  contract.is_empty = contract.result.is_empty && std::ranges::all_of(contract.arguments, &Promise::is_empty) &&
                      contract.effects == Effects() && !contract.noreturn && !contract.willreturn && !contract.nofree &&
                      !contract.makes_no_poison;
  return contract;
}

Annotations read_annotations(const std::vector<Attachment>& metadata, Nodes& nodes, Aliasing& aliasing) {
  Annotations all;
  Promise& result = all.result;
  Name tag, scopes, apart_from;
  for (const auto& [kind, key, node] : metadata) {
    const auto items = [&, key = key, node = node]() -> const std::vector<NodeItem>& {
      const auto is_wide = [](const NodeItem& item) { return item.value.type.bits > 64; };
      if (nodes[node] == nullptr || std::ranges::any_of(*nodes[node], is_wide))
        unsupported(fmt::format("this form of {}", key.text()));
      return *nodes[node];
    };
    const auto number = [&](size_t at) { return items().at(at).value.bits; };
    switch (kind) {
      case Annotation::unknown: unsupported(fmt::format("the metadata {}", key.text()));
      case Annotation::range:
        for (size_t at = 0; at < items().size(); at += 2) result.ranges.emplace_back(number(at), number(at + 1));
        break;
      case Annotation::nonnull: result.nonnull = true; break;
      case Annotation::noundef: result.noundef = true; break;
      case Annotation::align: result.alignment = number(0); break;
      case Annotation::dereferenceable: result.dereferenceable = number(0); break;
      case Annotation::dereferenceable_or_null: result.dereferenceable_or_null = number(0); break;
      case Annotation::invariant_load: all.invariant = true; break;
      case Annotation::loop: check_loop_hints(node, nodes); break;
      case Annotation::access_group: all.access_groups = node; break;
      case Annotation::fpmath: all.approximate = true; break;
      case Annotation::tbaa: tag = node; break;
      case Annotation::alias_scope: scopes = node; break;
      case Annotation::noalias: apart_from = node; break;
      case Annotation::tbaa_struct:
        for (size_t at = 0; at < items().size(); at += 3)
          all.fields.push_back({number(at), number(at + 1), aliasing.claim(items().at(at + 2).node, {}, {})});
        break;
      default: break;
    }
    result.is_empty = result.is_empty && (kind < Annotation::range || kind > Annotation::dereferenceable_or_null);
  }
  all.claim = aliasing.claim(tag, scopes, apart_from);
  return all;
}

}  // namespace convfuzz::ir::machine
