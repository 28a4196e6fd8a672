name: fleet

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  fleet:
    # A hosted runner lets the check run even when the fleet is down.
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/fleetc@v0.2.0
