# shellcheck shell=bash
# inspect, against real schedulers and under real logins. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
seconds='' status=''

# As a server is set by default, with statements counted. The logins share the superuser's password.
start_inspected_server() {
  stop_server
  start_server
  sql --command 'ALTER SYSTEM SET pg_stat_statements.track = top' --command 'SELECT pg_reload_conf()' \
    --command "CREATE ROLE monitor LOGIN PASSWORD '$PGPASSWORD' IN ROLE pg_monitor, pg_read_all_data" \
    --command "CREATE ROLE bare LOGIN PASSWORD '$PGPASSWORD'" \
    --command "ALTER ROLE monitor SET log_statement = 'all'" >/dev/null
}

# url_of LOGIN DATABASE [PORT]
url_of() { echo "postgresql://$1:$PGPASSWORD@127.0.0.1:${3:-$PGPORT}/$2"; }

nothing_private_in() { ! grep --quiet --recursive -e private-payload -e "$PGPASSWORD" "$scratch/$1"; }

# Buffers for each of pg-boss's fetches, over a few seconds, as the server counts them.
buffers_of_next_fetches() {
  sql --command 'SELECT pg_stat_statements_reset()' --command 'SELECT pg_sleep(4)' >/dev/null
  sql --command "SELECT round(sum(shared_blks_hit + shared_blks_read) / sum(calls)) FROM pg_stat_statements
                  WHERE query LIKE 'WITH next%'"
}

check_inspect_pg_boss() {
  local before after index='first(.findings[] | select(.rule == "missing-index" and .severity != "note"))'
  start_inspected_server
  fresh_store boss
  fill_queue pg-boss boss 40000
  start_worker pg-boss boss 120
  run boss inspect "$(url_of monitor boss)"
  expect "it finishes within 30 s ($seconds s)" test "$status" = 0 -a "$seconds" -le 30
  expect "it recognises pg-boss" holds boss '.live.scheduler.name == "pg-boss"'
  expect "its first finding is an index: $(figure boss "$index.subject")" holds boss '.findings[0].rule == "missing-index"'
  expect "no payload or password is in any output" nothing_private_in boss
  before=$(buffers_of_next_fetches)
  expect "the index is built as written" sql --dbname boss --file <(figure boss "$index.apply")
  after=$(buffers_of_next_fetches)
  expect "it cuts the fetch's buffers tenfold ($before to $after)" at_least "$(quotient "$before" "$after")" 10
  run boss-after inspect "$(url_of monitor boss)" --duration 4s --since "$scratch/boss"
  expect "the finding has cleared" holds boss-after 'any(.inspection.follow_ups[]; .rule == "missing-index" and .state == "cleared")'
  expect "its undo runs" sql --dbname boss --file <(figure boss "$index.undo")
  stop_worker
  stop_server
}

check_inspect_graphile() {
  start_inspected_server
  sql --command 'ALTER SYSTEM SET autovacuum = on' --command 'SELECT pg_reload_conf()' >/dev/null
  fresh_store graphile
  fill_queue graphile-worker graphile 20000
  sql --dbname graphile --command 'CREATE EXTENSION pgstattuple' --command 'VACUUM ANALYZE'
  start_worker graphile-worker graphile 60
  run graphile inspect "$(url_of monitor graphile)"
  stop_worker
  expect "it recognises Graphile Worker" holds graphile '.live.scheduler.name == "Graphile Worker"'
  expect "it saw jobs being worked on" holds graphile 'any(.statements[]; .calls >= 20 and (.sql | test("skip locked")))'
  expect "nothing is above a note" holds graphile 'all(.findings[]; .severity == "note")'
  expect "it says that the database is not the problem" holds graphile '.inspection.outcome == "healthy"'
  expect "no payload or password is in any output" nothing_private_in graphile
  stop_server
}

# queue_store DATABASE ROWS
queue_store() {
  fresh_store "$1"
  sql --dbname "$1" --command "CREATE EXTENSION pgstattuple;
    CREATE TABLE task (id serial PRIMARY KEY, owner text, due int);
    INSERT INTO task (owner, due) SELECT md5(n::text), n FROM generate_series(1, $2) n;
    CREATE INDEX ON task (owner); CREATE INDEX ON task (due); ANALYZE task"
}

# Of the store's own tables and indexes. A session's counts arrive as it ends.
pages_touched() {
  sql --dbname "$1" --command 'SELECT pg_sleep(1)' >/dev/null
  sql --dbname "$1" --command 'SELECT sum(heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read) FROM pg_statio_user_tables'
}

# Every message that the log has from us is one read-only transaction, with limits, around a query.
log_shows_only_reads() {
  local log=${server_folder:?}/log guard='statement: SET TRANSACTION READ ONLY.*statement_timeout.*lock_timeout.*; (SELECT|WITH) '
  (($(grep --count --extended-regexp "$guard" "$log") > 20)) &&
    ! grep 'LOG: .*\(statement\|execute.*\):' "$log" | grep --invert-match --extended-regexp "$guard" &&
    ! grep --word-regexp --extended-regexp 'INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|EXPLAIN|ANALYZE|VACUUM|pg_stat[a-z_]*reset' "$log"
}

