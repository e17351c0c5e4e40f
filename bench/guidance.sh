#!/usr/bin/env bash
# Guided against blind generation: one core each, side by side, and the median of 5 seeds.
source bench/common.sh
length=${BENCH_SECONDS:-300}

for seed in 1 2 3 4 5; do
  campaign_on $((seed % 2)) --time "$length" --seed "$seed" >"$work/guided-$seed.json" &
  campaign_on $((1 - seed % 2)) --time "$length" --seed "$seed" --blind >"$work/blind-$seed.json"
  wait
done
for mode in guided blind; do
  jq -rs --arg mode "$mode" 'def median: "\(sort[2]) of \(.)";
    "\($mode): blocks \(map(.blocks) | median), findings \(map(.findings | length) | median)"' "$work/$mode"-?.json
done
