#!/usr/bin/env bash
# Runs `git plan verify` with the action's inputs.
set -euo pipefail

refuse() {
  echo "::error::$1"
  exit 2
}

options=(--base "refs/remotes/origin/$BASE" --github --markdown "$GITHUB_STEP_SUMMARY")
[[ -z $JUNIT ]] || options+=(--junit "$JUNIT")

case $RUN in
  false)
    options+=(--no-run --head "${HEAD_COMMIT:-HEAD}")
    ;;
  true)
    # These events have the repository's secrets and caches, and check out the base instead of the change.
    case $GITHUB_EVENT_NAME in
      pull_request_target | workflow_run | issue_comment)
        refuse "Commands never run on $GITHUB_EVENT_NAME. Set 'run: false', and run them on pull_request."
        ;;
    esac
    if [[ -n $HEAD_COMMIT ]] && ! git merge-base --is-ancestor "$HEAD_COMMIT" HEAD; then
      refuse "The workspace does not hold the pull request. Check it out first."
    fi
    options+=(--head HEAD --verbose --jobs "$JOBS" --timeout "$TIMEOUT")
    [[ -z $SHARD ]] || options+=(--shard "$SHARD")
    [[ $BASELINE != true ]] || options+=(--baseline)
    ;;
  *)
    refuse "The input 'run' is 'true' or 'false'."
    ;;
esac

# The commands have no business with this action's inputs, or with the files that steer later steps.
unset BASE HEAD_COMMIT RUN JOBS SHARD TIMEOUT BASELINE JUNIT
unset GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH GITHUB_STATE GITHUB_STEP_SUMMARY
exec "$RUNNER_TEMP/git-plan/bin/git-plan" verify "${options[@]}"
