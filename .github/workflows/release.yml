name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the wheel, the npm package and the archive
        run: |
          rustup default 1.95
          pipx run maturin build --release --out dist
          cargo build --release --locked
          binary=target/release/git-plan
          [ "$RUNNER_OS" != Windows ] || binary=$binary.exe
          test "v$("$binary" --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
          "$binary" tour
          packaging/npm "$binary"
          name=git-plan-$GITHUB_REF_NAME-$(rustc --print host-tuple)
          mkdir -p "$name/bin"
          cp "$binary" "$name/bin"
          cp -R README.md LICENSE-* packaging/wheel/data/share "$name"
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Add the crate, and publish a draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          rustup default 1.95
          cargo package --locked
          cp target/package/*.crate dist
          (cd dist && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md dist/* SHA256SUMS
