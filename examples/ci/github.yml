# Fails a pull request that is shown to be slower. Copy to .github/workflows/speed.yml.
name: Speed

on:
  pull_request:
  push:
    branches: [main] # the default branch, whose cache every pull request may read

permissions:
  contents: read

env:
  # The git URL of your copy of buildoff. Set it here: forks get no repository variables.
  BUILDOFF_URL: ""
  BUILDOFF_LIMIT: 2%
  BUILDOFF_BUDGET: 10m

jobs:
  speed:
    runs-on: ubuntu-24.04 # a fixed release, since another compiler misses the cache
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # HEAD is the pull request's merge commit, and its first parent the base
          persist-credentials: false

      - name: Install buildoff
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq ccache
          git clone --depth 1 -- "${BUILDOFF_URL:?}" "$RUNNER_TEMP/buildoff"
          make -C "$RUNNER_TEMP/buildoff" install PREFIX="$HOME/.local"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"

      # Not all of .buildoff: its samples hold only for the machine that took them.
      - uses: actions/cache/restore@v5
        with:
          path: .buildoff/compile-cache
          key: buildoff-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: buildoff-

      - name: Fill the cache
        if: github.event_name == 'push'
        run: buildoff compare HEAD --budget 10s

      - name: Compare
        if: github.event_name == 'pull_request'
        shell: sh
        run: |
          set -- --fail-if-slower "$BUILDOFF_LIMIT" --fail-if-unclear
          report=$RUNNER_TEMP/buildoff-report
          status=0
          buildoff compare HEAD^1 --budget "$BUILDOFF_BUDGET" "$@" || status=$?
          buildoff report "$@" -o "$report.md" || true
          buildoff report "$@" -o "$report.html" || true
          [ -s "$report.md" ] || echo "No report (exit status $status). See the log." >"$report.md"
          cat "$report.md" >>"$GITHUB_STEP_SUMMARY"
          [ "$status" = 4 ] || exit "$status"
          echo "::warning::buildoff could not tell whether the change is within the limit."

      # A step of its own, since actions/cache saves only when the job passes.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: .buildoff/compile-cache
          key: buildoff-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        with:
          name: buildoff-report-${{ github.run_attempt }}
          path: ${{ runner.temp }}/buildoff-report.*
