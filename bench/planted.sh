#!/usr/bin/env bash
# Counts the planted bugs that a campaign catches: a guided one, a blind one, and that of BENCH_PEER if it names another
# convfuzz. One library has all the plants but those that show at once, as a release has all its bugs. Each failure, in
# a finding or still waiting, is then traced to the plant that causes it.
source bench/plants.sh
cat <(rare_plants) "$collection/unshown" >"$work/plants"
echo "$(wc -l <"$work/plants") plants, of which $(rare_plants | wc -l) are known to show"

hunt() {
  local store planted=$work/planted-$core command=("$CONVFUZZ" fuzz)
  [[ $1 != blind ]] || command+=(--blind)
  [[ $1 != peer ]] || command=("$BENCH_PEER" fuzz)
  store=$(fresh_store)
  garden plant "$work/plants"
  "${command[@]}" --llvm "$planted" --no-seeds --seed $((seed + 1000)) --time "${BENCH_SECONDS:-300}" \
    --timeout 2s -j 1 --out "$store" >/dev/null 2>&1 || true
  mapfile -t failures < <(find "$store" -name repro.ll -o -path '*/pending/*' -type f)
  garden trace "$work/plants" "${failures[@]}" | sort -u | awk -v hunter="$1" '{ of[$3]++ } END {
    printf "%s: %d caught (%d in selection, %d in machine passes, %d in vectorizers)\n", hunter, NR, of["selection"], of["machine"], of["vectorizers"] }'
}
printf '%s\n' guided blind ${BENCH_PEER:+peer} | on_both_cores hunt
