// Reads the spellings and arguments of attributes and of kinds of metadata.
#include "ir/model/attribute.hpp"

#include <unordered_map>

#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

struct Row {
  Attr kind;
  std::string_view spellings;
  bool is_new = false;
};

// Whatever is not here is unknown, and the interpreter then does not vouch for the program.
constexpr Row kAttributes[] = {
    {Attr::hint,
     "nounwind noinline alwaysinline inlinehint optnone optsize minsize cold uwtable nonlazybind noimplicitfloat "
     "noredzone nobuiltin builtin noduplicate convergent ssp sspstrong sspreq alignstack ccc dso_local "
     "dso_preemptable default thread_local appending common"},
    {Attr::hint,
     "immarg nosync mustprogress nocallback nomerge hot noprofile nocf_check dead_on_unwind optdebug skipprofile",
     true},
    {Attr::hint,
     R"("frame-pointer" "no-frame-pointer-elim" "no-frame-pointer-elim-non-leaf" "tune-cpu" "no-trapping-math" )"
     R"("stack-protector-buffer-size" "probe-stack" "no-builtins" "disable-tail-calls" "no-jump-tables" )"
     R"("correctly-rounded-divide-sqrt-fp-math" "stack-probe-size" "stackrealign" "sign-return-address" )"
     R"("sign-return-address-key" "branch-target-enforcement" "warn-stack-size" "no-stack-arg-probe")"},
    {Attr::linkage, "internal private linkonce linkonce_odr weak weak_odr hidden protected"},
    {Attr::external, "external extern_weak"},
    {Attr::convention, "fastcc coldcc preserve_mostcc preserve_allcc aarch64_vector_pcs aarch64_sve_vector_pcs"},
    {Attr::comdat, "comdat"},
    {Attr::personality, "personality"},
    {Attr::unnamed_address, "unnamed_addr local_unnamed_addr"},
    {Attr::noundef, "noundef", true},
    {Attr::nonnull, "nonnull"},
    {Attr::range, "range", true},
    {Attr::nofpclass, "nofpclass", true},
    {Attr::align, "align"},
    {Attr::dereferenceable, "dereferenceable"},
    {Attr::dereferenceable_or_null, "dereferenceable_or_null"},
    {Attr::returned, "returned"},
    {Attr::sret, "sret"},
    {Attr::byval, "byval"},
    {Attr::element_type, "elementtype", true},
    {Attr::extension, "zeroext signext"},
    {Attr::in_register, "inreg"},
    {Attr::noalias, "noalias"},
    {Attr::nocapture, "nocapture"},
    {Attr::captures, "captures", true},
    {Attr::initializes, "initializes", true},
    {Attr::writable, "writable", true},
    {Attr::readnone, "readnone"},
    {Attr::readonly, "readonly"},
    {Attr::writeonly, "writeonly"},
    {Attr::argmemonly, "argmemonly"},
    {Attr::inaccessiblememonly, "inaccessiblememonly"},
    {Attr::inaccessiblemem_or_argmemonly, "inaccessiblemem_or_argmemonly"},
    {Attr::memory, "memory", true},
    {Attr::noreturn, "noreturn"},
    {Attr::norecurse, "norecurse"},
    {Attr::willreturn, "willreturn", true},
    {Attr::nofree, "nofree", true},
    {Attr::allocator, R"(allocsize "alloc-family" "alloc-variant-zeroed")"},
    {Attr::allocator, "allockind allocptr allocalign", true},
    {Attr::speculatable, "speculatable"},
    {Attr::makes_no_poison, "nocreateundeforpoison", true},
    {Attr::unknown, "dead_on_return", true},
    {Attr::target_cpu, R"("target-cpu")"},
    {Attr::target_features, R"("target-features")"},
    {Attr::vector_width, R"("prefer-vector-width" "min-legal-vector-width")"},
    {Attr::vscale_range, "vscale_range"},
    {Attr::streaming, R"("aarch64_pstate_sm_enabled" "aarch64_pstate_sm_body")"},
    {Attr::streaming_compatible, R"("aarch64_pstate_sm_compatible")"},
    {Attr::unsafe_math, R"("unsafe-fp-math" "less-precise-fpmad")"},
    {Attr::switched_off, R"("use-soft-float" "null-pointer-is-valid")"},
    {Attr::no_infinities, R"("no-infs-fp-math")"},
    {Attr::no_nans, R"("no-nans-fp-math")"},
    {Attr::no_signed_zeros, R"("no-signed-zeros-fp-math")"},
    {Attr::approximate, R"("approx-func-fp-math")"},
    {Attr::estimates, R"("reciprocal-estimates")"},
    {Attr::subnormals, R"("denormal-fp-math" "denormal-fp-math-f32")"},
};

constexpr std::pair<Annotation, std::string_view> kAnnotations[] = {
    {Annotation::hint, "!prof !unpredictable !annotation !srcloc !nosanitize !irr_loop"},
    // ISPC's places in the source, which LLVM does not read.
    {Annotation::hint, "!filename !first_line !first_column !last_line !last_column"},
    {Annotation::loop, "!llvm.loop"},
    {Annotation::access_group, "!llvm.access.group"},
    {Annotation::debug, "!dbg !DIAssignID !heapallocsite"},
    {Annotation::nontemporal, "!nontemporal"},
    {Annotation::range, "!range"},
    {Annotation::nonnull, "!nonnull"},
    {Annotation::noundef, "!noundef"},
    {Annotation::align, "!align"},
    {Annotation::dereferenceable, "!dereferenceable"},
    {Annotation::dereferenceable_or_null, "!dereferenceable_or_null"},
    {Annotation::invariant_load, "!invariant.load"},
    {Annotation::fpmath, "!fpmath"},
    {Annotation::tbaa, "!tbaa"},
    {Annotation::tbaa_struct, "!tbaa.struct"},
    {Annotation::alias_scope, "!alias.scope"},
    {Annotation::noalias, "!noalias"},
};

