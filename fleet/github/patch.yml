# Fails a pull request to LLVM when it breaks a kernel that its base compiles right. Copy it to .github/workflows/ of
# your fork, and set the repository variable CONVFUZZ_URL to the git URL of convfuzz.
name: Review a patch

on:
  pull_request:
    paths: ["llvm/lib/**", "llvm/include/**"]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 360
    env:
      CONVFUZZ_URL: ${{ vars.CONVFUZZ_URL }}
    steps:
      - name: Build convfuzz
        run: |
          apt-get update && apt-get install -y --no-install-recommends git ca-certificates ccache python3
          git clone --depth 1 "$CONVFUZZ_URL" /opt/convfuzz
          /opt/convfuzz/scripts/run --version
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - uses: actions/cache@v6
        with:
          path: /opt/ccache
          key: llvm-${{ github.event.pull_request.base.sha }}
          restore-keys: llvm-
      # One build folder makes both sides, so that they differ in nothing but the patch.
      - name: Build the base and the patch
        env:
          CCACHE_DIR: /opt/ccache
        run: |
          git config --global --add safe.directory "$PWD"
          patched=$(git rev-parse HEAD)
          git checkout -q HEAD^
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-g1 -DLLVM_CCACHE_BUILD=ON \
            -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_APPEND_VC_REV=OFF -DLLVM_TARGETS_TO_BUILD='X86;AArch64'
          ninja -C build llc opt llvm-mc
          mkdir -p /opt/base/bin && cp build/bin/llc build/bin/opt build/bin/llvm-mc /opt/base/bin
          git checkout -q "$patched"
          ninja -C build llc opt llvm-mc
      # Exit 3 means that no kernel reached the patch: name its tests after `gate`.
      - name: Compare
        run: /opt/convfuzz/build/convfuzz gate --from /opt/base --to build --no-seeds --fuzz 5m --markdown gate.md
      - name: Summarize
        if: ${{ always() }}
        run: if [ -f gate.md ]; then cat gate.md >>"$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: gate
          path: convfuzz-gate
