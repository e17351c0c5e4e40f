#!/usr/bin/env bash
# Which bugs of tests/data/known-bugs one blind campaign on one core finds, for each of a few versions. A bug is found
# when `merge` joins its minimized file to a finding of the campaign, and one of that finding's reproducers fails on the
# same versions as the bug. BENCH_VERSIONS and BENCH_SEED choose others. A store that BENCH_STORES already has is used.
source bench/common.sh
read -ra versions <<<"${BENCH_VERSIONS:-22 21 19 17 16 14 13}"
known=tests/data/known-bugs stores=${BENCH_STORES:-$work}
all_versions=$(IFS=, && echo "${versions[*]}")

# Each version's say on a file: F where it fails, o where it is right, and . where it lacks something.
pattern_of() {
  { "$CONVFUZZ" check --run --json --timeout 1s -j 1 --llvm "$all_versions" "$1" 2>/dev/null || true; } |
    jq -j '.results[].verdict | if . == "ok" then "o" elif . == "unsupported" then "." else "F" end'
}

# Whether two patterns agree wherever both have a say.
agree() {
  for ((at = 0; at < ${#1}; at++)); do [[ ${1:at:1}${2:at:1} != @(Fo|oF) ]] || return 1; done
  [[ -n $1 && ${#1} == "${#2}" ]]
}

hunt() {
  local store=$stores/llvm-$1
  [[ -s $store.json ]] || "$CONVFUZZ" fuzz --llvm "$1" --no-seeds --seed "${BENCH_SEED:-1}" --time "${BENCH_SECONDS:-600}" \
    --timeout 4s -j 1 --json --out "$store" 2>/dev/null >"$store.json" || true
  jq -r --arg version "$1" '"LLVM \($version): \(.findings | length) findings, \(
    .findings | map(select(.verdict == "wrong")) | length) of them wrong code and \(
    .findings | map(select(.pass // "" | test("vectori[sz]"; "i"))) | length) in a vectorizer; \(.invalid) invalid kernels"' "$store.json"
}

look_for() {
  local name=$1 version=$2 store=$stores/llvm-$2 small=$work/$2-$1 id reproducer pattern
  "$CONVFUZZ" minimize "$known/$name" --run --llvm "$version" --timeout 1s -j 1 --out "$small/new" >/dev/null 2>&1 || {
    echo "does not show on this host"
    return
  }
  mkdir "$small/findings"
  mv "$small/new" "$small/findings/known"
  "$CONVFUZZ" merge --out "$small/merged" "$small" >/dev/null 2>&1 || true
  mkdir -p "$small/campaign"
  cp -r "$store"/{store.json,findings} "$small/campaign"
  [[ ! -d $store/joined ]] || cp -r "$store/joined" "$small/campaign"
  "$CONVFUZZ" merge --out "$small/merged" "$small/campaign" >/dev/null 2>&1 || true
  # The group of the known file, which may be its head.
  id=$(jq -r '.joined_to // "known"' "$small"/merged/*/known/finding.json)
  pattern=$(pattern_of "$known/$name")
  for reproducer in "$small"/merged/{findings,joined}/*/repro.ll; do
    [[ -f $reproducer && $reproducer != */known/repro.ll ]] || continue
    [[ $reproducer == */findings/$id/* || $(jq -r '.joined_to // ""' "${reproducer%/*}/finding.json") == "$id" ]] || continue
    agree "$pattern" "$(pattern_of "$reproducer")" || continue
    echo found
    return
  done
  echo missed
}

trial() {
  hunt "$1"
  awk -v version="$1" 'NR == 1 { for (i = 2; i <= NF; i++) if ($i == version) column = i; next }
    $column != "ok" && $column != "-" { print $1 }' "$known/verdicts.tsv" | while read -r name; do
    grep -qs "^$name on .*: found" "$work"/core-* || echo "$name on $1: $(look_for "$name" "$1" </dev/null)"
  done
}

for core in 0 1; do
  (
    hold_to_core "$core"
    for ((i = core; i < ${#versions[@]}; i += 2)); do trial "${versions[i]}"; done
  ) >"$work/core-$core" &
done
wait
sort "$work"/core-*
echo "found on some version: $(awk '/: found$/ { print $1 }' "$work"/core-* | sort -u | wc -l) of $(($(wc -l <"$known/verdicts.tsv") - 1))"