using Meaning = std::pair<std::string_view, unsigned>;

std::optional<unsigned> meaning_of(std::span<const Meaning> table, std::string_view word) {
  const auto found = std::ranges::find(table, word, &Meaning::first);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Attribute::Attribute(std::string_view spelling, std::string_view following) : key(spelling), argument(following) {
  static const auto rows = [] {
    std::unordered_map<Name, const Row*> index;
    for (const Row& row : kAttributes) {
      for (const std::string& word : split(row.spellings)) index[Name(word)] = &row;
    }
    return index;
  }();
  if (const auto found = rows.find(key); found != rows.end()) {
    kind = found->second->kind;
    // Any other value names a function, which is called in a convention of its own.
    if (spelling == R"("probe-stack")" && quoted_value() != "inline-asm" && quoted_value() != "__rust_probestack")
      kind = Attr::unknown;
    is_new = found->second->is_new || (spelling == "uwtable" && argument);
  } else if (spelling.starts_with("\"no-builtin-")) {
    kind = Attr::hint;
  }
}

std::string_view Attribute::quoted_value() const {
  const std::string_view text = argument.text();
  const size_t first = text.find('"'), last = text.rfind('"');
  return first < last ? text.substr(first + 1, last - first - 1) : std::string_view();
}

bool Attribute::is_on() const { return !has(std::array{"false", "none", "ieee", "ieee,ieee"}, quoted_value()); }

std::optional<std::vector<int64_t>> Attribute::numbers() const {
  std::vector<int64_t> all;
  for (const std::string& word : split(argument.text(), "(), ")) {
    if (word.starts_with('i')) continue;  // The type of a range.
    const auto number = parse_integer(word);
    if (!number) return std::nullopt;
    all.push_back(*number);
  }
  return all;
}

std::optional<Effects> Attribute::effects() const {
  static constexpr Meaning accesses[] = {
      {"none", kNoAccess}, {"read", kRead}, {"write", kWrite}, {"readwrite", kReadWrite}};
  Effects result{kNoAccess, kNoAccess, kNoAccess};
  for (const std::string& item : split(argument.text(), "(),")) {
    const std::vector<std::string> words = split(item, ":");
    const auto access = words.empty() ? std::nullopt : meaning_of(accesses, words.back());
    if (!access) return std::nullopt;
    if (words.size() == 1) {
      result = {*access, *access, *access};
    } else if (words[0] == "argmem") {
      result.arguments = *access;
    } else if (words[0] == "inaccessiblemem") {
      result.inaccessible = *access;
    } else if (words[0] != "errnomem" && !words[0].starts_with("target_mem")) {  // No modelled call touches those.
      return std::nullopt;
    }
  }
  return result;
}

std::optional<Captures> Attribute::captures() const {
  static constexpr Meaning parts[] = {{"none", kNoAccess},
                                      {"address", kNoAccess},
                                      {"address_is_null", kNoAccess},
                                      {"read_provenance", kRead},
                                      {"provenance", kReadWrite}};
  Captures result{false, kNoAccess, kNoAccess};
  bool of_result = false;
  for (const std::string& word : split(argument.text(), "(),: ")) {
    of_result = of_result || word == "ret";
    if (word == "ret") continue;
    const auto access = meaning_of(parts, word);
    if (!access) return std::nullopt;
    result.returned |= *access;
    if (of_result) continue;
    result.later |= *access;
    result.address = result.address || word == "address";
  }
  return result;
}

std::optional<unsigned> Attribute::float_classes() const {
  static constexpr Meaning classes[] = {{"snan", 0x1},   {"qnan", 0x2},    {"nan", 0x3},    {"ninf", 0x4},
                                        {"nnorm", 0x8},  {"nsub", 0x10},   {"nzero", 0x20}, {"pzero", 0x40},
                                        {"psub", 0x80},  {"pnorm", 0x100}, {"pinf", 0x200}, {"inf", 0x204},
                                        {"norm", 0x108}, {"sub", 0x90},    {"zero", 0x60},  {"all", 0x3ff}};
  unsigned result = 0;
  for (const std::string& word : split(argument.text(), "() ")) {
    const auto number = parse_integer(word);
    const auto bits = number ? std::optional(static_cast<unsigned>(*number)) : meaning_of(classes, word);
    if (!bits) return std::nullopt;
    result |= *bits;
  }
  return result;
}

const Attribute* find(const Attributes& attributes, Attr kind) {
  const auto found = std::ranges::find(attributes, kind, &Attribute::kind);
  return found == attributes.end() ? nullptr : &*found;
}

size_t stated_alignment(const Attributes& attributes) {
  const Attribute* alignment = find(attributes, Attr::align);
  const auto numbers = alignment != nullptr ? alignment->numbers() : std::nullopt;
  return numbers && !numbers->empty() ? static_cast<size_t>(std::max<int64_t>(numbers->front(), 0)) : 0;
}

Attachment::Attachment(std::string_view spelling, std::string_view node_text) : key(spelling), node(node_text) {
  static const auto kinds = [] {
    std::unordered_map<Name, Annotation> index;
    for (const auto& [meaning, spellings] : kAnnotations) {
      for (const std::string& word : split(spellings)) index[Name(word)] = meaning;
    }
    return index;
  }();
  if (const auto found = kinds.find(key); found != kinds.end()) kind = found->second;
}

}  // namespace convfuzz::ir
