name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/vigil-ci
          key: tools-${{ hashFiles('scripts/lint.sh', 'scripts/fleet.sh', 'scripts/clis/**/package-lock.json') }}
      - name: Allow the user namespace that the real-CLI tests run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - run: go vet ./...
      - if: runner.os == 'macOS'
        run: go test ./...
      - name: Test the packages whose tests need no POSIX shell
        if: runner.os == 'Windows'
        run: scripts/wine.sh --list | xargs go test
      - run: go build ./cmd/vigil && ./vigil demo
