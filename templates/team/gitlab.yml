# Checks a merge request against its plan, and runs the plan's commands.
# A merge request can edit its own pipeline. To prevent that, keep the project's CI
# configuration file, with this job, in another project.
# Give this job no protected or secret variables: the code is not reviewed yet.
git-plan:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_PLAN_SOURCE: "https://github.com/YOUR_ORG/git-plan#main"
  before_script:
    # Built outside the checkout, so that no Cargo or rustup setting of the change applies.
    - (cd / && cargo install --locked --git "${GIT_PLAN_SOURCE%#*}" --rev "${GIT_PLAN_SOURCE##*#}" git-plan)
  script:
    - |
      fetch_sessions() {
        git fetch --quiet --prune --no-tags "$2" \
          "+refs/heads/plan/*:refs/plans/ci/$1/plan/*" "+refs/plans/archive/*:refs/plans/ci/$1/archive/*"
      }
      # In a fork's pipeline, `origin` is the fork. The base and its cancellations are the target's.
      target=origin
      [ "$CI_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ] || target=$CI_MERGE_REQUEST_PROJECT_URL.git
      git fetch --quiet --no-tags "$target" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/plans/ci/base"
      fetch_sessions target "$target"
      if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        fetch_sessions fork "$CI_MERGE_REQUEST_SOURCE_PROJECT_URL.git" || echo "The fork's sessions cannot be fetched."
      fi
    - git-plan verify --base refs/plans/ci/base --head HEAD --baseline --verbose --junit git-plan.xml
  artifacts:
    when: always
    reports:
      junit: git-plan.xml
