#!/usr/bin/env bash
# The blocks of llc that a campaign's corpus runs, against those of llvm-stress, by a counter that shares no code with
# convfuzz. BLOCKMETER names it: `$BLOCKMETER LLC COMMAND...` prints how many blocks of libLLVM the command runs.
source bench/common.sh
[[ -x ${BLOCKMETER:-} ]] || {
  echo "skipped: BLOCKMETER names no program"
  exit 0
}
llc=$(tool 22 llc) opt=$(tool 22 opt) stress=$(tool 22 llvm-stress)

# Compiles each file of a folder by its RUN line, under the counter. GlobalISel, the default of aarch64 at -O0, is off.
blocks_of() {
  local file
  for file in "$1"/*.ll; do echo "5 $llc $(flags_of "$file") -global-isel=0 -o /dev/null $file"; done >"$1.jobs"
  "$BLOCKMETER" "$llc" xargs -a "$1.jobs" -L 1 -P "$(nproc)" sh -c 'timeout -s KILL "$@" || true' sh
}

store=$(fresh_store)
campaign_in "$store" --seed 1 --time "${BENCH_SECONDS:-300}" >/dev/null
"$CONVFUZZ" generate "$store/corpus" --out "$work/corpus" >/dev/null
# `opt` runs outside the counter, and its output takes the file's place.
grep -l '^; RUN: opt' "$work"/corpus/*.ll | while read -r file; do
  read -ra flags < <(sed -n 's/^; RUN: opt \(.*\) < %s | .*/\1/p' "$file")
  { sed -n 's/^; RUN: .* | \(llc .*\)/; RUN: \1 < %s/p' "$file" && timeout -s KILL 5 "$opt" "${flags[@]}" -S "$file" 2>/dev/null; } \
    >"$work/optimized" || true
  mv "$work/optimized" "$file"
done
cases=("$work"/corpus/*.ll)
ours=$(blocks_of "$work/corpus")

mkdir "$work/stress"
cpus=(x86_64:{x86-64,nehalem,sandybridge,haswell,znver3,skylake-avx512,sapphirerapids} aarch64:{generic,cortex-a53,neoverse-n1,neoverse-v1,neoverse-v2})
functions=${BENCH_FUNCTIONS:-6000}
for ((seed = 0; seed < functions; seed++)); do
  cpu=${cpus[seed % 12]}
  echo "; RUN: llc -mtriple=${cpu%:*}-linux-gnu -mcpu=${cpu#*:} -O$((seed / 12 % 4)) < %s" >"$work/stress/$seed.ll"
  "$stress" -seed="$seed" >>"$work/stress/$seed.ll"
done
peer=$(blocks_of "$work/stress")
echo "${#cases[@]} cases: $ours blocks; $functions llvm-stress functions: $peer; $(calculate "$ours / $peer") times as many"
