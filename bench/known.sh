# shellcheck shell=bash
# Whether a campaign has found a bug of tests/data/known-bugs. It has when `merge` joins the minimized file to one of its
# findings, and a reproducer of that finding fails on the same versions as the bug. BENCH_VERSIONS chooses those.
source bench/common.sh
read -ra versions <<<"${BENCH_VERSIONS:-22 21 19 17 16 14 13}"
known=tests/data/known-bugs stores=${BENCH_STORES:-$work}

# The say of each of a list of versions on a file: F where it fails, o where it is right, and . where it lacks something.
pattern_of() {
  { "$CONVFUZZ" check --run --json --timeout 1s -j 1 --llvm "$2" "$1" 2>/dev/null || true; } |
    jq -j '.results[].verdict | if . == "ok" then "o" elif . == "unsupported" then "." else "F" end'
}

# Whether two patterns agree wherever both have a say.
agree() {
  for ((at = 0; at < ${#1}; at++)); do [[ ${1:at:1}${2:at:1} != @(Fo|oF) ]] || return 1; done
  [[ -n $1 && ${#1} == "${#2}" ]]
}

# Takes the bug and the version, and prints the folder of its finding. One that BENCH_STORES already has is used.
minimized() {
  local folder=$stores/known-$2-$1
  [[ -f $folder/finding.json ]] ||
    "$CONVFUZZ" minimize "$known/$1" --run --llvm "$2" --timeout 1s -j 1 --out "$folder" >/dev/null 2>&1 || return 1
  echo "$folder"
}

# Takes the bug, the version and the store.
look_for() {
  local name=$1 version=$2 store=$3 small=$work/$2-$1 own id reproducer pattern="" judges
  judges=$(printf '%s\n' "$version" "${versions[@]}" | sort -un | paste -sd ,)
  own=$(minimized "$name" "$version") || {
    echo "does not show on this host"
    return
  }
  mkdir -p "$small/findings"
  cp -r "$own" "$small/findings/known"
  "$CONVFUZZ" merge --out "$small/merged" "$small" >/dev/null 2>&1 || true
  mkdir -p "$small/campaign"
  cp -r "$store"/{store.json,findings} "$small/campaign"
  [[ ! -d $store/joined ]] || cp -r "$store/joined" "$small/campaign"
  "$CONVFUZZ" merge --out "$small/merged" "$small/campaign" >/dev/null 2>&1 || true
  # The group of the known file, which may be its head.
  id=$(jq -r '.joined_to // "known"' "$small"/merged/*/known/finding.json)
  for reproducer in "$small"/merged/{findings,joined}/*/repro.ll; do
    [[ -f $reproducer && $reproducer != */known/repro.ll ]] || continue
    [[ $reproducer == */findings/$id/* || $(jq -r '.joined_to // ""' "${reproducer%/*}/finding.json") == "$id" ]] || continue
    [[ -n $pattern ]] || pattern=$(pattern_of "$known/$name" "$judges")
    agree "$pattern" "$(pattern_of "$reproducer" "$judges")" || continue
    echo found
    return
  done
  echo missed
}
