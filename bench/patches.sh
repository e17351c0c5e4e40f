#!/usr/bin/env bash
# How many bad patches a minute's gate on one core rejects. Each is one rare plant, which the gate of BENCH_PEER has
# passed if that names another convfuzz. One more is a copy with no change.
source bench/plants.sh
wanted=${BENCH_PATCHES:-20} missed=$collection/missed-by-peer
touch "$missed"

# Takes a convfuzz and the line of a plant, and prints the exit code.
gate() {
  local planted=$work/planted-$core
  plant "$2" || return
  rm -rf "$work/gate-$core"
  "$1" gate --from "$prefix" --to "$planted" --no-seeds --fuzz "${BENCH_SECONDS:-60}s" -j 1 --seed "$seed" --json \
    --out "$work/gate-$core" >"$work/gate-$core.json" 2>/dev/null && echo 0 || echo $?
}

ask_peer() {
  local offset=${1%% *}
  if (($(grep -c ' 0$' "$missed") >= wanted)) || grep -q "^$offset " "$missed"; then return; fi
  echo "$offset $(gate "$BENCH_PEER" "$1")" >>"$missed"
}

review() {
  local start=$SECONDS code part function
  code=$(gate "$CONVFUZZ" "$1")
  read -r _ _ part function _ <<<"$1"
  if [[ -z $1 ]]; then
    echo "no change: exit $code"
  else
    echo "$part, $function: exit $code after $((SECONDS - start)) s, $(jq -r --arg name "$function" '"named: \([.focus[].name] == [$name]), " +
      "changed block reached: \(.focus[0].changed_blocks_reached > 0), " +
      "\(.fuzzed.differing) of \(.fuzzed.compared) compiled differently"' "$work/gate-$core.json")"
  fi
}

rare_plants >"$work/rare"
[[ -z ${BENCH_PEER:-} ]] || on_both_cores ask_peer <"$work/rare"
{
  echo
  while read -r line; do
    if [[ -z ${BENCH_PEER:-} ]] || grep -qx "${line%% *} 0" "$missed"; then echo "$line"; fi
  done <"$work/rare"
} | sed -n "1,$((wanted + 1))p" | on_both_cores review | tee "$work/outcomes"
awk '/ after / { tried++; named += /named: true/; rejected += /: exit 1 / }
  END { printf "of %d patches, %d are named and %d rejected\n", tried, named, rejected }' "$work/outcomes"
