#!/usr/bin/env bash
# Usage: repro.sh [LLVM_BIN_FOLDER [--exact]]
# Exits 1 while the bug shows, 0 when it does not, and 2 when this LLVM or this machine cannot tell.
# With --exact, a compile that fails in another way cannot tell either.
set -u -o pipefail
bin=${1:-$(dirname "$(command -v llc)")}
exact=${2:-}
here=$(dirname "$0")
[[ -x $bin/llc ]] || { echo "there is no llc in '$bin'" >&2; exit 2; }
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
ulimit -c 0

attempt() {
  (
    ulimit -t 2 -v 4718592
    "$bin"/llc -mtriple=x86_64-linux-gnu < "$here/repro.ll"
  ) >"$work/out" 2>"$work/log"
  local status=$?
  head -n 30 "$work/log" >&2
  ((status == 126 || status == 127)) && return 2
  if ((status == 1)) && ! grep -q 'LLVM ERROR' "$work/log"; then return 2; fi
  grep -q '64-bit code requested' "$work/log" && return 2
  if ((status != 0)); then
    [[ -z $exact ]] || grep -q -e '.*Do.*not.*know.*how.*to.*scalarize.*the.*result.*of.*this.*operator!' "$work/log" || return 2
    return 1
  fi
}

for ((try = 0; try < 1; try++)); do
  attempt
  case $? in
    1) echo "The bug shows."; exit 1 ;;
    2) echo "This LLVM or this machine cannot try it."; exit 2 ;;
  esac
done
echo "The bug does not show."
