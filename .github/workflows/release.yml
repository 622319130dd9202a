name: Release

on:
  push:
    tags: ["v*"]
  # Builds the archives and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {target: x86_64-unknown-linux-musl, runner: ubuntu-24.04}
          - {target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
          - {target: aarch64-apple-darwin, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - name: Install musl's C compiler
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: cargo build --release --locked --package assize --target "$TARGET"
      - name: Check that it is static
        if: runner.os == 'Linux'
        run: file "target/$TARGET/release/assize" | grep -E 'statically linked|static-pie linked'
      - name: Check that the tag is its version
        if: github.event_name == 'push'
        run: test "$("target/$TARGET/release/assize" --version)" = "assize ${GITHUB_REF_NAME#v}"
      - name: Run and pack it
        run: |
          "target/$TARGET/release/assize" review --staged
          mkdir "assize-$TARGET"
          cp "target/$TARGET/release/assize" README.md LICENSE-APACHE LICENSE-MIT "assize-$TARGET"
          tar -czf "assize-$TARGET.tar.gz" "assize-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: assize-*.tar.gz
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum assize-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes assize-*.tar.gz SHA256SUMS
