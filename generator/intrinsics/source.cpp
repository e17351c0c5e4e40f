// The source `intrinsics`: dataflow around any pure target intrinsic that the newest toolchain declares. No table says
// which CPU has one or what it means. It is used, with those types and immediates, where a call by itself compiles
// and runs, and the interpreter follows it. What such a call gives is thus taken as its meaning.
#include "generator/tiles/source.hpp"

#include <fmt/format.h>

#include "generator/tiles/vocabulary.hpp"
#include "ir/model/arithmetic.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"
#include "targets/intrinsics.hpp"

namespace convfuzz {
namespace intrinsics {
namespace {

using namespace tile;

constexpr size_t kInBatch = 100;
constexpr int kMostProbes = 3, kMostDraws = 200;

/// "llvm.x86.avx512" with the kind of CPU: intrinsics that mostly can or cannot be used there together.
std::string family_of(std::string_view name, const Configuration& configuration) {
  const size_t end = name.find('.', name.find('.', std::string_view("llvm.").size()) + 1);
  return fmt::format("{} {:d}{:d}{:d}", name.substr(0, end), has_scalable_vectors(configuration),
                     has_feature(configuration, "avx2"), has_feature(configuration, "avx512f"));
}

/// An overloaded intrinsic is meant only for types that one register holds, though it may compile for others by luck.
bool needs_legalizing(Type type) {
  const int size = type.bits * type.lanes;
  return type.is_vector() && type.bits > 1 && (type.bits < 8 || (size != 128 && (size != 64 || type.scalable)));
}

/// The same for a scalar that comes of a vector: it is one lane, or an i32 for narrower integers.
bool is_misused(const ir::Function& form) {
  const auto vector =
      std::ranges::find_if(form.parameters, [](const Value& one) { return one.type.is_vector() && one.type.bits > 1; });
  const bool reduces = vector != form.parameters.end() && form.type.is_numeric() && !form.type.is_vector();
  const bool fits = !reduces || form.type == vector->type.element() ||
                    (form.type == kWord && vector->type.is_integer() && vector->type.bits < 32);
  return !fits || form.signature().contains(needs_legalizing);
}

/// Where the same operands can give a scalar, LLVM has only left the result's type open, and no vector is meant.
/// Misused forms must be gone by now: a conversion is declared with a scalar result too, and is meant for vectors.
void drop_vectors_for_scalars(std::vector<ir::Function>& forms) {
  std::vector<ir::Function> scalar = forms;
  std::erase_if(scalar, [](const ir::Function& form) { return form.type.is_vector(); });
  std::erase_if(forms, [&](const ir::Function& form) {
    return form.type.is_vector() && std::ranges::any_of(scalar, [&](const ir::Function& other) {
             return std::ranges::equal(form.parameters, other.parameters, {}, &Value::type, &Value::type);
           });
  });
}

/// Tiles draw some in types that LLVM has since changed, and still reads. Two forms must never meet in one module.
bool has_other_form(const ir::Function& form) {
  const TargetIntrinsic* row = find_intrinsic(form.name);
  return row != nullptr &&
         !std::ranges::equal(row->operands, form.parameters, {}, &TargetIntrinsic::Operand::type, &Value::type);
}

bool is_constant_only(const Value& parameter) { return has(parameter.attributes, ir::Attribute("immarg")); }

/// Constant, the same in all lanes, known in some lanes or bits, or anything.
Value draw_operand(TileBuilder& b, Type type) {
  const int way = b.random.between(0, 99);
  if (way < 22) return draw_constant(b, type);
  if (way < 30 && type.is_vector()) return b.splat(b.input(type.element()), type);
  if (way < 40 && type.is_vector()) return b.fit(put_lanes(b, draw_constant(b, type)), type);
  if (way < 62) return b.fit(grow(b, b.input(type)), type);
  return b.operand(type, 0);
}

/// `call` has its constant operands, and only the types of the others.
Tile draw_around(ir::Instruction call, const Dialect& dialect, bool is_bare, Dice random) {
  TileBuilder b(dialect, random);
  for (Value& operand : call.operands) {
    if (operand.kind == Value::Kind::none) operand = is_bare ? b.input(operand.type) : draw_operand(b, operand.type);
  }
  Value value = b.add(std::move(call));
  if (value.type.kind == Type::Kind::structure) {
    const int field = random.between(0, static_cast<int>(value.type.members().size()) - 1);
    value = b.add({{}, extractvalue, value.type.members()[field], {value, word(field)}});
  }
  if (!is_bare && value.type.is_vector() && random.percent(chance::kIntrinsicPartlyUsed))
    value = value.type.scalable || random.coin() ? take_lane(b, value) : rearrange(b, value);
  for (int rows = is_bare ? 0 : random.pick({0, 1, 1, 2}); rows > 0; --rows) value = grow(b, value);
  b.output(value);
  return b.finish();
}

class IntrinsicSource : public TileSource {
 public:
  using TileSource::TileSource;

