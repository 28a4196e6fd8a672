name: drift

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - name: List the registered runners
        env:
          # Listing runners takes admin access, which the job's own token lacks.
          GH_TOKEN: ${{ secrets.RUNNERS_READ_TOKEN }}
        run: gh api --paginate "repos/$GITHUB_REPOSITORY/actions/runners" > "$RUNNER_TEMP/runners.json"

      - uses: OWNER/fleetc@v0.2.0
        with:
          runners: ${{ runner.temp }}/runners.json
