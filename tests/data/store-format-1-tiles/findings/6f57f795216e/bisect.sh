#!/usr/bin/env bash
# Usage, in a checkout of LLVM: git bisect run THIS_FILE BUILD_FOLDER [BUILD_COMMAND...]
# Exits 0 for a good commit, 1 for a bad one, and 125 for one that does not build or that fails in another way.
set -u
(($# > 0)) || { echo "usage: bisect.sh BUILD_FOLDER [BUILD_COMMAND...]" >&2; exit 255; }
build=$1
shift
(($# > 0)) || set -- cmake --build "$build" --target llc
"$@" >&2 || exit 125
bash "$(dirname "$0")/repro.sh" "$build/bin" --exact
case $? in
  0) exit 0 ;;
  1) exit 1 ;;
  *) exit 125 ;;
esac
