# Fails a merge request that is shown to be slower. Add to .gitlab-ci.yml.
.buildoff:
  image: debian:12 # a fixed release, since another compiler misses the cache
  dependencies: [] # the artifacts of earlier jobs would count as source
  variables:
    # The git URL of your copy of buildoff. Set it here: forks get no project variables.
    BUILDOFF_URL: ""
  before_script:
    - apt-get update -qq
    - apt-get install -y -qq --no-install-recommends ca-certificates ccache git make
    - git clone --depth 1 -- "${BUILDOFF_URL:?}" /tmp/buildoff
    - make -C /tmp/buildoff install PREFIX=/usr/local
  cache:
    # Not all of .buildoff: its samples hold only for the machine that took them.
    paths: [.buildoff/compile-cache/]
    unprotect: true # or merge requests could not read what the default branch saves
    when: always

speed:
  extends: .buildoff
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    BUILDOFF_LIMIT: 2%
    BUILDOFF_BUDGET: 10m
    GIT_DEPTH: "0" # the base is an ancestor, in a fork too, but may be far back
  cache:
    key: buildoff-$CI_MERGE_REQUEST_ID
    fallback_keys: [buildoff-default]
  script:
    - |
      # Only a merged result has the first. A plain pipeline is compared with its merge base.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:?}}
      set -- --fail-if-slower "$BUILDOFF_LIMIT" --fail-if-unclear
      status=0
      buildoff compare "$base" --budget "$BUILDOFF_BUDGET" "$@" || status=$?
      buildoff report "$@" -o buildoff-report.html || true
      exit "$status"
  allow_failure:
    exit_codes: 4 # could not tell
  artifacts:
    expose_as: Speed report
    paths: [buildoff-report.html]
    when: always

speed-cache:
  extends: .buildoff
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: buildoff-default
    # Any branch can write this cache, so a job that has protected variables must not read it.
    policy: push
  script:
    - buildoff compare HEAD --budget 10s
