name: Test
on: [pull_request, push]

jobs:
  test:
    strategy:
      matrix:
        hardware: [cpu, h100-1x, h100-8x]
    runs-on: ${{ github.event_name == 'push' && 'production' || 'staging' }}-${{ matrix.hardware }}
    steps:
      - run: echo test
  benchmark:
    runs-on: [h100, "cluster:h100-aws"]
    steps:
      - run: echo benchmark
  release:
    runs-on: release
    steps:
      - run: echo release
