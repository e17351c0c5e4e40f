#!/usr/bin/env bash
# The memory of a campaign with all its processes, at each tenth of its length. Shared pages count once.
source bench/common.sh
length=${BENCH_SECONDS:-1800}

family() {
  local child
  echo "$1"
  for child in $(pgrep -P "$1"); do family "$child"; done
}

campaign --time "$((length + 30))" --seed 1 >/dev/null &
for ((tenth = 1; tenth <= 10; tenth++)); do
  sleep "$(calculate "$length / 10")"
  for pid in $(family $!); do cat "/proc/$pid/smaps_rollup" 2>/dev/null || true; done |
    awk -v at="$((tenth * length / 10))" '/^Pss:/ { sum += $2 } END { printf "%d s: %d MiB\n", at, sum / 1024 }'
done
wait
