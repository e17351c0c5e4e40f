// The targets' own intrinsics that tiles call.
#include <fmt/format.h>

#include "generator/tiles/builder.hpp"
#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz::tile {
namespace {

// They have had these names and types since this version.
constexpr int kSince = 10;

struct TargetRow {
  std::string_view family;
  std::string_view feature;
  /// The result and the operands. An immediate is n for any shift, s for one from 1 to 8, or t for a truth table.
  std::string_view types;
  std::string_view names;
  /// Each of these is T in turn. W has its lanes twice as wide, and P has half as many of those.
  std::string_view shapes = "-";
  std::string_view overloads;  ///< The types that end each name.
};

constexpr std::string_view kNeon = "aarch64.neon", kAll = "v8i8 v16i8 v4i16 v8i16 v2i32 v4i32",
                           kShort = "v8i8 v4i16 v2i32";

// clang-format off
constexpr TargetRow kTargetRows[] = {
    {"x86.sse2", "sse2", "v4i32 v8i16 v8i16", "pmadd.wd"},
    {"x86.sse2", "sse2", "v8i16 v8i16 v8i16", "pmulh.w pmulhu.w pavg.w psll.w psrl.w psra.w"},
    {"x86.sse2", "sse2", "v16i8 v8i16 v8i16", "packsswb.128 packuswb.128"},
    {"x86.sse2", "sse2", "v8i16 v4i32 v4i32", "packssdw.128"},
    {"x86.sse2", "sse2", "v2i64 v16i8 v16i8", "psad.bw"},
    {"x86.sse2", "sse2", "v16i8 v16i8 v16i8", "pavg.b"},
    {"x86.sse2", "sse2", "v8i16 v8i16 n", "psrai.w psrli.w pslli.w"},
    {"x86.sse2", "sse2", "v4i32 v4i32 n", "psrai.d psrli.d pslli.d"},
    {"x86.sse2", "sse2", "v2i64 v2i64 n", "psrli.q pslli.q"},
    {"x86.sse2", "sse2", "i32 v16i8", "pmovmskb.128"},
    {"x86.sse2", "sse2", "v4i32 v4f32", "cvtps2dq cvttps2dq"},
    {"x86.sse", "sse2", "i32 v4f32", "movmsk.ps"},
    {"x86.ssse3", "ssse3", "v8i16 v16i8 v16i8", "pmadd.ub.sw.128"},
    {"x86.ssse3", "ssse3", "v8i16 v8i16 v8i16", "pmul.hr.sw.128 phadd.w.128 phsub.w.128 phadd.sw.128 phsub.sw.128"},
    {"x86.ssse3", "ssse3", "v16i8 v16i8 v16i8", "pshuf.b.128 psign.b.128"},
    {"x86.ssse3", "ssse3", "v4i32 v4i32 v4i32", "phadd.d.128 phsub.d.128 psign.d.128"},
    {"x86.sse41", "sse4.1", "v8i16 v4i32 v4i32", "packusdw"},
    {"x86.sse41", "sse4.1", "v16i8 v16i8 v16i8 v16i8", "pblendvb"},
    {"x86.sse41", "sse4.1", "v4f32 v4f32 v4f32 v4f32", "blendvps"},
    {"x86.avx", "avx", "v8i32 v8f32", "cvt.ps2dq.256 cvtt.ps2dq.256"},
    {"x86.avx", "avx", "v8f32 v8f32 v8i32", "vpermilvar.ps.256"},
    {"x86.avx", "avx", "v4f32 v4f32 v4i32", "vpermilvar.ps"},
    {"x86.avx", "avx", "i32 v8f32", "movmsk.ps.256"},
    {"x86.avx2", "avx2", "v8i32 v16i16 v16i16", "pmadd.wd"},
    {"x86.avx2", "avx2", "v16i16 v32i8 v32i8", "pmadd.ub.sw"},
    {"x86.avx2", "avx2", "v16i16 v16i16 v16i16", "pmulh.w pmulhu.w pmul.hr.sw pavg.w phadd.w phsub.w phadd.sw phsub.sw"},
    {"x86.avx2", "avx2", "v32i8 v16i16 v16i16", "packsswb packuswb"},
    {"x86.avx2", "avx2", "v16i16 v8i32 v8i32", "packssdw packusdw"},
    {"x86.avx2", "avx2", "v4i64 v32i8 v32i8", "psad.bw"},
    {"x86.avx2", "avx2", "v32i8 v32i8 v32i8", "pshuf.b psign.b pavg.b"},
    {"x86.avx2", "avx2", "v32i8 v32i8 v32i8 v32i8", "pblendvb"},
    {"x86.avx2", "avx2", "v8i32 v8i32 v8i32", "phadd.d phsub.d permd psllv.d.256 psrlv.d.256 psrav.d.256"},
    {"x86.avx2", "avx2", "v4i32 v4i32 v4i32", "psllv.d psrlv.d psrav.d"},
    {"x86.avx2", "avx2", "v4i64 v4i64 v4i64", "psllv.q.256 psrlv.q.256"},
    {"x86.avx2", "avx2", "v8i32 v8i32 v4i32", "psll.d psrl.d psra.d"},
    {"x86.avx2", "avx2", "v16i16 v16i16 n", "psrai.w psrli.w pslli.w"},
    {"x86.avx2", "avx2", "v8i32 v8i32 n", "psrai.d psrli.d pslli.d"},
    {"x86.avx2", "avx2", "v4i64 v4i64 n", "psrli.q pslli.q"},
    {"x86.avx2", "avx2", "i32 v32i8", "pmovmskb"},
    {"x86.avx512", "avx512vl", "v4i32 v4i32 v4i32 v4i32 t", "pternlog.d.128"},
    {"x86.avx512", "avx512vl", "v8i32 v8i32 v8i32 v8i32 t", "pternlog.d.256"},
    {"x86.avx512", "avx512vl", "v16i32 v16i32 v16i32 v16i32 t", "pternlog.d.512"},
    {"x86.avx512", "avx512vl", "v4i64 v4i64 v4i64 v4i64 t", "pternlog.q.256"},
    {"x86.avx512", "avx512vl", "v8i16 v8i16 v8i16 v8i16", "vpermi2var.hi.128"},
    {"x86.avx512", "avx512vl", "v16i16 v16i16 v16i16 v16i16", "vpermi2var.hi.256"},
    {"x86.avx512", "avx512vl", "v32i16 v32i16 v32i16 v32i16", "vpermi2var.hi.512"},
    {"x86.avx512", "avx512vl", "v8i32 v8i32 v8i32 v8i32", "vpermi2var.d.256"},
    {"x86.avx512", "avx512vl", "v16i32 v16i32 v16i32 v16i32", "vpermi2var.d.512"},
    {"x86.avx512", "avx512vl", "v16i16 v16i16 v16i16", "permvar.hi.256 psllv.w.256 psrlv.w.256 psrav.w.256"},
    {"x86.avx512", "avx512vl", "v4i64 v4i64 v4i64", "permvar.di.256 psrav.q.256"},
    {"x86.avx512", "avx512vl", "v16i32 v16i32 v16i32", "permvar.si.512 psllv.d.512 psrav.d.512"},
    {"x86.avx512", "avx512bw", "v16i32 v32i16 v32i16", "pmaddw.d.512"},
    {"x86.avx512", "avx512bw", "v32i16 v64i8 v64i8", "pmaddubs.w.512"},
    {"x86.avx512", "avx512bw", "v32i16 v32i16 v32i16", "pmulh.w.512 pmulhu.w.512 pmul.hr.sw.512 permvar.hi.512"},
    {"x86.avx512", "avx512bw", "v64i8 v64i8 v64i8", "pshuf.b.512 pavg.b.512"},
    {"x86.avx512", "avx512bw", "v64i8 v32i16 v32i16", "packsswb.512 packuswb.512"},
    {"x86.avx512", "avx512bw", "v32i16 v16i32 v16i32", "packssdw.512 packusdw.512"},
    {"x86.avx512", "avx512bw", "v8i64 v64i8 v64i8", "psad.bw.512"},
    {"x86.avx512", "avx512vnni", "v8i32 v8i32 v8i32 v8i32", "vpdpbusd.256 vpdpbusds.256 vpdpwssd.256"},
    {"x86.avx512", "avx512vnni", "v16i32 v16i32 v16i32 v16i32", "vpdpbusd.512 vpdpwssd.512 vpdpwssds.512"},
    {kNeon, "neon", "T T T", "sabd uabd shadd uhadd srhadd urhadd shsub uhsub addp sminp umaxp", kAll, "T"},
    {kNeon, "neon", "T T T", "sshl ushl srshl urshl sqshl uqshl sqrshl sqadd uqadd sqsub uqsub", kAll, "T"},
    {kNeon, "neon", "T T T", "sshl ushl srshl urshl sqshl sqadd uqsub addp", "v2i64", "T"},
    {kNeon, "neon", "T T T", "sqdmulh sqrdmulh", "v4i16 v8i16 v2i32 v4i32", "T"},
    {kNeon, "neon", "T T", "abs sqabs sqneg", kAll, "T"},
    {kNeon, "neon", "W T T", "smull umull", kShort, "W"},
    {kNeon, "neon", "W T T", "sqdmull", "v4i16 v2i32", "W"},
    {kNeon, "neon", "T W", "sqxtn uqxtn sqxtun", kShort, "T"},
    {kNeon, "neon", "T W W", "raddhn rsubhn", kShort, "T"},
    {kNeon, "neon", "T W s", "rshrn sqshrn uqshrn sqrshrn uqrshrn sqshrun sqrshrun", kShort, "T"},
    {kNeon, "neon", "P T", "saddlp uaddlp", "v8i8 v16i8 v4i16 v8i16 v4i32", "P T"},
    {kNeon, "neon", "i32 T", "saddv uaddv sminv umaxv", "v2i32 v4i32", "i32 T"},
    {kNeon, "neon", "T v16i8 T", "tbl1", "v8i8 v16i8", "T"},
    {kNeon, "neon", "T v16i8 v16i8 T", "tbl2", "v8i8 v16i8", "T"},
    {kNeon, "neon", "T T v16i8 T", "tbx1", "v8i8 v16i8", "T"},
    {kNeon, "neon", "v4i32 v4f32", "fcvtns fcvtas fcvtms fcvtpu fcvtzu", "-", "v4i32 v4f32"},
    {kNeon, "dotprod", "v4i32 v4i32 v16i8 v16i8", "sdot udot", "-", "v4i32 v16i8"},
    {kNeon, "dotprod", "v2i32 v2i32 v8i8 v8i8", "sdot udot", "-", "v2i32 v8i8"},
};
// clang-format on

Type unmangled(const std::string& word) {
  const size_t kind = word.find_first_of("if");
  const Type lane = word[kind] == 'f' ? Type::f32() : Type::integer(std::stoi(word.substr(kind + 1)));
  return lane.with_lanes(kind == 0 ? 0 : std::stoi(word.substr(1)));
}

std::vector<std::string> spelled_out(std::string_view types, const std::string& shape) {
  std::vector<std::string> words = split(types);
  for (std::string& word : words) {
    if (word != "T" && word != "W" && word != "P") continue;
    const Type type = unmangled(shape);
    word = Type::integer(type.bits * (word == "T" ? 1 : 2)).with_lanes(type.lanes / (word == "P" ? 2 : 1)).mangled();
  }
  return words;
}

struct Intrinsic {
  ir::Name callee;
  std::string_view feature;
  std::vector<std::string> types;
  Type first_operand = unmangled(types[1]);
};

const std::vector<Intrinsic>& all_intrinsics() {
  static const std::vector<Intrinsic> all = [] {
    std::vector<Intrinsic> made;
    for (const TargetRow& row : kTargetRows) {
      for (const std::string& shape : split(row.shapes)) {
        std::string ending;
        for (const std::string& type : spelled_out(row.overloads, shape)) ending += "." + type;
        for (const std::string& name : split(row.names))
          made.push_back({ir::Name(fmt::format("@llvm.{}.{}{}", row.family, name, ending)), row.feature,
                          spelled_out(row.types, shape)});
      }
    }
    return made;
  }();
  return all;
}

}  // namespace

