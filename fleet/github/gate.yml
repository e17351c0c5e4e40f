# Fails a pull request when an LLVM upgrade breaks a convolution. Copy it to .github/workflows/, set the two
# versions, and set the repository variable CONVFUZZ_URL to the git URL of convfuzz.
name: LLVM upgrade gate

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    env:
      FROM: "19"
      TO: "22"
      CONVFUZZ_URL: ${{ vars.CONVFUZZ_URL }}
    steps:
      - uses: actions/checkout@v7
      - name: Build convfuzz
        run: |
          apt-get update && apt-get install -y --no-install-recommends git ca-certificates
          git clone --depth 1 "$CONVFUZZ_URL" /opt/convfuzz
          /opt/convfuzz/scripts/run toolchains install "$FROM" "$TO"
      # Name folders of your own layers after `gate` to compare them in place of the shipped corpus.
      # Exit 3 names those that could not be checked: mend them, or accept them once with --write-known.
      - name: Compare
        run: |
          touch convfuzz-known.txt
          /opt/convfuzz/build/convfuzz gate --from "$FROM" --to "$TO" --run \
            --known convfuzz-known.txt --junit gate.xml --markdown gate.md
      - name: Summarize
        if: ${{ always() }}
        run: if [ -f gate.md ]; then cat gate.md >>"$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: gate
          path: |
            gate.xml
            convfuzz-gate
