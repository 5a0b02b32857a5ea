# Save as .github/workflows/migrations.yml. It expects db/store.sql (the base branch's schema, with
# data), db/load.sql (a pgbench script) and the migrations in db/migrations.
name: Migrations

on:
  pull_request:
    paths: ["db/**"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - name: Build Headroom
        env:
          HEADROOM_REPOSITORY: ${{ vars.HEADROOM_REPOSITORY }} # the URL to clone it from
        run: |
          git clone --depth 1 "$HEADROOM_REPOSITORY" /opt/headroom
          /opt/headroom/scripts/install-packages
          cmake -S /opt/headroom -B /opt/headroom/build -G Ninja
          cmake --build /opt/headroom/build --target headroom

      - name: Check the new migrations under load
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git config --global --add safe.directory "$PWD"
          git show "$BASE:db/store.sql" > /tmp/store.sql
          git diff -z --name-only --diff-filter=A "$BASE...HEAD" -- db/migrations > /tmp/new
          mapfile -d '' new < /tmp/new
          if ((${#new[@]} == 0)); then exit 0; fi
          /opt/headroom/build/headroom check --setup /tmp/store.sql --script db/load.sql \
            "${new[@]/#/--migration=}" --out headroom-report

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('headroom-report/summary.md') != '' }}
        run: cat headroom-report/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: headroom-report
          path: headroom-report
          if-no-files-found: ignore
