# Releases the version in Cargo.toml. The tag is made last, since its commit holds the archives' digests.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        platform: [x86_64-linux, aarch64-linux, x86_64-macos, aarch64-macos, x86_64-windows]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: packaging/build ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.platform }}
          path: dist

  try:
    needs: build
    strategy:
      matrix:
        include:
          - { platform: x86_64-linux, runner: ubuntu-24.04 }
          - { platform: aarch64-linux, runner: ubuntu-24.04-arm }
          - { platform: x86_64-macos, runner: macos-15-intel }
          - { platform: aarch64-macos, runner: macos-latest }
          - { platform: x86_64-windows, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: archive-${{ matrix.platform }}
      - name: Run the tour from the archive, and pack its binary for npm
        run: |
          tar -xzf git-plan-*.tar.gz
          binary=$(echo git-plan-*/bin/*)
          "$binary" tour
          packaging/npm "$binary"
      - name: Build the wheel
        run: |
          rustup default 1.95
          # Linked statically, a wheel does not need the runner's own glibc.
          [ "$RUNNER_OS" != Linux ] || export RUSTFLAGS='-C target-feature=+crt-static'
          pipx run maturin build --release --target "$(rustc --print host-tuple)" --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.platform }}
          path: dist

  publish:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Commit the digests, tag and publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          tag=$(packaging/tag)

          rustup default 1.95
          cargo package --locked --no-verify
          cp target/package/*.crate dist
          (cd dist && sha256sum -- * >../SHA256SUMS)

          git push --atomic origin HEAD "$tag"
          gh release create "$tag" --verify-tag --notes-file CHANGELOG.md dist/* SHA256SUMS
