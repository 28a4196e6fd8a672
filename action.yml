name: fleetc
description: Checks a runner fleet, annotates the pull request, and writes what it changes to the step summary
branding: { icon: server, color: blue }

inputs:
  entry:
    description: The entry file or its folder. The default is main.fleet at the top of the repository.
    default: ""
  strict:
    description: With true, warnings fail the check too.
    default: "false"
  checkouts:
    description: Other repositories. Each line is a folder that holds OWNER/NAME folders, or OWNER/NAME=PATH.
    default: ""
  history:
    description: Files of job history, one on each line.
    default: ""
  runners:
    description: A file with GitHub's list of registered runners, to compare with the fleet.
    default: ""

# Every value reaches the script through the environment, so that the shell never reads one as code.
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" prepare

    - if: steps.prepare.outputs.checked-out == 'false'
      uses: actions/checkout@v7
      with:
        fetch-depth: 2
        persist-credentials: false

    - id: cache
      if: steps.prepare.outputs.downloaded == 'false'
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.folder }}
        key: ${{ steps.prepare.outputs.cache-key }}

    # ./dev uses micromamba to install GCC and CMake where the runner's are too old.
    - if: steps.prepare.outputs.downloaded == 'false' && steps.cache.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none

    - if: steps.prepare.outputs.downloaded == 'false' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build

    # The program is saved before the check, because a job that fails would not save it afterwards.
    - if: steps.prepare.outputs.downloaded == 'false' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.folder }}
        key: ${{ steps.prepare.outputs.cache-key }}

    - shell: bash
      env:
        INPUT_ENTRY: ${{ inputs.entry }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_CHECKOUTS: ${{ inputs.checkouts }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_RUNNERS: ${{ inputs.runners }}
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" check
