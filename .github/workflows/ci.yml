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
    # The steps install Debian's packages, as root.
    container: rust:1.95-trixie
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt
      - run: apt-get update -qq && apt-get install -y -qq npm
      - run: .ci/run

  oldest-rust:
    runs-on: ubuntu-latest
    container: rust:1.89
    steps:
      - uses: actions/checkout@v4
      - run: cargo check --all-features -p chartcheck -p cargo-chartcheck -p chartcheck-browser
