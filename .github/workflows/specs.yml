# Opens an issue when a published OpenAPI document differs from the one that the last run saw.
name: Published specs

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

defaults:
  run:
    shell: bash

jobs:
  compare:
    runs-on: ubuntu-24.04
    env:
      MC8YP_HOME: ${{ github.workspace }}/out/now
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      # The documents are not ours to commit, so the last run's are kept in the cache.
      - uses: actions/cache@v4
        with:
          path: out/before
          key: specs-${{ github.run_id }}
          restore-keys: specs-
      - run: deno task start specs pull
      - name: Compare
        run: deno run -A scripts/spec_changes.ts out/before out/now/openapi >out/report.md
      - name: Report
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ -s out/report.md ]; then
            gh issue create --title "The published OpenAPI documents changed on $(date -u +%F)" --body-file out/report.md
          fi
      - name: Keep these for the next run
        run: rm -rf out/before && mv out/now/openapi out/before
