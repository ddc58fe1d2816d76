# Checks a pull request's approvals and drift. With `pull_request_target` this file
# comes from the repository, not from the pull request, so a change cannot alter
# its own judge. Never check out or run the pull request's code in this workflow.
name: git plan

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]
    # A pass must only ever mean a pass under this branch's policy.
    branches:
      - main

permissions:
  contents: read

jobs:
  authority:
    name: plan authority
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: YOUR_ORG/git-plan@main
        with:
          run: false