bool has_target_intrinsic(const Dialect& dialect, ir::Name callee) {
  const auto found = std::ranges::find(all_intrinsics(), callee, &Intrinsic::callee);
  return found != all_intrinsics().end() && dialect.version >= kSince &&
         has_feature(dialect.configuration, found->feature);
}

Value call_target_intrinsic(TileBuilder& builder, const Value& value) {
  const auto features = enabled_features(builder.dialect.configuration);
  std::vector<const Intrinsic*> available, fitting;
  for (const Intrinsic& intrinsic : all_intrinsics()) {
    if (builder.dialect.version < kSince || !features.contains(intrinsic.feature)) continue;
    available.push_back(&intrinsic);
    if (intrinsic.first_operand == value.type) fitting.push_back(&intrinsic);
  }
  if (available.empty()) return value;
  const Intrinsic* chosen = builder.random.pick(!fitting.empty() && builder.random.percent(80) ? fitting : available);
  ir::Instruction call{.op = Op::target_intrinsic, .type = unmangled(chosen->types[0]), .callee = chosen->callee};
  for (const std::string& type : std::span(chosen->types).subspan(1)) {
    call.operands.push_back(type == "n"                                ? word(builder.random.between(0, 33))
                            : type == "s"                              ? word(builder.random.between(1, 8))
                            : type == "t"                              ? word(builder.random.between(0, 255))
                            : call.operands.empty()                    ? builder.fit(value, unmangled(type))
                            : call.operands[0].type == unmangled(type) ? builder.like(call.operands[0])
                                                                       : builder.operand(unmangled(type)));
  }
  return builder.add(std::move(call));
}

}  // namespace convfuzz::tile
