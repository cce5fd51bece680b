name: Lab
description: Builds ray-wrap, and installs what tests/lab/run.py needs.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.12"
    - uses: actions/setup-node@v4
      with:
        node-version: 24
    - shell: bash
      run: |
        pip install -r tests/lab/requirements.txt
        cargo build --locked
        echo "RAY_WRAP_BIN=$PWD/target/debug/ray-wrap" >>"$GITHUB_ENV"
