#!/usr/bin/env bash
# Where the function of a rare plant stands among the suspects, how often shrinking keeps to that plant, and how
# `merge` groups up to three failures of each.
# BENCH_FIRST is the number of the plant to start from.
source bench/plants.sh
store=$(fresh_store)
rare_plants | tail -n "+${BENCH_FIRST:-1}" | sed -n "1,${BENCH_PATCHES:-40}p" >"$work/plants"

# Blame compares only within one library, so all plants are there at once. A kernel that fails by two has no one answer.
mkdir "$work/own"
mapfile -t offsets < <(cut -d ' ' -f 1 "$work/plants")
for offset in "${offsets[@]}"; do
  sed "/^$offset /d" "$work/plants" >"$work/others"
  for file in "$collection/$offset"-*.ll; do
    [[ -n $(garden trace "$work/others" "$file") ]] || cp "$file" "$work/own"
  done
done
garden plant "$work/plants"

place_of() {
  local offset part function file name finding
  read -r offset _ part function _ <<<"$1"
  for file in "$work/own/$offset"-*.ll; do
    [[ -f $file ]] || return 0
    name=$(basename "$file" .ll)
    timeout 90 "$CONVFUZZ" minimize "$file" --run --llvm "$planted" --timeout 1s -j 1 --out "$store/$name/findings/$name" \
      >/dev/null 2>&1 || true
  done
  # The last failure of each plant counts, and is a miss if it has given no finding in that time.
  finding=$store/$name/findings/$name/finding.json
  [[ -f $finding ]] || finding=/dev/null
  jq -rs --arg name "$function" --arg part "$part" '(.[0].suspects // [] | index($name)) as $place
    | [if $place then $place + 1 else "-" end, $part, $name] | @tsv' "$finding"
}
on_both_cores place_of <"$work/plants" | tee "$work/places"
awk '{ first += $1 == 1; named += $1 != "-" } END { printf "of %d plants, %d are first and %d among the five\n", NR, first, named }' "$work/places"

# Shrinking may end at another plant, and grouping is judged by the one that the result has.
declare -A plant_of
drifted=0
for file in "$store"/*/findings/*/repro.ll; do
  name=$(basename "${file%/*}")
  plant_of[$name]=${name%-*}
  grep "^${name%-*} " "$work/plants" >"$work/alone"
  [[ -z $(garden trace "$work/alone" "$file") ]] || continue
  drifted=$((drifted + 1))
  if read -r offset _ < <(garden trace "$work/plants" "$file"); then plant_of[$name]=$offset; fi
done
echo "of ${#plant_of[@]} results, $drifted do not fail by their own plant"

"$CONVFUZZ" merge --out "$work/merged" "$store"/*/ >/dev/null 2>&1 || true
for record in "$work"/merged/{findings,joined}/*/finding.json; do
  [[ -f $record ]] || continue
  head=$(jq -r '.joined_to // ""' "$record")
  echo "${plant_of[$(basename "${record%/*}")]} ${head:+${plant_of[$head]}}"
done | awk '{ plants[$1]; if (NF == 1) { all++; extra += findings[$1]++ > 0 } else mixed += $1 != $2 }
  END { printf "%d reproducers of %d plants make %d findings, of which %d are duplicates; %d are joined to another plant\n", NR, length(plants), all, extra, mixed }'
