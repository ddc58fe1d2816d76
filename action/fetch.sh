#!/usr/bin/env bash
# Fetches what a default checkout lacks: the history, the base as it is now, and every session.
set -euo pipefail

if [[ -z $BASE ]]; then
  echo "::error::This is not a pull request, so the input 'base' has to name a branch."
  exit 2
fi

# In the environment, the token is neither written to disk nor shown in a list of processes.
# The empty value drops a header that the checkout may have left, since two are refused.
if [[ -n $TOKEN ]]; then
  header=http.$GITHUB_SERVER_URL/.extraHeader
  credentials=$(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')
  export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0='' \
    GIT_CONFIG_KEY_1=$header GIT_CONFIG_VALUE_1="Authorization: Basic $credentials"
fi

fetch() {
  GIT_TERMINAL_PROMPT=0 git fetch --quiet --prune --no-tags --no-recurse-submodules "$@"
}

# A runner that keeps its workspace still has the sessions of the last pull request's fork.
git for-each-ref --format='delete %(refname)' refs/plans/ci/ | git update-ref --stdin

wanted=(
  origin
  "+refs/heads/$BASE:refs/remotes/origin/$BASE"
  '+refs/heads/plan/*:refs/remotes/origin/plan/*'
  '+refs/plans/archive/*:refs/plans/ci/origin/archive/*'
  ${HEAD_COMMIT:+"$HEAD_COMMIT"}
)
[[ $(git rev-parse --is-shallow-repository) == false ]] || wanted=(--unshallow "${wanted[@]}")
fetch "${wanted[@]}"

# A contributor cannot push a session to this repository. Theirs are as untrusted as any other.
if [[ -n $HEAD_REPOSITORY && $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" ]]; then
  fetch "$GITHUB_SERVER_URL/$HEAD_REPOSITORY" \
    '+refs/heads/plan/*:refs/plans/ci/fork/plan/*' '+refs/plans/archive/*:refs/plans/ci/fork/archive/*' ||
    echo "::warning::The fork's sessions cannot be fetched, so only this repository's count."
fi
