# Turns a tag such as v0.1.0 into a release. It needs two secrets: KEYSTORE_BASE64, a PKCS #12
# keystore in Base64, and KEYSTORE_PASSWORD. Every release must be signed with the same key.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  apk:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Build
        env:
          KEYSTORE_BASE64: ${{ secrets.KEYSTORE_BASE64 }}
          TAPLINE_KEYSTORE: ${{ runner.temp }}/release.p12
          TAPLINE_KEYSTORE_PASSWORD: ${{ secrets.KEYSTORE_PASSWORD }}
        run: |
          base64 --decode <<<"${KEYSTORE_BASE64:?add this secret to the repository}" >"$TAPLINE_KEYSTORE"
          mkdir dist
          for abi in arm64-v8a armeabi-v7a x86_64; do
            scripts/build-apk "$abi"
            cp target/tapline.apk "dist/tapline-$abi.apk"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: apk
          path: dist

  # Nothing is published unless this commit's app starts and passes "Test this phone".
  emulators:
    uses: ./.github/workflows/emulators.yml

  desktop:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-arm64 }
          - { os: macos-latest, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --locked --release --bin tapline
      - run: tar -czf "tapline-${{ matrix.name }}.tar.gz" LICENSE -C target/release tapline
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: tapline-*.tar.gz

  publish:
    needs: [apk, emulators, desktop]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum tapline-* >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" tapline-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
