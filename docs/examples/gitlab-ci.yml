# Add to .gitlab-ci.yml. It expects db/store.sql (the target branch's schema, with data), db/load.sql
# (a pgbench script), the migrations in db/migrations, and a variable HEADROOM_REPOSITORY with the
# URL to clone Headroom from.
migrations:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["db/**/*"]
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update && apt-get install --yes ca-certificates git
    - git clone --depth 1 "$HEADROOM_REPOSITORY" /opt/headroom
    - /opt/headroom/scripts/install-packages
    - cmake -S /opt/headroom -B /opt/headroom/build -G Ninja
    - cmake --build /opt/headroom/build --target headroom
  script:
    - |
      git show "$CI_MERGE_REQUEST_DIFF_BASE_SHA:db/store.sql" > /tmp/store.sql
      git diff -z --name-only --diff-filter=A "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD -- db/migrations > /tmp/new
      mapfile -d '' new < /tmp/new
      if ((${#new[@]} == 0)); then exit 0; fi
      /opt/headroom/build/headroom check --setup /tmp/store.sql --script db/load.sql \
        "${new[@]/#/--migration=}" --out headroom-report
  artifacts:
    when: always
    paths: [headroom-report]
    reports:
      junit: headroom-report/junit.xml
