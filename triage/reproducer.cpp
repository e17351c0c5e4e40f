#include "triage/reproducer.hpp"

#include <fmt/format.h>

#include "kernel/lit.hpp"
#include "support/text.hpp"
#include "toolchains/programs/protocol.hpp"
#include "toolchains/run/launcher.hpp"
#include "triage/report.hpp"

namespace convfuzz {
namespace {

constexpr std::string_view kScript = R"sh(#!/usr/bin/env bash
# Usage: repro.sh [LLVM_BIN_FOLDER [--exact]]
# Exits 1 while the bug shows, 0 when it does not, and 2 when this LLVM or this machine cannot tell.
# With --exact, a compile that fails in another way cannot tell either.
set -u -o pipefail
bin=${{1:-$(dirname "$(command -v llc)")}}
exact=${{2:-}}
here=$(dirname "$0")
[[ -x $bin/llc ]] || {{ echo "there is no llc in '$bin'" >&2; exit 2; }}
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
ulimit -c 0

attempt() {{
  (
    ulimit -t {seconds} -v {kibibytes}
    {compile}
  ) >"$work/out" 2>"$work/log"
  local status=$?
  head -n 30 "$work/log" >&2
  ((status == 126 || status == 127)) && return 2
{unreadable}  if ((status == 1)) && ! grep -q 'LLVM ERROR' "$work/log"; then return 2; fi
  grep -q '64-bit code requested' "$work/log" && return 2
  if ((status != 0)); then
    [[ -z $exact ]] || {same} || return 2
    return 1
  fi
{run}}}

for ((try = 0; try < {tries}; try++)); do
  attempt
  case $? in
    1) echo "The bug shows."; exit 1 ;;
    2) echo "This LLVM or this machine cannot try it."; exit 2 ;;
  esac
done
echo "The bug does not show."
)sh";

constexpr std::string_view kUnreadablePart = R"sh(  grep -q 'llc[^/:]*: .*<stdin>:' "$work/log" && return 1
)sh";

constexpr std::string_view kRunPart = R"sh(  local cc={machine}-linux-gnu-gcc launch=({emulator})
  [[ $(uname -m) == {machine} ]] && cc=cc{native}
  "$cc" -static "$work/out" -lm -o "$work/program" || return 2
  (ulimit -t {seconds} && "${{launch[@]}}" "$work/program")
  case $? in
    0) return 0 ;;
    {untold}
    *) return 1 ;;
  esac
)sh";

constexpr std::string_view kBisectScript = R"sh(#!/usr/bin/env bash
# Usage, in a checkout of LLVM: git bisect run THIS_FILE BUILD_FOLDER [BUILD_COMMAND...]
# Exits 0 for a good commit, 1 for a bad one, and 125 for one that does not build or that fails in another way.
set -u
(($# > 0)) || {{ echo "usage: bisect.sh BUILD_FOLDER [BUILD_COMMAND...]" >&2; exit 255; }}
build=$1
shift
(($# > 0)) || set -- cmake --build "$build" --target {tools}
"$@" >&2 || exit 125
bash "$(dirname "$0")/repro.sh" "$build/bin" --exact
case $? in
  0) exit 0 ;;
  1) exit 1 ;;
  *) exit 125 ;;
esac
)sh";

/// A shell's test of whether a compile that has ended with `status` has failed as the finding does.
std::string same_symptom(const Finding& finding) {
  const std::string is_endless =
      R"({ ((status == 137 || status == 152)) || grep -qE 'out of memory|bad_alloc' "$work/log"; })";
  if (finding.signature.is_endless()) return is_endless;
  if (finding.signature.is_wrong()) return "false";
  if (finding.verdict == Verdict::crash) return "{ ! " + is_endless + R"( && ! grep -q 'LLVM ERROR' "$work/log"; })";
  std::string pattern;
  for (const std::string& word : split(finding.signature.detail)) {
    // That stands for a number.
    if (word != "N") pattern += ".*" + word;
  }
  std::ranges::replace_if(
      pattern,
      [](char letter) {
        return contains("[^$\\", {&letter, 1});
      },
      '.');
  return fmt::format(R"(grep -q -e {} "$work/log")", shell_quote(pattern));
}

std::string script(const Finding& finding) {
  const Configuration& configuration = finding.configuration;
  const auto seconds = static_cast<int>(std::ceil(finding.timeout));
  std::string compile = command_line(configuration, "\"$here/repro.ll\"", "\"$bin\"/");
  std::string run;
  if (finding.needs_running()) {
    compile += object_flag(configuration);
    run = fmt::format(
        fmt::runtime(kRunPart), fmt::arg("machine", architecture(finding.arch).gnu_name),
        fmt::arg("emulator", emulator_line(configuration)),
        fmt::arg("native", configuration.qemu_cpu.empty() ? " && launch=()" : ""),
        fmt::arg("untold", finding.traps
                               ? "126 | 127) return 2 ;; # No emulator."
                               : "126 | 127 | 132) return 2 ;; # No emulator, or a CPU that lacks an instruction."),
        fmt::arg("seconds", seconds));
  }
  // Address space is all that a shell can limit, and loading libLLVM takes some without using it.
  constexpr size_t mapped_libraries = size_t{512} << 20;
  return fmt::format(
      fmt::runtime(kScript), fmt::arg("seconds", seconds), fmt::arg("compile", compile), fmt::arg("run", run),
      fmt::arg("same", same_symptom(finding)),
      fmt::arg("unreadable", finding.signature.detail == protocol::kUnreadableOutput ? kUnreadablePart : ""),
      fmt::arg("kibibytes", (finding.memory + mapped_libraries) >> 10), fmt::arg("tries", finding.rate < 1 ? 50 : 1));
}

}  // namespace

Files reproducer_files(const Finding& found, const Kernel& reproducer) {
  // An Arm host's own SVE width may not be the one that the verdict was reached at.
  Finding finding = found;
  if (reproducer.has_feature(architecture(finding.arch).scalable))
    finding.configuration.qemu_cpu = emulated_cpu(reproducer);
  return {{"repro.ll", as_lit_test(reproducer)},
          {"repro.sh", script(finding)},
          {"bisect.sh",
           fmt::format(kBisectScript, fmt::arg("tools", reproducer.configuration.opt.empty() ? "llc" : "llc opt"))},
          {"report.md", report_of(finding, reproducer)}};
}

}  // namespace convfuzz
