name: fleet

on:
  pull_request:
  push:
    branches: [main]
  # The other repositories change too, so check them each day.
  schedule:
    - cron: "17 6 * * *"

permissions:
  contents: read

jobs:
  fleet:
    runs-on: ubuntu-latest
    steps:
      - name: Clone the workflows of the other repositories
        env:
          REPOSITORIES: acme/engine acme/docs
        run: |
          for name in $REPOSITORIES; do
            clone=$RUNNER_TEMP/checkouts/$name
            git clone --quiet --depth 1 --no-single-branch --filter=blob:none --sparse "$GITHUB_SERVER_URL/$name" "$clone"
            git -C "$clone" sparse-checkout set .github
            # fleetc never fetches, so visit each branch that the fleet names in `refs` to get its files.
            for branch in $(git -C "$clone" for-each-ref --format='%(refname)' 'refs/remotes/origin/release/*'); do
              git -C "$clone" checkout --quiet "$branch"
              git -C "$clone" checkout --quiet -
            done
          done

      - uses: OWNER/fleetc@v0.2.0
        with:
          checkouts: ${{ runner.temp }}/checkouts
