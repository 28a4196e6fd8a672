on: pull_request
jobs:
  unit:
    runs-on: ci-small
    steps:
      - run: make test
  gpu:
    strategy:
      matrix:
        runner: [gpu-1x, gpu-4x]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: make test-gpu
