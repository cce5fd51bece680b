name: Newest harnesses

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

# The harnesses are other people's code, in whichever release is newest.
permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        harness: [claude, codex, gemini, copilot, opencode, opencode2, pi]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/lab
      # Pi runs on a Node from conda-forge.
      - if: matrix.harness == 'pi'
        uses: mamba-org/setup-micromamba@v2
      - run: tests/lab/run.py newest --keep target/lab "$HARNESS"
        env:
          HARNESS: ${{ matrix.harness }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: lab-${{ matrix.harness }}
          path: target/lab
