# Runs "Test this phone" on Android's emulators, through scripts/device-check.
name: Emulators

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: emulators-${{ github.ref }}
  cancel-in-progress: true

jobs:
  apk:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      matrix:
        abi: [x86_64, arm64-v8a]
    steps:
      - uses: actions/checkout@v4
      - run: scripts/build-apk ${{ matrix.abi }}
      - uses: actions/upload-artifact@v4
        with:
          name: apk-${{ matrix.abi }}
          path: target/tapline.apk

  test:
    name: API ${{ matrix.api }}, ${{ matrix.abi }}
    needs: apk
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        api: [28, 29, 30, 31, 32, 33, 34, 35, 36]
        abi: [x86_64]
        include:
          # This x86_64 image translates arm64, so it runs the APK that phones get.
          - { api: 30, abi: arm64-v8a }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: apk-${{ matrix.abi }}
      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          profile: pixel_2
          script: scripts/device-check --grant tapline.apk >report.txt || { adb logcat -d >logcat.txt; exit 1; }
      - name: Show the report
        if: ${{ !cancelled() }}
        run: cat report.txt
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: log-${{ matrix.api }}-${{ matrix.abi }}
          path: |
            report.txt
            logcat.txt
