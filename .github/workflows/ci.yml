name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The tests make network and mount namespaces, and install Debian's packages.
    container:
      image: rust:1.95-trixie
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global safe.directory '*'
          rustup component add clippy rustfmt
          .ci/run
