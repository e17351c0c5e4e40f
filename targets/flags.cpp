#include "targets/flags.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

/// "-name", "--name" or "-name=value", taken apart.
struct Flag {
  std::string_view name;
  std::string_view value;

  explicit Flag(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('-'), text.size()));
    name = text.substr(0, text.find('='));
    value = text.substr(std::min(name.size() + 1, text.size()));
  }
  bool is_off() const { return has(std::array{"0", "false", "off", "on", "ieee"}, value); }
};

constexpr std::pair<std::string_view, ir::Flags> kLicences[] = {
    {"fp-contract", ir::kContract},
    {"enable-unsafe-fp-math", ir::kFastMath},
    {"force-vector-width", ir::kReassociate},  // As a loop's hint does, it lets the vectorizer reorder sums.
    {"enable-no-infs-fp-math", ir::kNoInfinities},
    {"enable-no-nans-fp-math", ir::kNoNans},
    {"enable-no-signed-zeros-fp-math", ir::kNoSignedZeros},
    {"enable-approx-func-fp-math", ir::kApproximate},
    {"denormal-fp-math", ir::kFlushesSubnormals},
    {"denormal-fp-math-f32", ir::kFlushesSubnormals},
};

// From here on only instructions can say that they meet no NaN.
constexpr int kNoNansFlagUntil = 23;

// These change how code is made, and never what a right program computes.
constexpr std::string_view kHarmless =
    "global-isel global-isel-abort fast-isel relocation-model code-model "
    "frame-pointer function-sections data-sections filetype asm-verbose "
    "show-mc-encoding regalloc optimize-regalloc enable-misched "
    "enable-post-misched opt-bisect-limit opt-disable debug-counter trap-unreachable opaque-pointers "
    "enable-no-trapping-fp-math O0 O1 O2 O3 Os Oz "
    "force-vector-interleave force-streaming-compatible force-ordered-reductions scalable-vectorization "
    "enable-interleaved-mem-accesses enable-masked-interleaved-mem-accesses enable-epilogue-vectorization "
    "enable-early-exit-vectorization enable-cond-stores-vec enable-machine-outliner enable-ipra enable-shrink-wrap "
    "enable-subreg-liveness enable-tail-merge enable-pipeliner unique-section-names no-integrated-as";
// So do all flags of these families, which tune one pass or turn it off.
constexpr std::string_view kHarmlessFamilies =
    "aarch64- x86- sve- slp- vectorize- vectorizer- vector-combine- epilogue-vectorization- prefer- force-target- "
    "force-tail-folding- unroll- runtime- lsr- instcombine- combiner- machine-combiner- misched- post-RA- pre-RA- "
    "tail-dup- tail-merge- block-placement- align- max-interleave- min-jump- max-jump- fast-isel- verify- "
    "disable-cgp disable-machine- disable-post disable-sched- disable-x86- disable-loop- disable-early- disable-tail- "
    "disable-ifcvt- disable-lsr disable-peephole disable-copyprop disable-branch-fold disable-block-placement "
    "disable-constant-hoisting disable-complex-addr-modes disable-select-optimize disable-type-promotion "
    "disable-vector-combine disable-binop- disable-interleaved- disable-licm- disable-lftr disable-simplify-libcalls "
    "disable-fp-elim disable-red-zone disable-symbolication";

// The passes that keep a program's meaning, with the pipelines and adaptors that hold them. One that instruments code,
// or that takes functions away, does not. Before LLVM 14 each was a flag of its own.
constexpr std::string_view kKeepingPasses =
    "default lto thinlto lto-pre-link thinlto-pre-link module cgscc function loop loop-mssa devirt repeat require "
    "invalidate verify adce aggressive-instcombine alignment-from-assumptions alloc-token always-inline "
    "annotation-remarks annotation2metadata argpromotion bdce break-crit-edges called-value-propagation "
    "callsite-splitting canonicalize-aliases cg-profile chr codegenprepare consthoist constmerge "
    "constraint-elimination coro-annotation-elide coro-cleanup coro-cond coro-early coro-elide coro-split "
    "correlated-propagation dce deadargelim dfa-jump-threading div-rem-pairs drop-unnecessary-assumes dse early-cse "
    "early-cse-memssa ee-instrument elim-avail-extern expand-memcmp expand-reductions "
    "extra-simple-loop-unswitch-passes "
    "flattencfg float2int forceattrs function-attrs globaldce globalopt globalsplit gvn gvn-hoist gvn-sink indvars "
    "infer-alignment inferattrs inject-tli-mappings inline instcombine instnamer instsimplify interleaved-access "
    "interleaved-load-combine ipsccp irce jump-threading lcssa libcalls-shrinkwrap licm load-store-vectorizer "
    "loop-deletion loop-distribute loop-flatten loop-fusion loop-idiom loop-idiom-vectorize loop-instsimplify "
    "loop-interchange loop-load-elim loop-reduce loop-rotate loop-simplify loop-simplifycfg loop-sink loop-unroll "
    "loop-unroll-and-jam loop-unroll-full loop-vectorize loop-versioning lower-constant-intrinsics lower-expect "
    "lower-switch mem2reg memcpyopt memprof-remove-attributes mergefunc mergeicmps mldst-motion move-auto-init "
    "nary-reassociate newgvn openmp-opt openmp-opt-cgscc reassociate recompute-globalsaa reg2mem "
    "rel-lookup-table-converter rpo-function-attrs scalarize-masked-mem-intrin scalarizer sccp "
    "separate-const-offset-from-gep simple-loop-unswitch simplifycfg sink slp-vectorizer slsr speculative-execution "
    "sroa tailcallelim transform-warning typepromotion vector-combine";

