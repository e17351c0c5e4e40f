#include "targets/intrinsics.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "targets/features.hpp"

namespace convfuzz {
namespace {

struct IntrinsicRow {
  std::string_view family;
  std::string_view features;  ///< Alternatives are parted by '|'.
  int since;
  /// The result and the operands. An immediate is n for any shift, s for one from 1 to 8, or t for a truth table.
  std::string_view types;
  std::string_view names;
  /// Each of these is T in turn. W has its lanes twice as wide, and P has half as many of those.
  std::string_view shapes = "-";
  std::string_view overloads;  ///< The types that end each name.
  bool rounds_its_own_way = false;
};

constexpr std::string_view kNeon = "aarch64.neon", kAll = "v8i8 v16i8 v4i16 v8i16 v2i32 v4i32",
                           kShort = "v8i8 v4i16 v2i32", kVnniInHalves = "avx512vnni avx512vl | avxvnni";
constexpr bool kRounds = true;

// clang-format off
constexpr IntrinsicRow kIntrinsicRows[] = {
    {"x86.sse2", "sse2", 6, "v4i32 v8i16 v8i16", "pmadd.wd"},
    {"x86.sse2", "sse2", 10, "v8i16 v8i16 v8i16", "pmulh.w pmulhu.w pavg.w psll.w psrl.w psra.w"},
    {"x86.sse2", "sse2", 10, "v16i8 v8i16 v8i16", "packsswb.128 packuswb.128"},
    {"x86.sse2", "sse2", 10, "v8i16 v4i32 v4i32", "packssdw.128"},
    {"x86.sse2", "sse2", 10, "v2i64 v16i8 v16i8", "psad.bw"},
    {"x86.sse2", "sse2", 10, "v16i8 v16i8 v16i8", "pavg.b"},
    {"x86.sse2", "sse2", 10, "v8i16 v8i16 n", "psrai.w psrli.w pslli.w"},
    {"x86.sse2", "sse2", 10, "v4i32 v4i32 n", "psrai.d psrli.d pslli.d"},
    {"x86.sse2", "sse2", 10, "v2i64 v2i64 n", "psrli.q pslli.q"},
    {"x86.sse2", "sse2", 10, "i32 v16i8", "pmovmskb.128"},
    {"x86.sse2", "sse2", 10, "v4i32 v4f32", "cvtps2dq cvttps2dq"},
    {"x86.sse", "sse2", 10, "i32 v4f32", "movmsk.ps"},
    {"x86.ssse3", "ssse3", 6, "v8i16 v16i8 v16i8", "pmadd.ub.sw.128"},
    {"x86.ssse3", "ssse3", 10, "v8i16 v8i16 v8i16", "pmul.hr.sw.128 phadd.w.128 phsub.w.128 phadd.sw.128 phsub.sw.128"},
    {"x86.ssse3", "ssse3", 10, "v16i8 v16i8 v16i8", "pshuf.b.128 psign.b.128"},
    {"x86.ssse3", "ssse3", 10, "v4i32 v4i32 v4i32", "phadd.d.128 phsub.d.128 psign.d.128"},
    {"x86.sse41", "sse4.1", 10, "v8i16 v4i32 v4i32", "packusdw"},
    {"x86.sse41", "sse4.1", 10, "v16i8 v16i8 v16i8 v16i8", "pblendvb"},
    {"x86.sse41", "sse4.1", 10, "v4f32 v4f32 v4f32 v4f32", "blendvps"},
    {"x86.avx", "avx", 10, "v8i32 v8f32", "cvt.ps2dq.256 cvtt.ps2dq.256"},
    {"x86.avx", "avx", 10, "v8f32 v8f32 v8i32", "vpermilvar.ps.256"},
    {"x86.avx", "avx", 10, "v4f32 v4f32 v4i32", "vpermilvar.ps"},
    {"x86.avx", "avx", 10, "i32 v8f32", "movmsk.ps.256"},
    {"x86.avx2", "avx2", 6, "v8i32 v16i16 v16i16", "pmadd.wd"},
    {"x86.avx2", "avx2", 6, "v16i16 v32i8 v32i8", "pmadd.ub.sw"},
    {"x86.avx2", "avx2", 10, "v16i16 v16i16 v16i16", "pmulh.w pmulhu.w pmul.hr.sw pavg.w phadd.w phsub.w phadd.sw phsub.sw"},
    {"x86.avx2", "avx2", 10, "v32i8 v16i16 v16i16", "packsswb packuswb"},
    {"x86.avx2", "avx2", 10, "v16i16 v8i32 v8i32", "packssdw packusdw"},
    {"x86.avx2", "avx2", 10, "v4i64 v32i8 v32i8", "psad.bw"},
    {"x86.avx2", "avx2", 10, "v32i8 v32i8 v32i8", "pshuf.b psign.b pavg.b"},
    {"x86.avx2", "avx2", 10, "v32i8 v32i8 v32i8 v32i8", "pblendvb"},
    {"x86.avx2", "avx2", 10, "v8i32 v8i32 v8i32", "phadd.d phsub.d permd psllv.d.256 psrlv.d.256 psrav.d.256"},
    {"x86.avx2", "avx2", 10, "v4i32 v4i32 v4i32", "psllv.d psrlv.d psrav.d"},
    {"x86.avx2", "avx2", 10, "v4i64 v4i64 v4i64", "psllv.q.256 psrlv.q.256"},
    {"x86.avx2", "avx2", 10, "v8i32 v8i32 v4i32", "psll.d psrl.d psra.d"},
    {"x86.avx2", "avx2", 10, "v16i16 v16i16 n", "psrai.w psrli.w pslli.w"},
    {"x86.avx2", "avx2", 10, "v8i32 v8i32 n", "psrai.d psrli.d pslli.d"},
    {"x86.avx2", "avx2", 10, "v4i64 v4i64 n", "psrli.q pslli.q"},
    {"x86.avx2", "avx2", 10, "i32 v32i8", "pmovmskb"},
    {"x86.avx512", "avx512vl", 10, "v4i32 v4i32 v4i32 v4i32 t", "pternlog.d.128"},
    {"x86.avx512", "avx512vl", 10, "v8i32 v8i32 v8i32 v8i32 t", "pternlog.d.256"},
    {"x86.avx512", "avx512vl", 10, "v16i32 v16i32 v16i32 v16i32 t", "pternlog.d.512"},
    {"x86.avx512", "avx512vl", 10, "v4i64 v4i64 v4i64 v4i64 t", "pternlog.q.256"},
    {"x86.avx512", "avx512vl", 10, "v8i16 v8i16 v8i16 v8i16", "vpermi2var.hi.128"},
    {"x86.avx512", "avx512vl", 10, "v16i16 v16i16 v16i16 v16i16", "vpermi2var.hi.256"},
    {"x86.avx512", "avx512vl", 10, "v32i16 v32i16 v32i16 v32i16", "vpermi2var.hi.512"},
    {"x86.avx512", "avx512vl", 10, "v8i32 v8i32 v8i32 v8i32", "vpermi2var.d.256"},
    {"x86.avx512", "avx512vl", 10, "v16i32 v16i32 v16i32 v16i32", "vpermi2var.d.512"},
    {"x86.avx512", "avx512vl", 10, "v16i16 v16i16 v16i16", "permvar.hi.256 psllv.w.256 psrlv.w.256 psrav.w.256"},
    {"x86.avx512", "avx512vl", 10, "v4i64 v4i64 v4i64", "permvar.di.256 psrav.q.256"},
    {"x86.avx512", "avx512vl", 10, "v16i32 v16i32 v16i32", "permvar.si.512 psllv.d.512 psrav.d.512"},
    {"x86.avx512", "avx512bw", 8, "v16i32 v32i16 v32i16", "pmaddw.d.512"},
    {"x86.avx512", "avx512bw", 8, "v32i16 v64i8 v64i8", "pmaddubs.w.512"},
    {"x86.avx512", "avx512bw", 10, "v32i16 v32i16 v32i16", "pmulh.w.512 pmulhu.w.512 pmul.hr.sw.512 permvar.hi.512"},
    {"x86.avx512", "avx512bw", 10, "v64i8 v64i8 v64i8", "pshuf.b.512 pavg.b.512"},
    {"x86.avx512", "avx512bw", 10, "v64i8 v32i16 v32i16", "packsswb.512 packuswb.512"},
    {"x86.avx512", "avx512bw", 10, "v32i16 v16i32 v16i32", "packssdw.512 packusdw.512"},
    {"x86.avx512", "avx512bw", 10, "v8i64 v64i8 v64i8", "psad.bw.512"},
    {"x86.avx512", kVnniInHalves, 8, "v8i32 v8i32 v8i32 v8i32", "vpdpbusd.256 vpdpbusds.256 vpdpwssd.256"},
    {"x86.avx512", "avx512vnni", 8, "v16i32 v16i32 v16i32 v16i32", "vpdpbusd.512 vpdpwssd.512 vpdpwssds.512"},
    {"x86.avx512", kVnniInHalves, 8, "v4i32 v4i32 v4i32 v4i32", "vpdpbusd.128 vpdpwssd.128"},
    {"x86.avx512bf16", "avx512bf16", 10, "v16f32 v16f32 v16i32 v16i32", "dpbf16ps.512", "-", "", kRounds},
    {kNeon, "neon", 10, "T T T", "sabd uabd shadd uhadd srhadd urhadd shsub uhsub addp sminp umaxp", kAll, "T"},
    {kNeon, "neon", 10, "T T T", "sshl ushl srshl urshl sqshl uqshl sqrshl sqadd uqadd sqsub uqsub", kAll, "T"},
    {kNeon, "neon", 10, "T T T", "sshl ushl srshl urshl sqshl sqadd uqsub addp", "v2i64", "T"},
    {kNeon, "neon", 10, "T T T", "sqdmulh sqrdmulh", "v4i16 v8i16 v2i32 v4i32", "T"},
    {kNeon, "neon", 10, "T T", "abs sqabs sqneg", kAll, "T"},
    {kNeon, "neon", 6, "W T T", "smull umull", kShort, "W"},
    {kNeon, "neon", 10, "W T T", "sqdmull", "v4i16 v2i32", "W"},
    {kNeon, "neon", 10, "T W", "sqxtn uqxtn sqxtun", kShort, "T"},
    {kNeon, "neon", 10, "T W W", "raddhn rsubhn", kShort, "T"},
    {kNeon, "neon", 10, "T W s", "rshrn sqshrn uqshrn sqrshrn uqrshrn sqshrun sqrshrun", kShort, "T"},
    {kNeon, "neon", 6, "P T", "saddlp uaddlp", "v8i8 v16i8 v4i16 v8i16 v4i32", "P T"},
    {kNeon, "neon", 10, "i32 T", "saddv uaddv sminv umaxv", "v2i32 v4i32", "i32 T"},
    {kNeon, "neon", 10, "T v16i8 T", "tbl1", "v8i8 v16i8", "T"},
    {kNeon, "neon", 10, "T v16i8 v16i8 T", "tbl2", "v8i8 v16i8", "T"},
    {kNeon, "neon", 10, "T T v16i8 T", "tbx1", "v8i8 v16i8", "T"},
    {kNeon, "neon", 10, "v4i32 v4f32", "fcvtns fcvtas fcvtms fcvtpu fcvtzu", "-", "v4i32 v4f32"},
    {kNeon, "dotprod", 8, "v4i32 v4i32 v16i8 v16i8", "sdot udot", "-", "v4i32 v16i8"},
    {kNeon, "dotprod", 8, "v2i32 v2i32 v8i8 v8i8", "sdot udot", "-", "v2i32 v8i8"},
    {kNeon, "i8mm", 11, "v4i32 v4i32 v16i8 v16i8", "usdot smmla ummla usmmla", "-", "v4i32 v16i8"},
    {kNeon, "bf16", 12, "v4f32 v4f32 v8bf16 v8bf16", "bfdot", "-", "v4f32 v8bf16", kRounds},
    {kNeon, "fp16fml", 8, "v4f32 v4f32 v8f16 v8f16", "fmlal fmlal2", "-", "v4f32 v8f16", kRounds},
    {"aarch64.sve", "sve", 10, "nxv4i32 nxv4i32 nxv16i8 nxv16i8", "sdot udot", "-", "nxv4i32"},
    {"aarch64.sve", "sve", 10, "nxv2i64 nxv2i64 nxv8i16 nxv8i16", "sdot udot", "-", "nxv2i64"},
};
// clang-format on

ir::Type unmangled(const std::string& word) {
  const size_t kind = word.find_first_of("ifb");
  const std::string lane = word.substr(kind);
  ir::Type type = lane == "f32"    ? ir::Type::f32()
                  : lane == "f16"  ? ir::Type::f16()
                  : lane == "bf16" ? ir::Type::bf16()
                                   : ir::Type::integer(std::stoi(lane.substr(1)));
  if (kind > 0) type.lanes = std::stoi(word.substr(word.find('v') + 1));
  type.scalable = word.starts_with("nx");
  return type;
}

TargetIntrinsic::Operand operand_of(const std::string& word, const std::string& shape) {
  if (word == "n" || word == "s" || word == "t")
    return {ir::Type::integer(32), word == "n" ? std::pair(0, 33) : word == "s" ? std::pair(1, 8) : std::pair(0, 255)};
  if (word != "T" && word != "W" && word != "P") return {unmangled(word)};
  const ir::Type type = unmangled(shape);
  return {ir::Type::integer(type.bits * (word == "T" ? 1 : 2)).with_lanes(type.lanes / (word == "P" ? 2 : 1))};
}

void add_intrinsics(const IntrinsicRow& row, const std::string& shape, std::vector<TargetIntrinsic>& all) {
  TargetIntrinsic made{.since = row.since, .rounds_its_own_way = row.rounds_its_own_way};
  for (const std::string& word : split(row.types)) made.operands.push_back(operand_of(word, shape));
  made.result = made.operands.front().type;
  made.operands.erase(made.operands.begin());
  for (const std::string& alternative : split(row.features, "|")) made.features.push_back(split(alternative));
  std::string ending;
  for (const std::string& word : split(row.overloads)) ending += "." + operand_of(word, shape).type.mangled();
  for (const std::string& name : split(row.names))
    all.emplace_back(made).callee = ir::Name(fmt::format("@llvm.{}.{}{}", row.family, name, ending));
}

}  // namespace

std::span<const TargetIntrinsic> target_intrinsics() {
  static const std::vector<TargetIntrinsic> all = [] {
    std::vector<TargetIntrinsic> made;
    for (const IntrinsicRow& row : kIntrinsicRows) {
      for (const std::string& shape : split(row.shapes)) add_intrinsics(row, shape, made);
    }
    return made;
  }();
  return all;
}

const TargetIntrinsic* find_intrinsic(ir::Name callee) {
  const auto all = target_intrinsics();
  const auto found = std::ranges::find(all, callee, &TargetIntrinsic::callee);
  return found == all.end() ? nullptr : &*found;
}

// What goes with a removed feature differs between versions, and so does whether adding an AVX-512 feature to a CPU
// gives it 512-bit registers.
CertainFeatures::CertainFeatures(const Configuration& configuration) {
  const auto removes = [](const std::string& feature) { return feature.starts_with('-'); };
  if (has_foreign_cpu(configuration) || std::ranges::any_of(configuration.features, removes)) return;
  features_ = enabled_features(configuration);
  if (configuration.features.empty()) return;
  const auto own = enabled_features({.triple = configuration.triple, .cpu = configuration.cpu});
  std::erase_if(features_, [&](std::string_view name) { return name.starts_with("avx512") && !own.contains(name); });
}

bool CertainFeatures::allow(const TargetIntrinsic& intrinsic) const {
  return std::ranges::any_of(intrinsic.features, [&](const std::vector<std::string>& needed) {
    return std::ranges::all_of(needed, [&](const std::string& name) { return features_.contains(name); });
  });
}

}  // namespace convfuzz
