#!/usr/bin/env bash
# Changes one instruction at a time in the assembly of real kernels, and counts the changes that `check --run` calls
# wrong. Harmless changes count as missed. BENCH_KERNELS is a folder with a kernels.tsv: a header, and then a file, its
# llc flags and its --opt pipeline on each line. BENCH_CHANGES is the number of changes for each kernel.
source bench/common.sh

kernels=${BENCH_KERNELS:-tests/data/kernels}
mkdir -p "$work/changed/bin"
ln -s "$(tool 22 opt)" "$work/changed/bin/opt"
export REAL_LLC CHANGED_LOG=$work/change SIBLINGS=$PWD/bench/sibling.awk
REAL_LLC=$(tool 22 llc)
cat >"$work/changed/bin/llc" <<'END'
#!/bin/bash
[[ " $* " == *" -filetype=obj "* ]] || exec "$REAL_LLC" "$@"
flags=() target=(-triple=x86_64-linux-gnu)
for flag; do
  [[ $flag == -filetype=obj ]] || flags+=("$flag")
  [[ $flag != -mtriple=aarch64* ]] || target=(-triple=aarch64-linux-gnu -mattr=+all)
done
set -o pipefail
"$REAL_LLC" "${flags[@]}" | awk -v chosen="$CHOSEN" -v log_file="$CHANGED_LOG" -f "$SIBLINGS" |
  "${REAL_LLC%llc}llvm-mc" "${target[@]}" -filetype=obj
END
chmod +x "$work/changed/bin/llc"

RANDOM=1
tried=0 caught=0
while IFS='|' read -r file flag_text pipeline; do
  read -ra flags <<<"$flag_text"
  own=0 own_caught=0
  for ((change = 0; change < ${BENCH_CHANGES:-8}; change++)); do
    rm -f "$CHANGED_LOG"
    chosen=$RANDOM
    verdict=$({ CHOSEN=$chosen "$CONVFUZZ" check --run --json --llvm "22,$work/changed" ${pipeline:+--opt "$pipeline"} \
      "$kernels/$file" -- "${flags[@]}" 2>/dev/null || true; } | jq -r '[.results[].verdict] | join(" ")')
    [[ -s $CHANGED_LOG ]] || continue
    own=$((own + 1))
    if [[ $verdict == "ok wrong" ]]; then
      own_caught=$((own_caught + 1))
    else
      echo "  missed in $file ($verdict): $(head -n 1 "$CHANGED_LOG")"
    fi
  done
  echo "$file: $own_caught of $own"
  tried=$((tried + own)) caught=$((caught + own_caught))
done < <(tail -n +2 "$kernels/kernels.tsv" | tr '\t' '|')
echo "caught $caught of $tried changes: $(calculate "100 * $caught / $tried")%"
