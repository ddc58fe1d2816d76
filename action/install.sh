#!/usr/bin/env bash
# Puts git-plan in $RUNNER_TEMP/git-plan/bin, from a source that the change under test cannot alter.
set -euo pipefail

root=$RUNNER_TEMP/git-plan
source=$GITHUB_ACTION_PATH
[[ -z $BINARY ]] || source=$(type -P "$BINARY") || {
  echo "::error::The input 'binary' does not name a program."
  exit 2
}

if [[ $(realpath "$source")/ == "$(realpath "$GITHUB_WORKSPACE")"/* ]]; then
  echo "::error::git plan would come from the workspace, where a change can alter it. Use OWNER/REPO@COMMIT."
  exit 2
fi

mkdir -p "$root/bin"
if [[ -n $BINARY ]]; then
  cp "$source" "$root/bin/git-plan"
else
  # Cargo and rustup take settings from the current folder, so that must not be the workspace.
  cd "$source"
  cargo install --quiet --locked --force --path . --root "$root" --target-dir "$root/build"
fi
