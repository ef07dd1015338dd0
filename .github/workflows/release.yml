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
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-26-intel, target: x86_64-apple-darwin }
          # This is the build that .ci/full tests under Wine, as .ci/try-dist does here.
          - { runner: ubuntu-latest, target: x86_64-pc-windows-gnu }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable && rustup target add ${{ matrix.target }}
      - if: ${{ !contains(matrix.target, 'windows') }}
        run: cargo test --locked
      - run: .ci/dist ${{ matrix.target }}
      - run: .ci/try-dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/dist/courselisp-*

  release:
    needs: program
    # A system that fails has no download, and the others are still released.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          path: target/dist
          merge-multiple: true
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup update stable && rustup default stable
      - run: .ci/web-tools
      - run: .ci/dist page extension
      - run: COURSELISP=$PWD/target/release/courselisp CHROMIUM=$(command -v google-chrome) npm test
      - uses: actions/upload-artifact@v6
        with:
          name: downloads
          path: target/dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --notes "" target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
