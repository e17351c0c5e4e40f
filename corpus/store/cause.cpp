#include "corpus/store/cause.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

using ir::Op;

/// Operations that nearly every reproducer has, and that say nothing about the bug.
constexpr Op kScaffolding[] = {Op::load, Op::store, Op::ret, Op::br, Op::phi, Op::getelementptr, Op::alloca, Op::call};

/// Any other operation is an unusual family of its own. The names are a part of ids.
Family family_of(Op op, std::string_view spelling) {
  static const std::pair<Family, std::vector<Op>> families[] = {
      {{"ext", true}, {Op::sext, Op::zext}},
      {{"trunc", true}, {Op::trunc}},
      {{"add", true}, {Op::add, Op::sub}},
      {{"mul", true}, {Op::mul}},
      {{"logic", true}, {Op::and_, Op::or_, Op::xor_}},
      {{"shift", true}, {Op::shl, Op::lshr, Op::ashr}},
      {{"minmax", true}, {Op::smin, Op::smax, Op::umin, Op::umax}},
      {{"itofp", true}, {Op::sitofp, Op::uitofp}},
      {{"farith", true}, {Op::fadd, Op::fsub, Op::fmul}},
      {{"cmp", true}, {Op::icmp, Op::fcmp}},
      {{"select", true}, {Op::select}},
      {{"shuffle", true}, {Op::shufflevector, Op::insertelement, Op::extractelement}},
      {{"fminmax"}, {Op::minnum, Op::maxnum, Op::minimum, Op::maximum, Op::minimumnum, Op::maximumnum}},
      {{"llvm.experimental.vector.partial.reduce.add"}, {Op::partial_reduce_add}},
      {{"reduce.minmax"}, {Op::reduce_smin, Op::reduce_smax, Op::reduce_umin, Op::reduce_umax}},
      {{"reduce.fminmax"}, {Op::reduce_fmin, Op::reduce_fmax}},
      {{"cmp3"}, {Op::scmp, Op::ucmp}},
      {{"sat"}, {Op::sadd_sat, Op::uadd_sat, Op::ssub_sat, Op::usub_sat}},
      {{"div"}, {Op::sdiv, Op::udiv, Op::srem, Op::urem}},
      {{"fptoi"}, {Op::fptosi, Op::fptoui}},
      {{"fptoi.sat"}, {Op::fptosi_sat, Op::fptoui_sat}},
  };
  const auto* found = std::ranges::find_if(families, [&](const auto& row) { return has(row.second, op); });
  return found == std::end(families) ? Family{spelling} : found->first;
}

Setting::Element element_of(ir::Type type) {
  using enum Setting::Element;
  if (type.is_float()) return type.bits > 16 ? real : type.kind == ir::Type::Kind::half ? half : bfloat;
  return type.bits != 1 && (type.bits < 8 || !std::has_single_bit(static_cast<unsigned>(type.bits))) ? odd_width
                                                                                                     : integer;
}

Setting setting_of(const Kernel& reproducer) {
  const Configuration target = reproducer.targets().front();
  const Architecture& arch = architecture(target.arch());
  const ir::Facts& facts = reproducer.ir.facts();
  Setting setting{.without_baseline = facts.streaming || !has_feature(target, arch.baseline),
                  .without_floats = !has_feature(target, arch.float_registers),
                  .scalable_unit = facts.streaming || has_scalable_vectors(target),
                  .scalable_types = facts.scalable,
                  .global_isel = uses_global_isel(target),
                  .optimized = !target.opt.empty(),
                  .flags = {target.flags.begin(), target.flags.end()}};
  for (const ir::Type type : facts.types) setting.element = std::max(setting.element, element_of(type));
  // Streaming mode denies a function most features, whatever the CPU has.
  for (const std::string& feature : facts.streaming ? std::vector<std::string>() : reproducer.configuration.features) {
    if (feature.starts_with('+') && !only_widens(feature.substr(1))) setting.features.insert(feature);
  }
  return setting;
}

std::string names_of(const std::vector<Family>& families) {
  std::string names;
  for (const Family& family : families) names.append(names.empty() ? "" : " ").append(family.name);
  return names;
}

std::string short_digest(const Cause& cause, std::string_view rest) {
  return digest(fmt::format("{}\n{}\n{}", name(cause.arch), to_text(cause.signature), rest)).substr(0, 12);
}

}  // namespace

std::string to_text(const Signature& signature) {
  constexpr std::array starts{"ok", "unsupported", "fatal: ", "crash: ", "endless", "endless in opt", "wrong"};
  return starts.at(static_cast<size_t>(signature.kind)) + signature.detail;
}

Signature signature_from(const std::string& text) {
  using enum Signature::Kind;
  for (const Signature::Kind kind : {fatal, crash, endless_in_opt, endless, wrong}) {
    const std::string start = to_text(Signature{kind});
    if (text.starts_with(start)) return {kind, text.substr(start.size())};
  }
  throw InputError(fmt::format("'{}' is not a signature", text));
}

std::optional<double> Blame::overlap(const Blame& other) const {
  if (blocks.empty() || other.blocks.empty() || library != other.library) return std::nullopt;
  const auto shared =
      std::ranges::count_if(blocks, [&](uint32_t block) { return std::ranges::binary_search(other.blocks, block); });
  return static_cast<double>(shared) / std::sqrt(static_cast<double>(blocks.size() * other.blocks.size()));
}

std::vector<Family> Cause::unusual() const {
  std::vector<Family> some = families;
  std::erase_if(some, [](const Family& family) { return family.everyday; });
  return some;
}

std::string Cause::pattern() const {
  const Setting& s = setting;
  return short_digest(*this,
                      fmt::format("{}\n{:d}{:d}{:d}{:d}{:d}{:d} {} {} {}", names_of(families), s.without_baseline,
                                  s.without_floats, s.scalable_unit, s.scalable_types, s.global_isel, s.optimized,
                                  static_cast<int>(s.element), fmt::join(s.features, ","), fmt::join(s.flags, " ")));
}

std::string Cause::id() const { return signature.is_telling() ? short_digest(*this, names_of(unusual())) : pattern(); }

Cause cause_of(const Kernel& reproducer, const Signature& signature) {
  const ir::Facts& facts = reproducer.ir.facts();
  Cause cause{.arch = reproducer.configuration.arch(),
              .signature = signature,
              .setting = setting_of(reproducer),
              .instructions = facts.kernel_instructions};
  std::set<Family> families;
  std::set<std::string> details;
  for (const auto& [op, spelling] : facts.operations) {
    if (!has(kScaffolding, op)) families.insert(family_of(op, spelling));
    details.emplace(spelling);
  }
  for (const ir::Type type : facts.types) details.insert(type.mangled());
  if (facts.streaming) families.insert({"streaming", true});
  cause.former_id = short_digest(cause, signature.is_telling() ? "" : names_of({families.begin(), families.end()}));
  if (facts.nontemporal) families.insert({"nontemporal"});
  // What it computes on the way to a call only gives the call its values.
  if (facts.convention && signature.is_wrong()) {
    cause.convention = facts.convention.text();
    families = {{cause.convention}};
    cause.setting.element = Setting::Element::integer;
  }
  cause.families.assign(families.begin(), families.end());
  cause.key = short_digest(cause, fmt::format("{} {}", cause.pattern(), fmt::join(details, " ")));
  return cause;
}

}  // namespace convfuzz
