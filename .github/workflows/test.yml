name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      # Some transcripts in testdata have paths near Windows' limit.
      - if: runner.os == 'Windows'
        run: |
          git config --global core.longpaths true
          command -v make || choco install make --no-progress
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      # With CI set, a test fails if a program that it needs is missing, and this job has only Go.
      - run: env -u CI make test
        env:
          # Windows' own temporary folder has a short alias in its path, which git spells out.
          TMP: ${{ runner.temp }}
