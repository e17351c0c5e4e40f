#!/usr/bin/env bash
# Guided against blind generation: one core each, side by side, and the median of 5 seeds. The blocks are those of a
# replay of each corpus, since a campaign's own count varies by some 5% with how early it first runs `opt`.
source bench/common.sh
length=${BENCH_SECONDS:-300}

# Prints the findings and the blocks of one campaign. The arguments are a core and the campaign's flags.
trial() (
  hold_to_core "$1"
  store=$(fresh_store)
  campaign_in "$store" -j 1 --time "$length" "${@:2}" | jq '.findings | length'
  rm -rf "$store/pending"
  campaign_in "$store" -j 1 --cases 1 | jq .blocks
)

for seed in 1 2 3 4 5; do
  trial $((seed % 2)) --seed "$seed" >>"$work/guided" &
  trial $((1 - seed % 2)) --seed "$seed" --blind >>"$work/blind"
  wait
done
for mode in guided blind; do
  jq -rs --arg mode "$mode" 'def median(first): [.[range(first; length; 2)]] | "\(sort[2]) of \(.)";
    "\($mode): findings \(median(0)), blocks \(median(1))"' "$work/$mode"
done
