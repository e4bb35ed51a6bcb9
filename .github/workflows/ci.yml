name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The least version that the crates promise. A newer Clippy would bring new lints unasked.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a glibc as new as the one that it was built on.
          - { name: linux-x86_64, os: ubuntu-22.04 }
          - { name: linux-aarch64, os: ubuntu-22.04-arm }
          - { name: macos-aarch64, os: macos-15 }
          - { name: windows-x86_64, os: windows-2025, suffix: .exe }
    name: build (${{ matrix.name }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      # Its own target folder, since the wheel's container could not run build scripts made here.
      - name: Build the command, and try it
        run: |
          cargo build --locked --release --package sparsebound-cli --target-dir command
          mkdir -p dist sparsebound
          cp command/release/sparsebound${{ matrix.suffix }} README.md CHANGELOG.md LICENSE-* sparsebound
          cp -R docs sparsebound
          sparsebound/sparsebound generate --n 300 --p 100 --s 4 --out data.csv
          sparsebound/sparsebound select data.csv --response y | grep 'Proved optimal'
          tar -czf dist/sparsebound-${{ matrix.name }}.tar.gz sparsebound

      # One wheel serves CPython 3.10 and later. On Linux it is built in a manylinux container.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --manifest-path crates/python/Cargo.toml --out dist
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}

      - name: Try the wheel
        working-directory: dist
        run: |
          python -m pip install pytest pandas ./*.whl
          python -m pytest -p no:cacheprovider --doctest-modules --pyargs sparsebound

      - uses: actions/upload-artifact@v4
        with:
          name: sparsebound-${{ matrix.name }}
          path: dist
          if-no-files-found: error