check_inspect_safety() {
  local name before read next_id='SELECT pg_snapshot_xmax(pg_current_snapshot())' id
  start_inspected_server
  queue_store small 20000
  queue_store large 200000
  id=$(sql --command "$next_id")
  for name in small large; do
    before=$(pages_touched "$name")
    run "$name" inspect "$(url_of monitor "$name")" --duration 1s --max-pages 1000
    read=$(($(pages_touched "$name") - before))
    expect "$name: by the server's count it read $read pages, under a cap of 1,000" between "$read" 1 1000
  done
  expect "every index of the small store was measured" holds small 'all(.indexes[]; .density > 0)'
  expect "what did not fit is not checked" holds large 'any(.not_checked[]; .rule == "sparse-index") and all(.inspection.ruled_out[]; .rule != "sparse-index")'
  expect "the server's log shows only reads" log_shows_only_reads
  expect "no transaction id was used" test "$(sql --command "$next_id")" = "$id"

  run bare inspect "$(url_of bare small)" --duration 1s
  expect "a bare login finishes" test "$status" = 0
  expect "... calls the store neither healthy nor idle" holds bare '.inspection.outcome == "unsure"'
  expect "... rules out only what the catalog shows" holds bare \
    '[.inspection.ruled_out[].rule] - ["deadlock", "invalid-index", "redundant-index", "connection-pool"] == []'
  expect "... and names the grant" holds bare 'any(.not_checked[]; .reason | contains("GRANT pg_monitor TO bare"))'
  stop_server
}

# Needs pgbouncer. Both it and the standby listen only on sockets in the server's folder.
check_inspect_routes() {
  local folder name
  start_inspected_server
  queue_store small 20000
  folder=${server_folder:?}
  echo "\"monitor\" \"$PGPASSWORD\"" >"$folder/users"
  printf '%s\n' '[databases]' "* = host=127.0.0.1 port=$PGPORT" '[pgbouncer]' 'pool_mode = transaction' \
    "unix_socket_dir = $folder" 'listen_port = 6432' 'auth_type = scram-sha-256' "auth_file = $folder/users" \
    "pidfile = $folder/pooler.pid" "logfile = $folder/pooler.log" >"$folder/pooler.ini"
  as_server_user "$(PATH=$PATH:/usr/sbin command -v pgbouncer)" --daemon --quiet "$folder/pooler.ini"
  as_server_user "$pg_bin/pg_basebackup" --pgdata "$folder/standby" --write-recovery-conf --checkpoint fast --no-sync
  as_server_user "$pg_bin/pg_ctl" start --wait --silent --pgdata "$folder/standby" --log "$folder/standby.log" \
    --options "-p 5433 -h '' -k $folder"
  for name in pooler:6432 standby:5433; do
    run "${name%:*}" inspect "host=$folder port=${name#*:} dbname=small user=monitor password=$PGPASSWORD" --duration 1s
    expect "${name%:*}: it sees the table, its rows and its indexes' density" holds "${name%:*}" \
      '.tables[0].after.rows == 20000 and all(.indexes[]; .density > 0) and .live.counts_statements'
  done
  expect "on the standby, dead rows are not ruled out" holds standby '.live.standby and all(.inspection.ruled_out[]; .rule != "autovacuum")'
  kill "$(<"$folder/pooler.pid")"
  as_server_user "$pg_bin/pg_ctl" stop --wait --silent --mode immediate --pgdata "$folder/standby"
  stop_server
}

# inspect_case FOLDER: while pgbench runs the case, it draws the case's rule, or nothing if healthy.
inspect_case() {
  local name rules=() flags=() load=(--rate 20) pids=() wanted
  name=$(basename "$1")
  # shellcheck source=/dev/null
  source "$1/case.env"
  read -ra rules < <(expected_rules "$1")
  fresh_store inspected "$1/setup.sql"
  sql --dbname inspected --command 'CREATE EXTENSION pgstattuple'
  case ${flags[*]} in
    --reconnect) load+=(--connect) ;;
    '--clients '[2-9]) load=(--client "${flags[1]}") ;;
  esac
  if [[ -e $1/hold.sql ]]; then
    sql --dbname inspected --file "$1/hold.sql" &>/dev/null &
    pids+=($!)
    sleep 1
    sql --dbname inspected --file "$1/age.sql"
  fi
  # pgbench ends a client at its first timeout, where a scheduler would try again.
  (for ((end = SECONDS + 5; SECONDS < end; )); do
    "$pg_bin/pgbench" --no-vacuum --time 5 "${load[@]}" --file "$1/workload.sql" inspected || true
  done) &>/dev/null &
  pids+=($!)
  run "$name" inspect "$(url_of monitor inspected)" --duration 4s
  sql --command 'DROP DATABASE inspected WITH (FORCE)'
  wait "${pids[@]}" || true
  wanted='all(.findings[]; .severity == "note")'
  if ((${#rules[@]})); then
    wanted="any(.findings[]; (.rule | test(\"^(${rules[0]})$\")) and (.severity != \"note\" or .apply != \"\"))"
  fi
  expect "$name: $(figure "$name" '[.findings[] | select(.severity != "note" or .apply != "") | "\(.rule) (\(.severity))"] | join(", ")')" \
    holds "$name" "$wanted"
}

check_inspect_cases() {
  local folder
  start_inspected_server
  for folder in tests/cases/*/; do
    [[ -z ${CASES:-} || " $CASES " == *" $(basename "$folder") "* ]] || continue
    inspect_case "${folder%/}"
  done
  stop_server
}

checks+=(inspect_pg_boss inspect_graphile inspect_safety inspect_routes inspect_cases)
