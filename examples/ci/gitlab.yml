# Fails a change that is shown to be slower. Add to .gitlab-ci.yml.
#
# These jobs only join the pipelines that your own jobs make, since GitLab makes no pipeline out of
# .post jobs alone. Keep that stage. In another, `speed` could make a merge request pipeline that
# lacks your tests, and "Pipelines must succeed" would then check only that one.
.buildoff:
  stage: .post
  needs: [] # start at once, and without the artifacts of other jobs, which would count as source
  interruptible: true # or it would keep your outdated pipelines from being cancelled
  image: debian:12 # a fixed release, since another compiler misses the cache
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
    unprotect: true # or other branches could not read what the default branch saves
    when: always

speed:
  extends: .buildoff
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A protected branch has protected variables, so it must not read the cache.
    - if: $CI_COMMIT_REF_PROTECTED == "true"
      when: never
    # Even with no merge request yet, since opening one starts no new branch pipeline.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  variables:
    BUILDOFF_LIMIT: 2%
    BUILDOFF_BUDGET: 10m
    # Where a branch pipeline gets the default branch. In a fork, origin is the fork and may be
    # behind, so a public project should give its own git URL.
    BUILDOFF_UPSTREAM: origin
    GIT_DEPTH: "0" # the base is an ancestor, in a fork too, but may be far back
  cache:
    key: buildoff-ref-$CI_COMMIT_REF_SLUG
    fallback_keys: [buildoff-default]
  script:
    - |
      # A merged result has the first, and any other merge request pipeline the second.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      if [ -z "$base" ]; then
        # A branch is compared with the commit at which it left the default branch.
        git fetch --no-tags -- "$BUILDOFF_UPSTREAM" "refs/heads/$CI_DEFAULT_BRANCH"
        base=$(git merge-base FETCH_HEAD HEAD) || {
          echo "No commit in common with $CI_DEFAULT_BRANCH. Is GIT_DEPTH 0?" >&2
          exit 2
        }
      fi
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
