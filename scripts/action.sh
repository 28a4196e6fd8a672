#!/usr/bin/env bash
# The steps of action.yml. Everything that they need comes from the environment.
set -euo pipefail
folder=$RUNNER_TEMP/fleetc-bin

# Messages hold no text from inputs, since GitHub would read a line end in it as the start of another command.
fail() {
  echo "::error title=fleetc::$1"
  exit 1
}

# Returns false if this ref has no release with a program for this machine. A wrong checksum ends the job.
download() {
  [[ -n $ACTION_REPOSITORY && -n $ACTION_REF ]] || return 1
  local release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
  local name fetched expected fetch=(curl --fail --silent --location --retry 2 --max-time 120 --output)
  name=fleetc-linux-$(uname -m)
  fetched=$(mktemp -d "$RUNNER_TEMP/fleetc-release.XXXXXX")
  "${fetch[@]}" "$fetched/program" "$release/$name" || return 1
  "${fetch[@]}" "$fetched/sums" "$release/SHA256SUMS" || fail "The release has a program, but no SHA256SUMS."
  expected=$(awk -v name="$name" '$2 == name { print $1 }' "$fetched/sums")
  [[ $(sha256sum <"$fetched/program") == "$expected  -" ]] || fail "The release's program does not match its checksum."
  install -m 755 "$fetched/program" "$folder/fleetc" || fail "The program could not be installed."
}

# The action's folder has no git history, so its files are what identifies a build.
source_digest() {
  cd "$GITHUB_ACTION_PATH"
  find . -mindepth 1 \( -path './.*' -o -path ./build -o -path './build-*' \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c 1-40
}

action_prepare() {
  [[ $(uname -s) == Linux ]] || fail "fleetc runs on Linux runners only."
  mkdir -p "$folder"
  echo "$folder" >>"$GITHUB_PATH"
  local checked_out=true downloaded=true key=
  [[ -n $(ls -A "$GITHUB_WORKSPACE") ]] || checked_out=false
  if ! download; then
    echo "This ref has no released program for this machine, so fleetc is built from source, once."
    downloaded=false
    key=fleetc-$(uname -m)-$(source_digest)
  fi
  printf '%s\n' "folder=$folder" "checked-out=$checked_out" "downloaded=$downloaded" "cache-key=$key" >>"$GITHUB_OUTPUT"
}

action_build() {
  bash "$GITHUB_ACTION_PATH/dev" build
  install -m 755 "$GITHUB_ACTION_PATH/build/fleetc" "$folder/fleetc"
}

# Prints the commit to compare with, or nothing if this event changes nothing.
find_base() {
  if [[ $GITHUB_EVENT_NAME == pull_request && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
    # GitHub checks out a merge of the pull request. Its first parent can be newer than the base in the event.
    git cat-file commit HEAD | awk '$1 == "parent" && !seen++ { print $2 }'
  elif [[ $BASE_SHA =~ ^[0-9a-f]+$ && $BASE_SHA =~ [^0] ]]; then
    git merge-base "$BASE_SHA" HEAD 2>/dev/null || echo "$BASE_SHA"
  fi
}

summarise() { # ARGUMENTS
  local base status=0
  base=$(find_base)
  [[ -n $base ]] || return 0
  if ! git cat-file -e "$base^{commit}" 2>/dev/null &&
    ! GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --depth=1 origin "$base"; then
    echo "::warning title=fleetc::There is no summary, as the base could not be fetched. Check out with fetch-depth: 2."
    return 0
  fi
  # Exit code 1 means that the change brings errors, which the check has reported already.
  "$folder/fleetc" diff --base "$base" --format markdown "$@" >>"$GITHUB_STEP_SUMMARY" || status=$?
  ((status <= 1)) || echo "::warning title=fleetc::There is no summary, as fleetc diff failed. See the log."
}

action_check() {
  local shared=("--repository=$GITHUB_REPOSITORY") check_only=() line status=0
  while read -r line; do
    case $line in
      "") ;;
      */*=*) shared+=("--checkout=$line") ;;
      *) shared+=("--checkouts=$line") ;;
    esac
  done <<<"${INPUT_CHECKOUTS//$'\r'/}"
  while read -r line; do
    [[ -z $line ]] || shared+=("--history=$line")
  done <<<"${INPUT_HISTORY//$'\r'/}"
  [[ -z $INPUT_ENTRY ]] || shared+=(-- "$INPUT_ENTRY")
  [[ -z $INPUT_RUNNERS ]] || check_only+=("--runners=$INPUT_RUNNERS")
  case ${INPUT_STRICT,,} in
    true) check_only+=(--strict) ;;
    false | "") ;;
    *) fail "The input strict must be true or false." ;;
  esac

  "$folder/fleetc" check --format github "${check_only[@]}" "${shared[@]}" </dev/null || status=$?
  ((status > 1)) || summarise "${shared[@]}" </dev/null
  return "$status"
}

"action_$1"
