#!/usr/bin/env bash
# Which bugs of fixes.tsv two blind minutes on one core find, with --focus on the functions that LLVM's fix changed.
source bench/known.sh
# --focus needs a build with symbols.
mapfile -t needed < <(tail -n +2 "$known/fixes.tsv" | cut -f 2 | sort -un)
"$CONVFUZZ" toolchains install "${needed[@]}" >/dev/null

trial() {
  local name version functions store
  IFS=$'\t' read -r name version functions _ <<<"$1"
  store=$stores/focus-${name%.ll}
  [[ -d $store ]] || "$CONVFUZZ" fuzz --llvm "$version" --focus "\\b(${functions//,/|})\\b" --no-seeds --seed "${BENCH_SEED:-1}" \
    --time "${BENCH_SECONDS:-120}" --timeout 2s -j 1 --out "$store" >/dev/null 2>&1 || (($? == 1))
  echo "$name: $(look_for "$name" "$version" "$store")"
}

tail -n +2 "$known/fixes.tsv" | on_both_cores trial | tee "$work/outcomes"
echo "found: $(grep -c ': found$' "$work/outcomes") of $(wc -l <"$work/outcomes")"
