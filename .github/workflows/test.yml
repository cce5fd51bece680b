name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: brew install tmux fish
      - run: cargo test --locked
      # The steps below also run after a failed test, so that one run tells all that it can.
      - if: ${{ !cancelled() }}
        uses: ./.github/actions/lab
      - name: Take Claude Code through the basic scenarios
        if: ${{ !cancelled() }}
        timeout-minutes: 15
        run: tests/lab/run.py score --setup no --set basic --keep target/lab 'claude-*'
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: lab-macos
          path: target/lab
