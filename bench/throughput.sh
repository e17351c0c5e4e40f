#!/usr/bin/env bash
# A whole campaign against `llvm-stress | llc` on one core, and on two cores against one. Then tiles alone, and beside
# them the default campaign of another convfuzz, if BENCH_PEER names one.
source bench/common.sh
length=${BENCH_SECONDS:-300}

stress=$(tool 22 llvm-stress) llc=$(tool 22 llc)
triples=(x86_64-linux-gnu aarch64-linux-gnu)
for ((seed = 0; seed < 300; seed++)); do
  echo "$stress -seed=$seed | timeout -s KILL 5 $llc -mtriple=${triples[seed % 2]}"
done >"$work/stress.sh"
peer=$(calculate "300 / $(seconds sh "$work/stress.sh")")

(hold_to_core 0 && campaign --time "$length" --seed 1 -j 1) >"$work/one.json"
campaign --time "$length" --seed 1 -j 2 >"$work/two.json"
one=$(jq .compiles_per_second "$work/one.json") two=$(jq .compiles_per_second "$work/two.json")
echo "llvm-stress | llc: $peer a second; one job: $(calculate "$one"), $(calculate "$one / $peer") times as many"
echo "two jobs: $(calculate "$two") a second, $(calculate "$two / $one") times one"
jq -r '(.time | add) as $all | "time: " + (.time | to_entries | map("\(.key) \(1000 * .value / $all | round / 10)%") | join(", ")) +
  "; blame, within those, \(1000 * .blame_seconds / $all | round / 10)%"' "$work"/{one,two}.json

(hold_to_core 0 && campaign --time "$length" --seed 1 -j 1 --timeout 4s --source tiles) >"$work/tiles.json" &
if [[ -n ${BENCH_PEER:-} ]]; then
  (hold_to_core 1 && CONVFUZZ=$BENCH_PEER campaign --time "$length" --seed 1 -j 1 --timeout 4s) >"$work/peer.json"
fi
wait
for name in tiles ${BENCH_PEER:+peer}; do
  jq -r --arg name "$name" '"\($name): \(.executed / .seconds | round) kernels run a second, of \((.cases + .tiles) / .seconds | round) drawn; " +
    "triage \(100 * .time.minimizing / (.time | add) | round)%; \(.findings | length) findings, \(.pending) waiting"' "$work/$name.json"
done
