# Add to .gitlab-ci.yml. Set the CI/CD variables REPOOL_SOURCE and REPOOL_VERSION.
# Your other jobs must run in merge request pipelines too, since "Pipelines must succeed" then looks at no other.
repool-plan:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - git clone --depth 1 --branch "$REPOOL_VERSION" "$REPOOL_SOURCE" /opt/repool
    - (cd /opt/repool && npm ci && npm link)
  script:
    # Unless this is a merged results pipeline or a merge train, the runner checks out the request's own head.
    # Merge first, so that the plan is that of the result.
    - TARGET="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - git fetch --quiet origin "+refs/heads/$TARGET:refs/remotes/origin/$TARGET"
    - git -c user.name=ci -c user.email=ci@localhost merge --quiet --no-edit "origin/$TARGET"
    - repool validate
    - repool plan --base "origin/$TARGET"
    - repool plan --base "origin/$TARGET" --format markdown >repool-plan.md
  artifacts:
    expose_as: repool plan
    paths: [repool-plan.md]
