# shellcheck shell=bash
# `headroom check`. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
status='' seconds='' server_url=${server_url:-}
readonly corpus=tests/migrations
gate_packages=${HEADROOM_NODE_FOLDER:-$scratch/node}/gate

# gate NAME STORE ARGUMENT...: checks on one of the corpus's stores.
gate() {
  local scripts=("$corpus/$2"/load-*.sql)
  run "$1" check --setup "$corpus/$2/setup.sql" "${scripts[@]/#/--script=}" "${@:3}"
}

install_gate_packages() {
  [[ -d $gate_packages/node_modules/squawk-cli ]] ||
    npm install --silent --no-audit --no-fund --prefix "$gate_packages" squawk-cli@2.74.0 \
      graphile-worker@0.17.3 old-worker@npm:graphile-worker@0.13.0
}

# verdict_is NAME EXPECTED: "passes", or "RULE at line N" with no finding of another rule.
verdict_is() {
  if [[ $2 == passes ]]; then
    ((status == 0)) && holds "$1" '.findings == []'
  else
    ((status == 1)) && holds "$1" "(.findings | map(\"\(.rule) at line \(.line)\") | unique) == [\"$2\"]"
  fi
}

# MIGRATIONS='queue/harmful/*' picks some.
check_gate_corpus() {
  local file path name expected harmful=0 harmless=0 later=0
  for file in "$corpus"/*/harm*/*.sql; do
    path=${file#"$corpus/"}
    # shellcheck disable=SC2053 # a pattern
    [[ $path == ${MIGRATIONS:-*} ]] || continue
    name=${path//\//-} expected=$(sed -n '1s/^-- Expected: //p' "$file")
    gate "$name" "${path%%/*}" --migration "$file"
    expect "$path: $expected (exit $status, $seconds s)" verdict_is "$name" "$expected"
    if [[ $expected == passes ]]; then harmless=$((harmless + 1)); else harmful=$((harmful + 1)); fi
    if ((status == 1)) && holds "$name" 'all(.gate.steps[]; .blocks | not)'; then later=$((later + 1)); fi
    if holds "$name" 'any(.findings[]; .apply != "")'; then
      expect "$path: its safe form leaves the same rows under the same load" holds "$name" \
        'all(.findings[] | select(.apply != ""); any(.evidence[]; startswith("Under the same load")))'
    fi
  done
  [[ -z ${MIGRATIONS:-} ]] || return 0
  expect "at least 20 are harmful ($harmful)" at_least "$harmful" 20
  expect "at least 12 are harmless ($harmless)" at_least "$harmless" 12
  expect "at least 8 take no long lock, and hurt afterwards ($later)" at_least "$later" 8
}

# Prints the rows of the table in docs/check-corpus.md, and holds that page to them. Squawk's rules
# on style and timeouts fire on nearly every file, so they are left out.
check_gate_squawk() {
  local file rules row stale=0
  install_gate_packages
  for file in "$corpus"/*/harm*/*.sql; do
    rules=$({ "$gate_packages/node_modules/.bin/squawk" --pg-version 15 --reporter json "$file" || true; } |
      jq --raw-output '[.[].rule_name | select(test("^prefer-|timeout") | not) | "`\(.)`"] | unique | join(", ")')
    row="| \`${file#"$corpus/"}\` | $(sed -n '1{s/^-- Expected: \(migration-\)\?//;s/ at .*//;p}' "$file") | ${rules:-passes} |"
    echo "$row"
    grep --quiet --line-regexp --fixed-strings -- "$row" docs/check-corpus.md || stale=$((stale + 1))
  done
  expect "docs/check-corpus.md has each of these rows ($stale differ)" test "$stale" = 0
}

# Half on a small store, half on the included schema, whose operations vary more. NULL_RUNS=N for fewer.
check_gate_null() {
  local runs=${NULL_RUNS:-100} passed=0 n busy nothing=$corpus/queue/harmless/nothing.sql
  timeout 3600 sh -c 'while :; do :; done' &
  busy=$!
  for ((n = 1; n <= runs; n++)); do
    if ((n % 2)); then
      gate "null-$n" queue --migration "$nothing" --clients 4 --seed "$n"
    else
      run "null-$n" check --migration "$nothing" --set history=5000 --set backlog=500 --seed "$n"
    fi
    if ((status == 0)); then passed=$((passed + 1)); else tail -n 20 "$scratch/null-$n/terminal.txt"; fi
  done
  kill "$busy"
  expect "a migration that changes nothing passes every time, beside a busy core ($passed of $runs)" \
    test "$passed" = "$runs"
}

# timed_gate NAME STATUS SQL ARGUMENT...
timed_gate() {
  echo "$3" >"$scratch/$1.sql"
  run "$1" check --migration "$scratch/$1.sql" "${@:4}"
  expect "$1: exits with $2 ($status)" test "$status" = "$2"
  expect "$1: takes at most 90 s ($seconds)" at_most "$seconds" 90
}

check_gate_time() {
  local big=tests/cases/healthy-big-queue
  local big_queue=(--setup "$big/setup.sql" --script "$big/workload.sql")
  timed_gate included-harmless 0 'ALTER TABLE tasks ADD COLUMN note text;'
  timed_gate included-harmful 1 'CREATE INDEX ON jobs (name); DROP INDEX tasks_state; DROP INDEX events_job;'
  timed_gate big-queue-harmless 0 'ALTER TABLE ticket ADD COLUMN note text;' "${big_queue[@]}"
  timed_gate big-queue-harmful 1 'DROP INDEX ticket_next; ALTER TABLE ticket ADD CHECK (lane >= 0);' "${big_queue[@]}"
}

check_gate_safe_forms() {
  local path name
  for path in queue/harmful/plain-index queue/harmful/validated-check workflow/harmful/foreign-key; do
    name=safe-${path##*/}
    gate "$name" "${path%%/*}" --migration "$corpus/$path.sql"
    cp "$scratch/$name/safe.sql" "$scratch/$name.sql"
    expect "$path: fails, and offers a safe form" grep --quiet -E 'CONCURRENTLY|NOT VALID' "$scratch/$name.sql"
    gate "$name-again" "${path%%/*}" --migration "$scratch/$name.sql"
    expect "$path: that form passes the gate" verdict_is "$name-again" passes
  done
}

check_gate_graphile() {
  local modules=$gate_packages/node_modules loads=scripts/checks/graphile
  install_gate_packages
  start_server
  fresh_store worker
  PGDATABASE=worker node "$modules/old-worker/dist/cli.js" --schema-only >/dev/null
  sql --dbname worker --command \
    "INSERT INTO graphile_worker.jobs (task_identifier) SELECT 'work' FROM generate_series(1, 50000)"
  { "$pg_bin/pg_dump" worker && echo 'VACUUM ANALYZE;'; } >"$scratch/worker.sql"
  stop_server
  run graphile check --setup "$scratch/worker.sql" --script "$loads/before.sql" \
    --script-after "$loads/after.sql" --rows jobs=10M \
    --migrate-with "node '$modules/graphile-worker/dist/cli.js' --schema-only"
  expect "graphile: the gate fails (exit $status, $seconds s)" test "$status" = 1
  expect "graphile: each statement is judged ($(figure graphile '.gate.steps | length'))" \
    holds graphile '.gate.steps | length > 100 and all(.[]; .stall_ms != null)'
  expect "graphile: the rewrite of jobs blocks, and so does their copying ($(figure graphile '[.gate.steps[] | select(.blocks)] | length') in all)" \
    holds graphile '[.gate.steps[] | select(.blocks) | .sql] | any(test("type int2")) and any(test("^insert into \\S+jobs "))'
  expect "graphile: no change of a function blocks" \
    holds graphile 'all(.gate.steps[] | select(.sql | test("^(create|drop) function"; "i")); .blocks | not)'
  expect "graphile: the new release's statements run, and are compared" \
    holds graphile '.gate.operations[0].work.after > 0 and all(.findings[]; .rule != "migration-breaks")'
}

# Each output is read back by a parser of its own, which must find the name whole.
check_gate_odd_names() {
  local name='a<b>&"c'\''`d|%0A' quoted
  quoted=\"${name//\"/\"\"}\"
  echo "CREATE TABLE $quoted AS SELECT n, 0 AS m FROM generate_series(1, 500) n; ALTER TABLE $quoted ADD PRIMARY KEY (n);" >"$scratch/odd-setup.sql"
  echo "UPDATE $quoted SET m = m + 1 WHERE n = 7;" >"$scratch/odd-load.sql"
  echo "ALTER TABLE $quoted ADD CHECK (m >= 0);" >"$scratch/odd,1.sql"
  run odd check --setup "$scratch/odd-setup.sql" --script "$scratch/odd-load.sql" --migration "$scratch/odd,1.sql"
  expect "odd names: the gate fails ($status)" test "$status" = 1
  expect "odd names: junit.xml, the Markdown and the annotations hold the name as text" \
    /usr/bin/python3 scripts/checks/gate-outputs.py "$scratch/odd" "$name" "$scratch/odd,1.sql"
}

# Needs actionlint, which conda-forge has.
check_gate_examples() {
  local actionlint=${ACTIONLINT:-actionlint}
  if ! command -v "$actionlint" >/dev/null; then
    micromamba create --quiet --yes --prefix "$scratch/actionlint" --channel conda-forge actionlint >/dev/null
    actionlint=$scratch/actionlint/bin/actionlint
  fi
  expect "the GitHub example passes actionlint" "$actionlint" docs/examples/github-actions.yml
  local example
  for example in github-actions gitlab-ci; do
    expect "$example: its own script fails a harmful migration" run_example "$example"
  done
}

# Runs the example's script in a repository whose last commit adds a migration.
run_example() (
  local script base repository=$scratch/example-$1 code=0
  script=$(sed -n '/git show /,/--out headroom-report/p' "docs/examples/$1.yml")
  script=${script//\/tmp\//$repository/}
  script=${script//\/opt\/headroom\/build\/headroom/$headroom}
  mkdir -p "$repository/db/migrations" &&
    cp "$corpus/queue/setup.sql" "$repository/db/store.sql" &&
    cp "$corpus/queue/load-claim.sql" "$repository/db/load.sql" &&
    cp "$corpus/queue/harmful/rename-column.sql" "$repository/db/migrations/V2__rename.sql" &&
    cd "$repository" && git init --quiet || exit
  commit() { git add "$@" && git -c user.name=check -c user.email=check@localhost commit --quiet --message .; }
  commit db/store.sql db/load.sql && base=$(git rev-parse HEAD) && commit db/migrations || exit
  BASE=$base CI_MERGE_REQUEST_DIFF_BASE_SHA=$base bash -e -c "$script" &>output.txt || code=$?
  ((code == 1)) && grep --quiet 'file=db/migrations/V2__rename.sql,line=2' headroom-report/annotations.txt
)

checks+=(gate_corpus gate_squawk gate_null gate_time gate_safe_forms gate_graphile gate_odd_names gate_examples)
