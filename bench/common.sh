# shellcheck shell=bash
set -euo pipefail
export LLVM_DISABLE_SYMBOLIZATION=1
ulimit -c 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The path of a tool of one LLVM version, as in `tool 22 llvm-reduce`.
tool() { echo "$(dirname "$("$CONVFUZZ" toolchains --llvm "$1" --json | jq -r '.toolchains[0].llc')")/$2"; }

# Prints the wall-clock seconds that a command takes on one core. Its output goes to $work/out.
seconds() {
  local start=$EPOCHREALTIME
  taskset -c 0 "$@" >"$work/out" 2>"$work/log" || true
  calculate "$EPOCHREALTIME - $start"
}

calculate() { awk "BEGIN { printf \"%.2f\", $1 }"; }

# The llc flags of a file's RUN line.
flags_of() { sed -n 's/^; RUN: llc \(.*\) < %s$/\1/p' "$1"; }

# A folder for a store. It outlasts the benchmark if BENCH_STORES names a place for it.
fresh_store() { mktemp -d -p "${BENCH_STORES:-$work}"; }

# A campaign on LLVM 22, in that store or in a fresh one. Prints its JSON.
campaign_in() { "$CONVFUZZ" fuzz --llvm 22 --no-seeds --json --out "$@" 2>/dev/null || true; }
campaign() { campaign_in "$(fresh_store)" "$@"; }

# Keeps this shell, and all that it starts from now on, on the core of that number.
hold_to_core() { taskset -cp "$1" "$BASHPID" >/dev/null; }

# Calls a function with each line of the input. Two cores each take the next line that is free, and have their number in $core.
on_both_cores() {
  local lines line core taken lanes=() lane
  mapfile -t lines
  taken=$(mktemp -d -p "$work")
  for core in 0 1; do
    (
      hold_to_core "$core"
      for line in "${!lines[@]}"; do
        if mkdir "$taken/$line" 2>/dev/null; then "$1" "${lines[line]}" </dev/null; fi
      done
    ) &
    lanes+=($!)
  done
  for lane in "${lanes[@]}"; do wait "$lane"; done
}