  Batch draw(Dice random) override {
    Dialect dialect = setup_.draw_dialect(random.pick(setup_.targets), setup_.versions.back(), random);
    dialect.setting = {};
    dialect.scalable = has_scalable_vectors(dialect.configuration) && dialect.allows(ir::Instruction{.op = vscale});
    const std::vector<std::string>& names = names_for(dialect.configuration.arch());
    for (int draws = 0, probes = 0; !names.empty() && draws < kMostDraws && probes < kMostProbes; ++draws) {
      const std::string& name = random.pick(names);
      Record& record = records_[family_of(name, dialect.configuration)];
      if (random.below(record.tries + 1) > record.usable) continue;
      ++probes;
      ++record.tries;
      if (std::optional<Batch> batch = batch_around(name, dialect, random)) {
        ++record.usable;
        return std::move(*batch);
      }
    }
    return {};
  }

  std::optional<double> fixed_share() override {
    const auto has_any = [&](const Target& target) { return !names_for(target.arch).empty(); };
    return std::ranges::any_of(setup_.targets, has_any) ? std::nullopt : std::optional(0.0);
  }
  bool can_mutate(const Kernel& /*kernel*/) const override { return false; }
  void learn_from(const Kernel& /*kernel*/, Dice /*random*/) override {}

 private:
  struct Record {
    size_t tries = 0;
    size_t usable = 0;
  };

  const std::vector<std::string>& names_for(Arch arch) {
    const auto [entry, is_new] = names_.try_emplace(arch);
    if (is_new && setup_.intrinsics) entry->second = setup_.intrinsics->pure_names(arch);
    return entry->second;
  }

  std::optional<Batch> batch_around(const std::string& name, Dialect dialect, Dice random) const {
    std::vector<ir::Function> forms = setup_.intrinsics->declarations(name);
    if (forms.size() > 1) std::erase_if(forms, is_misused);
    drop_vectors_for_scalars(forms);
    std::erase_if(forms, has_other_form);
    if (forms.empty()) return std::nullopt;
    const ir::Function& form = random.pick(forms);
    ir::Instruction call{.op = target_intrinsic, .type = form.type, .callee = form.name};
    for (const Value& parameter : form.parameters) {
      const Bits immediate = random.below(random.pick({2, 4, 8, 16, 256}));
      call.operands.push_back(is_constant_only(parameter)
                                  ? Value::number(parameter.type, ir::truncate(immediate, parameter.type.bits))
                                  : Value{parameter.type});
    }
    form.signature().contains([&](Type type) {
      if (type.is_float() && type.bits == 16) dialect.short_float = type.element();
      return false;
    });
    if (!dialect.allows(form.type) || !std::ranges::all_of(call.operands, [&](const Value& one) {
          return one.type.is_numeric() && dialect.allows(one.type);
        }))
      return std::nullopt;
    dialect.scalable = form.signature().contains([](Type type) { return type.scalable; });
    dialect.intrinsics = {form.name};
    dialect.processor = setup_.intrinsics->processor(dialect.configuration);
    const std::optional<Part> bare = defined_part_of(draw_around(call, dialect, true, random), dialect, random.next());
    if (!bare || !setup_.intrinsics->is_right(*bare, dialect.configuration)) return std::nullopt;
    const bool is_exact = std::ranges::any_of(setup_.targets, &Target::is_exact);
    if (!is_exact && random.percent(chance::kIntrinsicThroughOpt)) dialect.configuration.opt = {"-O2"};
    return batch_of(dialect, kInBatch, random, [&] { return draw_around(call, dialect, false, random); });
  }

  std::map<Arch, std::vector<std::string>> names_;
  std::map<std::string, Record> records_;  ///< For each family.
};

}  // namespace
}  // namespace intrinsics

std::unique_ptr<Source> make_intrinsic_source(const SourceSetup& setup) {
  return std::make_unique<intrinsics::IntrinsicSource>(setup);
}

}  // namespace convfuzz
