# Copy to .github/workflows/repool.yaml. Set the repository variables REPOOL_SOURCE and REPOOL_VERSION.
name: repool
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      # This checks out the result of merging the request, in a merge queue with those that are ahead of it.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install repool
        env:
          SOURCE: ${{ vars.REPOOL_SOURCE }}
          VERSION: ${{ vars.REPOOL_VERSION }}
        run: |
          git clone --depth 1 --branch "$VERSION" "$SOURCE" "$RUNNER_TEMP/repool"
          cd "$RUNNER_TEMP/repool" && npm ci && npm link
      - name: Plan
        env:
          TARGET: ${{ github.base_ref || github.event.merge_group.base_ref }}
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          repool validate
          repool plan --base "${QUEUE_BASE:-HEAD^1}" --branch "${TARGET#refs/heads/}" --format markdown --max-chars 300000 >>"$GITHUB_STEP_SUMMARY"
