#!/usr/bin/env bash
# actionlint accepts the workflows, and convfuzz has every flag that they pass it.
# shellcheck source=tests/fleet/common.sh
source "$(dirname "$0")/common.sh"
require actionlint

actionlint "$source_folder"/fleet/github/*.yml
for command in fuzz merge report gate; do "$CONVFUZZ" "$command" --help; done >"$scratch/help"
grep -hv -e apt-get -e 'git c' -e --version "$source_folder"/fleet/github/*.yml | grep -oE -- '--[a-z-]+' |
  while read -r flag; do
    grep -qw -- "$flag" "$scratch/help" || fail "convfuzz has no $flag"
  done