bool keeps_meaning(const Flag& flag) {
  static const std::vector<std::string> harmless = split(kHarmless), passes = split(kKeepingPasses);
  static const std::vector<std::string> families = split(kHarmlessFamilies);
  if (flag.name != "passes" && flag.name != "p")
    return has(harmless, flag.name) || has(passes, flag.name) ||
           std::ranges::any_of(families, [&](const std::string& start) { return flag.name.starts_with(start); });
  std::string names;
  int depth = 0;  // Of the brackets around a pass's parameters.
  for (const char letter : flag.value) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) names += letter;
    depth -= letter == '>' ? 1 : 0;
  }
  return std::ranges::all_of(split(names, "(),"), [&](const std::string& name) { return has(passes, name); });
}

constexpr std::string_view kNotCompiling[] = {
    "h",       "help",         "help-hidden",           "help-list",     "help-list-hidden",
    "version", "print-passes", "print-pipeline-passes", "disable-output"};

std::optional<Flag> find_flag(const Configuration& configuration, std::string_view name) {
  const auto found =
      std::ranges::find(configuration.flags, name, [](const std::string& text) { return Flag(text).name; });
  return found == configuration.flags.end() ? std::nullopt : std::optional(Flag(*found));
}

}  // namespace

ir::Environment environment_of(const Configuration& configuration) {
  ir::Environment environment{.optimized = !configuration.opt.empty()};
  for (const auto* flags : {&configuration.opt, &configuration.flags}) {
    for (const std::string& text : *flags) {
      const Flag flag(text);
      const auto* licence = std::ranges::find(kLicences, flag.name, &std::pair<std::string_view, ir::Flags>::first);
      if (licence != std::end(kLicences)) {
        environment.flags |= flag.is_off() ? 0 : licence->second;
      } else if (!keeps_meaning(flag)) {
        environment.unmodelled = text;
      }
    }
  }
  return environment;
}

const std::vector<std::string>& tvm_flags() {
  static const std::vector<std::string> flags{"-relocation-model=pic", "-fp-contract=fast", "-enable-no-nans-fp-math"};
  return flags;
}

bool is_retired(std::string_view flag, int version) {
  return version >= kNoNansFlagUntil && Flag(flag).name == "enable-no-nans-fp-math";
}

VscaleRange vscale_range_of(const Configuration& configuration) {
  const auto units = [&](std::string_view name) {
    const auto flag = find_flag(configuration, name);
    return flag ? static_cast<int>(std::clamp<int64_t>(parse_integer(flag->value).value_or(0) / 128, 0, 16)) : 0;
  };
  return {std::max(units("aarch64-sve-vector-bits-min"), 1), units("aarch64-sve-vector-bits-max")};
}

bool asks_for_object(const Configuration& configuration) { return find_flag(configuration, "filetype").has_value(); }

bool uses_global_isel(const Configuration& configuration) {
  const auto flag = find_flag(configuration, "global-isel");
  return flag ? !flag->is_off() : configuration.level == 0 && architecture(configuration.arch()).global_isel_at_o0;
}

void refuse_unless_compiling(std::string_view flag) {
  const Flag parts(flag);
  if (parts.name == "load" || parts.name == "load-pass-plugin")
    throw InputError(fmt::format("{} would load a plugin", flag));
  if (has(kNotCompiling, parts.name) || (parts.value == "help" && parts.name.starts_with('m')))
    throw InputError(fmt::format("with {} nothing is compiled", flag));
}

}  // namespace convfuzz
