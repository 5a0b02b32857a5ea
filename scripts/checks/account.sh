# shellcheck shell=bash
# The outcome of `tune` on sick and healthy stores, and its advice for a real Airflow. Source it
# after lib.sh.
#
#   CASES='NAME...'   check only these stores

: "${headroom:?source lib.sh first}" "${scratch:?}"

# flags_for DIR: prints, one on a line, what the store's load needs.
flags_for() {
  case $(basename "$1") in
    old-snapshot-*) printf '%s\n' --background "$1/hold.sql" --age "$1/age.sql" ;;
    connect-per-event) echo --reconnect ;;
    hot-counter-row) printf '%s\n' --clients 8 ;;
    opposite-lock-order) printf '%s\n' --clients 2 ;;
    notify-on-every-insert) printf '%s\n' --clients 16 ;;
    latest-run-by-two-labels) printf '%s\n' --protocol simple ;;
    mariadb-*) printf '%s\n' --engine mariadb ;;
  esac
  if [[ -f $1/victim.sql ]]; then printf '%s\n' --background "$1/victim.sql@1"; fi
}

# names_its_statement NAME: the terminal has a table, view or function of the one with the most time.
names_its_statement() {
  local word
  while read -r word; do
    if grep -qE "(SELECT|INSERT|UPDATE|DELETE).*\b$word\b" "$scratch/$1/terminal.txt"; then return; fi
  done < <(figure "$1" '.statements | max_by(.time_share)
                        | (.shape | .accesses[].table.name, .functions[]), (.sql | scan("FROM (\\w+)")[])')
  false
}

# check_outcome DIR OUTCOMES: what a sick store may come to, as a jq list.
check_outcome() {
  local name flags
  name=$(basename "$1")
  [[ -z ${CASES:-} || " $CASES " == *" $name "* ]] || return 0
  mapfile -t flags < <(flags_for "$1")
  run "$name" tune --setup "$1/setup.sql" --script "$1/workload.sql" "${flags[@]}"
  if [[ $name == healthy-* ]]; then
    expect "$name: healthy" holds "$name" '.outcome == "healthy"'
  else
    expect "$name: $2" holds "$name" ".outcome | IN($2)"
    expect "$name: the terminal names its statement" names_its_statement "$name"
  fi
  echo "      $name: $(figure "$name" .outcome) in ${seconds:?} s; $(rules_above_note "$scratch/$name/report.json")"
}

check_stores() {
  local dir
  for dir in tests/stores/*/; do check_outcome "${dir%/}" '"faults", "unsure"'; done
}

# buffers_of DATABASE FILE: prints the buffers of one run of the file's statements.
buffers_of() {
  sql --dbname "$1" --file "$2" >/dev/null &&
    sql --command 'SELECT pg_stat_statements_reset()' >/dev/null &&
    sql --dbname "$1" --file "$2" >/dev/null &&
    sql --command "SELECT sum(shared_blks_hit + shared_blks_read) FROM pg_stat_statements
                     JOIN pg_database ON oid = dbid WHERE toplevel AND datname = '$1'"
}

check_outcomes() {
  local dir small=../shared/cases/many-small-scans ours reference
  needs ../shared/cases || return 0
  for dir in ../shared/cases/*/; do check_outcome "${dir%/}" '"faults"'; done
  [[ -d $scratch/many-small-scans ]] || return 0
  start_server
  fresh_store store $small/setup.sql "$scratch/many-small-scans/apply.sql"
  sed '/^\\set/d; s/:v/777/' $small/workload.sql >"$scratch/pass.sql"
  ours=$(buffers_of store "$scratch/pass.sql")
  fresh_store store $small/setup.sql $small/fix.sql
  reference=$(buffers_of store "$scratch/pass.sql")
  expect "many-small-scans: $ours buffers, against $reference" at_most "$(quotient "$ours" "$reference")" 1.5
  stop_server
}

# The last call of the UI's list of tasks in the log, as one statement.
task_list_in() {
  zcat "$1" | awk '/^\t/ { entry = entry " " $0; next }
                   { if (entry ~ /ORDER BY.*start_date DESC/ && entry ~ /statement: SELECT task_instance/) last = entry
                     entry = $0 }
                   END { sub(/^.*statement: /, "", last); print last ";" }'
}

# A name that is an ordinary word counts only in quotes.
lacks_dag_names() {
  local names
  names=$(sql --dbname airflow --command "
    SELECT CASE WHEN dag_id ~ '^[a-z]+$' THEN quote_literal(dag_id) ELSE dag_id END FROM dag") && [[ -n $names ]] &&
    ! grep -rlF "$names" "$scratch/airflow"
}

# Without any one of its indexes, apply.sql does clearly less for some statement of the log.
has_no_idle_index() {
  holds airflow 'all(.findings[] | select(.in_apply_sql); .after < 0.85 * .before)' &&
    [[ $(grep -c '^CREATE INDEX' "$scratch/airflow/apply.sql") == \
      $(figure airflow '[.findings[] | select(.in_apply_sql and (.apply | test("CREATE INDEX")))] | length') ]]
}

check_airflow() {
  local shared=../shared/airflow query before after
  needs $shared/store.sql.zst || return 0
  run airflow tune --setup $shared/store.sql.zst --replay $shared/postgresql.log.gz
  expect "tune exits 0" test "${status:?}" = 0
  expect "it takes $seconds s, and may take 180" at_most "$seconds" 180
  expect "the outcome is faults" holds airflow '.outcome == "faults"'
  expect "each index has a verified gain of its own" has_no_idle_index

  start_server
  zstdcat $shared/store.sql.zst | grep -vE '^(ALTER .* OWNER TO|GRANT|REVOKE) ' >"$scratch/store.sql"
  fresh_store airflow "$scratch/store.sql" <(echo 'VACUUM ANALYZE')
  expect "no output holds the name of a DAG" lacks_dag_names
  task_list_in $shared/postgresql.log.gz >"$scratch/task-list.sql"
  sed -E "s/dag_id IN \(/&'a_ninth', /g" "$scratch/task-list.sql" >"$scratch/ninth-dag.sql"
  expect "the second query has a ninth DAG" grep -q a_ninth "$scratch/ninth-dag.sql"
  local -A without
  for query in task-list ninth-dag; do without[$query]=$(buffers_of airflow "$scratch/$query.sql"); done
  sql --dbname airflow --file "$scratch/airflow/apply.sql" >/dev/null
  for query in task-list ninth-dag; do
    before=${without[$query]}
    after=$(buffers_of airflow "$scratch/$query.sql")
    expect "$query: $before buffers become $after" at_least "$(quotient "$before" "$after")" 10
  done
  stop_server
}

checks+=(outcomes stores airflow)
