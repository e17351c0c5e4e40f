#!/usr/bin/env bash
# The page of a real campaign works in Chromium.
# shellcheck source=tests/fleet/common.sh
source "$(dirname "$0")/common.sh"
require chromium llc-14

completes "$CONVFUZZ" fuzz --llvm 14 --global-isel --no-seeds --seed 1 --no-breakpoints --source tiles --cases 4 --timeout 2s -j 1 --out "$scratch/store"
completes "$CONVFUZZ" report "$scratch/store" --html "$scratch/page.html"
"$source_folder/scripts/check-page" "$scratch/page.html" "$scratch/page.png"
[[ -s $scratch/page.png ]] || fail "there is no screenshot"
