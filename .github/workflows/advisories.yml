# Checks the dependencies against RustSec's database. `.ci/run` does the rest of deny.toml, offline.
name: Advisories

on:
  push:
    paths: [Cargo.lock, deny.toml]
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories
