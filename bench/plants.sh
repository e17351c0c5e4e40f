# shellcheck shell=bash
# What the benchmarks on planted bugs share; bench/plants/ says what a plant is. They need an x86-64 host and
# conda-forge's LLVM 22. BENCH_SEED chooses the draw, and a collection that BENCH_STORES already has is used again.
source bench/common.sh
prefix=${BENCH_PREFIX:-${XDG_DATA_HOME:-$HOME/.local/share}/convfuzz/llvm-22}
seed=${BENCH_SEED:-1} planted=$work/planted
collection=${BENCH_STORES:-$work}/plants-$seed
gardener=$(dirname "$CONVFUZZ")/convfuzz-plants
[[ -x $gardener ]] || scripts/build --target convfuzz-plants

garden() { "$gardener" "$prefix" "$planted" "$@"; }
[[ -f $collection/unshown ]] || garden collect "$collection" "$seed" "${BENCH_PLANTS:-1800}" "${BENCH_KERNELS:-40000}"

# Leaves the planted LLVM with the plants of these lines, and no others.
plant() {
  printf '%s\n' "$@" >"$planted.list"
  garden plant "$planted.list"
}

# The plants that took over a thousand kernels to show, the rarest first, and the parts of LLVM in turn.
rare_plants() {
  sort -k5,5nr "$collection/shown" | awk '$5 > 1000 { print ++turn[$3], $0 }' | sort -s -k1,1n | cut -d ' ' -f 2-
}
