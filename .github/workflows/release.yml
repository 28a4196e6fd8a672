name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # ./dev uses micromamba to install GCC and CMake, as Debian's are too old.
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ./dev package
      - name: Check that the tag names this version
        run: test "$(build/fleetc --version)" = "fleetc ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: build/packages/fleetc*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum fleetc* > SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." fleetc* SHA256SUMS
