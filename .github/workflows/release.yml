name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

defaults:
  run:
    shell: bash

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo test --locked
      - run: .ci/dist ${{ matrix.target }}
      - run: .ci/try-dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/courselisp-*

  release:
    needs: program
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable && rustup default stable
      - run: .ci/web-tools
      - run: .ci/dist page extension
      - run: CHROMIUM=$(command -v google-chrome) npm test
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: target/dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --notes "" target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
