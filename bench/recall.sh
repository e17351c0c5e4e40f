#!/usr/bin/env bash
# Which bugs of tests/data/known-bugs one blind campaign on one core finds, for each of a few versions. BENCH_SEED
# chooses other campaigns. A store that BENCH_STORES already has is used.
source bench/known.sh

hunt() {
  local store=$stores/llvm-$1
  [[ -s $store.json ]] || "$CONVFUZZ" fuzz --llvm "$1" --no-seeds --seed "${BENCH_SEED:-1}" --time "${BENCH_SECONDS:-600}" \
    --timeout 4s -j 1 --json --out "$store" 2>/dev/null >"$store.json" || true
  jq -r --arg version "$1" '"LLVM \($version): \(.findings | length) findings, \(
    .findings | map(select(.verdict == "wrong")) | length) of them wrong code and \(
    .findings | map(select(.pass // "" | test("vectori[sz]"; "i"))) | length) in a vectorizer; \(.invalid) invalid kernels"' "$store.json"
}

trial() {
  hunt "$1"
  awk -v version="$1" 'NR == 1 { for (i = 2; i <= NF; i++) if ($i == version) column = i; next }
    $column != "ok" && $column != "-" { print $1 }' "$known/verdicts.tsv" | while read -r name; do
    grep -qs "^$name on .*: found" "$work/outcomes" || echo "$name on $1: $(look_for "$name" "$1" "$stores/llvm-$1" </dev/null)"
  done
}

printf '%s\n' "${versions[@]}" | on_both_cores trial >"$work/outcomes"
sort "$work/outcomes"
echo "found on some version: $(awk '/: found$/ { print $1 }' "$work/outcomes" | sort -u | wc -l) of $(($(wc -l <"$known/verdicts.tsv") - 1))"
