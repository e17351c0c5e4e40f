#!/usr/bin/env bash
# Drops guards from a copy of libLLVM 22, and counts the planted bugs that a campaign catches: a guided one, a blind one,
# and that of BENCH_PEER if it names another convfuzz. A guard is a conditional jump that shares its target with two or
# more others. All plants are in one library, as real bugs are, and each failure is then traced to the one that causes it.
# BENCH_SEED chooses the draw, and BENCH_PLANTS its size. It needs an x86-64 host and conda-forge's LLVM 22.
source bench/common.sh
prefix=${BENCH_PREFIX:-${XDG_DATA_HOME:-$HOME/.local/share}/convfuzz/llvm-22}
seed=${BENCH_SEED:-1} wanted=${BENCH_PLANTS:-480} length=${BENCH_SECONDS:-300}
original=$(realpath "$prefix/lib/libLLVM-22.so")
planted=$work/planted
library=$planted/lib/${original##*/}
cp -a "$prefix" "$planted"

declare -A parts=(
  [selection]='DAGCombiner::|(X86|AArch64)TargetLowering::(Lower|lower|Perform)|^(combine|perform|lower|Lower|match|try)[A-Z].*SelectionDAG|TargetLowering::Simplify'
  [machine]='(X86|AArch64)InstrInfo::(optimize|fold|commute|convert|analyzeCompare)|Peephole.*::|LoadStoreOpt::|X86(Fixup|Optimize|Cmov).*::|AArch64Condition.*::|Machine(Sink|CSE|CopyProp|LICM).*::'
  [vectorizers]='LoopVectoriz.*::|VPlanTransforms::|VPRecipeBuilder::|RecurrenceDescriptor::|MemoryDepChecker::|slpvectorizer::|SLPVectorizerPass::|HorizontalReduction::|VectorCombine::'
)

shuffled() { shuf --random-source=<(openssl enc -aes-128-ctr -pbkdf2 -nosalt -pass "pass:$seed $1" </dev/zero 2>/dev/null); }

# One guard of a function, as its offset and its length. A symbol's address is its offset in the file.
guard_in() {
  dd if="$original" iflag=skip_bytes,count_bytes skip="$1" count="$2" status=none of="$work/function"
  objdump -D -b binary -m i386:x86-64 --insn-width=16 "$work/function" | awk -F '\t' '
    $3 ~ /^j/ && $3 !~ /^jmp/ { split($3, words, " "); place[NR] = $1 " " split($2, bytes, " "); target[NR] = words[2]; jumps[words[2]]++ }
    END { for (line in place) if (jumps[target[line]] > 2) print place[line] }' | sort | shuffled "$1" | sed -n '1s/://p'
}

# Each line is a plant: its offset, its length, its part of LLVM and its function. Long functions get more.
nm --demangle --print-size --radix=d --defined-only "$original" | awk '$3 ~ /^[tT]$/ && $2 > 600' >"$work/functions"
for part in "${!parts[@]}"; do
  awk -v pattern="${parts[$part]}" '{ name = $0; sub(/^[^ ]* [^ ]* . /, "", name) }
    name ~ pattern && name !~ /^(void |bool )?(std::|llvm::(Small|Dense))|\.cold/ { for (i = 0; i < $2; i += 2000) print $1 + 0, $2 + 0, i, name }' \
    "$work/functions" | shuffled "$part" | {
    count=0
    while read -r start size _ name; do
      ((count < wanted / 3)) || continue
      read -r offset bytes < <(guard_in "$start" "$size") || continue
      name=${name//(anonymous namespace)::/}
      echo "$((start + 16#$offset)) $bytes $part ${name%%(*}"
      count=$((count + 1))
    done
  }
done | sort -un | shuffled all >"$work/drawn"

# Makes the library have these plants, and no others.
plant() {
  local offset bytes line
  while read -r offset bytes _; do
    dd if="$original" of="$library" bs=1 skip="$offset" seek="$offset" count="$bytes" conv=notrunc status=none
  done <"$work/present"
  for line in "$@"; do
    read -r offset bytes _ <<<"$line"
    printf '\x90%.0s' $(seq "$bytes") | dd of="$library" bs=1 seek="$offset" conv=notrunc status=none
  done
  printf '%s\n' "$@" | sed '/^$/d' >"$work/present"
}
: >"$work/present"

# The files among these that fail with the library as it is.
failing() {
  { "$CONVFUZZ" check --run --json --timeout 1s --llvm "$planted" "$@" 2>/dev/null || true; } |
    jq -rs 'if length == 0 then "everything" else .[0].results[] | select(.verdict != "ok" and .verdict != "unsupported") | .file end' | sort -u
}

# A plant that shows in the first seconds would hide the others, and no release has such a bug. Its whole group goes.
while mapfile -t -n 12 group && ((${#group[@]} > 0)); do
  plant "${group[@]}"
  rm -rf "$work/glance"
  timeout -s KILL 8 "$CONVFUZZ" fuzz --llvm "$planted" --no-seeds --blind --no-breakpoints --seed 1 --time 3s --json \
    --source loops,lanes,scalar,sweep --out "$work/glance" </dev/null >"$work/glance.json" 2>/dev/null || continue
  [[ $(jq .failures "$work/glance.json") != 0 ]] || printf '%s\n' "${group[@]}"
done <"$work/drawn" >"$work/kept"
mapfile -t plants <"$work/kept"
echo "$(wc -l <"$work/drawn") plants drawn, ${#plants[@]} of them rare"

plant "${plants[@]}"
stores=${BENCH_STORES:-$work}
hunt() {
  "$2" fuzz --llvm "$planted" --no-seeds --seed "$seed" --time "$length" --timeout 2s -j 1 --out "$stores/$1" "${@:3}" >/dev/null 2>&1 || true
}
(hold_to_core 0 && hunt guided "$CONVFUZZ") &
(hold_to_core 1 && hunt blind "$CONVFUZZ" --blind)
wait
[[ -z ${BENCH_PEER:-} ]] || (hold_to_core 1 && hunt peer "$BENCH_PEER")

# Library N has the plants whose number has bit N, so the libraries on which a reproducer fails spell that number.
mapfile -t reproducers < <(find "$stores"/{guided,blind,peer}/{findings,joined} -name repro.ll 2>/dev/null | sort)
plant
mapfile -t reproducers < <(comm -23 <(printf '%s\n' "${reproducers[@]}") <(failing "${reproducers[@]}"))
for ((bit = 1; bit <= ${#plants[@]}; bit *= 2)); do
  mapfile -t some < <(awk -v bit="$bit" 'int(NR / bit) % 2' "$work/kept")
  plant "${some[@]}"
  failing "${reproducers[@]}" | sed "s/^/$bit /"
done | awk '{ number[$2] += $1 } END { for (file in number) files[number[file]] = files[number[file]] " " file; for (n in files) print n files[n] }' |
  while read -r number files; do
    ((number <= ${#plants[@]})) || continue
    plant "${plants[number - 1]}"
    read -ra files <<<"$files"
    failing "${files[@]}" </dev/null | sed "s|^$stores/||; s|/.*||" | sort -u | while read -r hunter; do echo "$hunter ${plants[number - 1]}"; done
  done | sort >"$work/caught"

awk '{ print "  " $1 ": " $5 " (" $4 ")" }' "$work/caught"
echo "$(cut -d ' ' -f 2 "$work/caught" | sort -u | wc -l) plants are known to show"
awk '{ all[$1]++; of[$1, $4]++ } END { for (hunter in all) printf "%s: %d caught (%d in selection, %d in machine passes, %d in vectorizers)\n",
  hunter, all[hunter], of[hunter, "selection"], of[hunter, "machine"], of[hunter, "vectorizers"] }' "$work/caught" | sort
