#!/usr/bin/env bash
# How many bad patches a minute's gate on one core rejects. Each is one rare plant, which the gate of BENCH_PEER has
# passed if that names another convfuzz. The first is a copy with no change.
source bench/plants.sh
wanted=${BENCH_PATCHES:-20} missed=$collection/missed-by-peer
touch "$missed"

# Prints the exit code.
gate() {
  rm -rf "$work/gate"
  "$1" gate --from "$prefix" --to "$planted" --no-seeds --fuzz "${BENCH_SECONDS:-60}s" -j 1 --seed "$seed" --json \
    --out "$work/gate" </dev/null >"$work/gate.json" 2>/dev/null && echo 0 || echo $?
}

peer_misses() {
  [[ -n ${BENCH_PEER:-} ]] || return 0
  grep -q "^$1 " "$missed" || echo "$1 $(gate "$BENCH_PEER")" >>"$missed"
  grep -qx "$1 0" "$missed"
}

plant
echo "no change: exit $(gate "$CONVFUZZ")"
tried=0 rejected=0 named=0
while ((tried < wanted)) && read -r offset length part function _; do
  plant "$offset $length $part $function"
  peer_misses "$offset" || continue
  code=$(gate "$CONVFUZZ")
  tried=$((tried + 1)) rejected=$((rejected + (code == 1)))
  ! jq -e --arg name "$function" '[.focus[].name] == [$name]' "$work/gate.json" >/dev/null || named=$((named + 1))
  echo "$part, $function: exit $code, $(jq -r '"changed block reached: \(.focus[0].changed_blocks_reached > 0), " +
    "\(.fuzzed.differing) of \(.fuzzed.compared) compiled differently"' "$work/gate.json")"
done < <(rare_plants)
echo "of $tried patches, $named are named and $rejected rejected"
