# shellcheck shell=bash
# SQLite, and PostgreSQL through ODBC. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}"
status='' seconds=''

# run_tidily NAME ARGUMENT...: as run, and expects nothing to stay in its temporary folder.
run_tidily() {
  local folder=$scratch/$1-tmp
  mkdir -p "$folder"
  TMPDIR=$folder run "$@"
  expect "$1: leaves no file behind" test -z "$(ls -A "$folder")"
}

expect_verified_advice() {
  expect "$1: exits 0" test "$status" = 0
  expect "$1: takes at most 180 s ($seconds)" at_most "$seconds" 180
  expect "$1: verifies advice" holds "$1" 'any(.findings[]; .status == "verified" and (.in_apply_sql or .in_review_sql))'
  expect "$1: violates no invariant" holds "$1" '.invariants.violations == 0'
}

sqlite_applies_and_undoes() {
  local store=$scratch/store.db before
  local schema='SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name'
  cat schema/sqlite/{tables,keys,variants/default,vacuum}.sql | sqlite3 -bail "$store" >/dev/null &&
    before=$(sqlite3 "$store" "$schema") &&
    cat "$1"/{apply,review}.sql | sqlite3 -bail "$store" >/dev/null &&
    [[ $(sqlite3 "$store" "$schema") != "$before" ]] &&
    sqlite3 -bail "$store" <"$1/undo.sql" >/dev/null &&
    [[ $(sqlite3 "$store" "$schema") == "$before" ]]
}

check_sqlite_tune() {
  run_tidily sqlite-tune tune --engine sqlite
  expect_verified_advice sqlite-tune
  expect "sqlite-tune: sqlite3 runs review.sql, and undo.sql takes it back" \
    sqlite_applies_and_undoes "$scratch/sqlite-tune"
}

check_sqlite_gate() {
  local load=(check --engine sqlite --set schema=tuned)
  echo 'DROP INDEX tasks_next;' >"$scratch/drop.sql"
  echo 'ALTER TABLE tasks ADD COLUMN note TEXT;' >"$scratch/add.sql"
  run_tidily sqlite-drop "${load[@]}" --migration "$scratch/drop.sql"
  expect "sqlite-drop: a dropped claim index exits 1 ($seconds s)" test "$status" = 1
  expect "sqlite-drop: ... as a regression" holds sqlite-drop 'any(.findings[]; .rule == "migration-regresses")'
  run_tidily sqlite-add "${load[@]}" --migration "$scratch/add.sql"
  expect "sqlite-add: a new nullable column exits 0 ($seconds s)" test "$status" = 0
}

check_sqlite_giant_job() {
  local timeouts landed='any(.statements[]; .name == "validate.tasks" and any(.by_size[]; .rows >= 100000))'
  run_tidily sqlite-giant stress --engine sqlite --scenario giant-job
  timeouts=$(figure sqlite-giant '.operations[] | select(.name == "validate") | .timeouts')
  expect "sqlite-giant: timeouts repeat ($timeouts)" at_least "$timeouts" 5
  expect "sqlite-giant: the job never lands" holds sqlite-giant "$landed | not"
  run sqlite-patient stress --engine sqlite --scenario giant-job --set statement_timeout=60s
  expect "sqlite-giant: it lands with a longer timeout" holds sqlite-patient "$landed"
}

check_odbc_tune() {
  local password="s3;cr}et{'\"=" target logs
  start_server
  sql --set "password=$password" <<<"CREATE ROLE ops SUPERUSER LOGIN PASSWORD :'password'"
  target="odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port=$PGPORT;Database=postgres;UID=ops"
  logs=$(compgen -G '/tmp/psqlodbc_*' || true)
  run_tidily odbc-tune tune --target "$target;PWD={${password//\}/\}\}}}"
  expect_verified_advice odbc-tune
  expect "odbc-tune: shows what the driver costs" holds odbc-tune '.connection.driver_cost.statement_ms > 0'
  expect "odbc-tune: never prints the password" test -z "$(grep -rlF 's3;cr' "$scratch/odbc-tune")"
  expect "odbc-tune: leaves no database behind" \
    test "$(sql --command "SELECT count(*) FROM pg_database WHERE datname LIKE 'headroom%'")" = 0
  expect "odbc-tune: leaves no log of the driver's" test "$(compgen -G '/tmp/psqlodbc_*' || true)" = "$logs"
  expect "odbc-tune: psql runs apply.sql, and undo.sql takes it back" applies_and_undoes "$scratch/odbc-tune"
  stop_server
}

check_odbc_throughput() {
  local name ratio odbc libpqxx measured=0
  while read -r name ratio odbc libpqxx; do
    measured=$((measured + 1))
    expect "$name: ODBC reaches 0.8 of libpqxx's throughput ($ratio)" at_least "$ratio" 0.8
    expect "$name: with the same round trips ($odbc, $libpqxx)" between "$(quotient "$odbc" "$libpqxx")" 1 1
  done < <("$(dirname "$headroom")/headroom_benchmarks" --benchmark_filter=odbc --benchmark_format=json |
    jq --raw-output '.benchmarks[] | "\(.name | split("/")[1]) \(.ratio) \(.odbc_round_trips) \(.libpqxx_round_trips)"')
  expect "both loads were measured" test "$measured" = 2
}

checks+=(sqlite_tune sqlite_gate sqlite_giant_job odbc_tune odbc_throughput)
