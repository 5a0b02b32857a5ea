# shellcheck shell=bash
# digest and --replay.
# shellcheck disable=SC2154 # lib.sh sets the shared variables

no_report_holds() { ! grep --quiet --recursive --extended-regexp "$2" "$scratch/$1"; }

check_public_logs() {
  local folder=${HEADROOM_SHARED:-../shared}/logs file calls ms
  needs "$folder" || return 0
  while read -r file calls ms; do
    run "$file" digest "$folder/$file"
    expect "$file: $calls statements, $ms ms" holds "$file" \
      "([.statements[].calls] | add) == $calls and (([.statements[].total_ms] | add) - $ms | fabs) < 0.001"
    [[ $file == quellog* ]] || continue
    expect "$file: its timeouts, deadlock, lock waits, connections, temporary files and autovacuums" \
      holds "$file" '.digest.events | [.timeouts, .deadlocks, .lock_waits, .connections,
        .temporary_files, .autovacuums] == [3, 1, 5, 763, 27, 18]'
    expect "$file: no password" no_report_holds "$file" '(app|admin|readonly|batch|analyst)_pass'
  done <<'VALUES'
pgbadger-light.log 629 8654.840
pgbadger-multiline_param.log 5 125.517
pgbadger-stmt_type.log 12 37.444
quellog-comprehensive.log 504 5069320.695
quellog-comprehensive.csv 504 5069320.695
quellog-comprehensive.json.gz 504 5069320.695
mysql-slow001.log 2 4000
mysql-slow002.log 8 762.080
mysql-slow010.log 36 22703.689
mysql-slow023.log 8 891.854
mysql-mariadb102-with-explain.log 1 0.277
VALUES
}

# log_everything on|off: what the throwaway server logs from now on is in $server_folder/log.
log_everything() {
  local threshold=-1
  [[ $1 == off ]] || threshold=0
  sql --command "ALTER SYSTEM SET log_line_prefix = '%m [%p] %q%u@%d '" \
    --command "ALTER SYSTEM SET log_min_duration_statement = $threshold" \
    --command 'SELECT pg_reload_conf()' >/dev/null
}

# fetch_buffers DATABASE: what pg-boss's fetch reads, measured apart from the product.
fetch_buffers() {
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null
  start_worker pg-boss "$1" 2 && sleep 2 && stop_worker
  sql --command "SELECT sum(shared_blks_hit + shared_blks_read) / sum(calls) FROM pg_stat_statements
                 WHERE toplevel AND query ILIKE '%SKIP LOCKED%' AND query ILIKE '%priority%'"
}

check_replay_pg_boss() {
  start_server
  fresh_store boss && fill_queue pg-boss boss 40000 && sql --dbname boss --command 'VACUUM ANALYZE'
  "$pg_bin/pg_basebackup" --pgdata "$scratch/backup" --checkpoint fast --no-sync
  log_everything on
  start_worker pg-boss boss 8 && sleep 8 && stop_worker
  log_everything off
  cp "$server_folder/log" "$scratch/worker.log"

  run replay tune --replay "$scratch/worker.log" --from-backup "$scratch/backup" --database boss
  expect "tune --replay exits with 0, in $seconds s" test "$status" = 0
  expect "no statement fails on replay" holds replay '.load.replay | .sent == .recorded and .failed == 0'
  local index='first(.findings[] | select(.rule == "missing-index" and .status == "verified"))'
  expect "it verifies an index: $(figure replay "$index | \"\(.metric), \(.before) to \(.after)\"")" \
    holds replay "$index | .in_apply_sql and .before >= 10 * .after"
  expect "no payload is in a report" no_report_holds replay private-payload
  local before after
  before=$(fetch_buffers boss)
  sql --dbname boss --file "$scratch/replay/apply.sql" >/dev/null
  after=$(fetch_buffers boss)
  expect "on the real store, apply.sql cuts the fetch from $before buffers to $after" \
    at_least "$(quotient "$before" "$after")" 10
  stop_server
}

# A real server's log of 80,000 of pgbench's statements, in $scratch/bench.log.
make_bench_log() {
  [[ ! -e $scratch/bench.log ]] || return 0
  start_server
  fresh_store bench && "$pg_bin/pgbench" --initialize --quiet bench 2>/dev/null
  log_everything on
  PGOPTIONS='-c synchronous_commit=off' \
    "$pg_bin/pgbench" --no-vacuum --client 4 --transactions 2858 bench >/dev/null
  log_everything off
  cp "$server_folder/log" "$scratch/bench.log"
  stop_server
}

# cost_of COMMAND...: prints its seconds and its peak megabytes.
cost_of() {
  local start=$EPOCHREALTIME
  /usr/bin/time --format %M --output "$scratch/memory.txt" "$@" &>/dev/null || return
  LC_ALL=C awk -v from="$start" -v to="$EPOCHREALTIME" '{ printf "%.3f %d\n", to - from, $1 * 1.024 / 1000 }' \
    "$scratch/memory.txt"
}

# digest_cost RUNS FILE: the median of each.
digest_cost() {
  local all_seconds=() all_megabytes=() one_seconds one_megabytes
  for _ in $(seq "$1"); do
    read -r one_seconds one_megabytes < <(cost_of "$headroom" digest "$2" --out "$scratch/digest")
    all_seconds+=("$one_seconds") all_megabytes+=("$one_megabytes")
  done
  echo "$(median "${all_seconds[@]}") $(median "${all_megabytes[@]}")"
}

check_digest_speed() {
  command -v pgbadger >/dev/null || { echo "skip  pgbadger is not installed" && return; }
  make_bench_log
  local ours theirs
  read -r ours _ < <(digest_cost 5 "$scratch/bench.log")
  read -r theirs _ < <(cost_of pgbadger -j 2 --format stderr --prefix '%m [%p] %q%u@%d ' \
    --outfile "$scratch/pgbadger.html" "$scratch/bench.log")
  expect "digest reads $(figure digest .digest.calls) statements" holds digest '.digest.calls >= 80000'
  expect "pgbadger reads them too" grep --quiet pgbench_accounts "$scratch/pgbadger.html"
  expect "digest takes $ours s and pgbadger -j 2 $theirs s: $(quotient "$theirs" "$ours") times as long" \
    at_least "$(quotient "$theirs" "$ours")" 50
}

# HEADROOM_LOG_MB sets the size of the large log.
check_digest_scale() {
  make_bench_log
  local bytes copies small large memory
  bytes=$(stat --format %s "$scratch/bench.log")
  copies=$(((${HEADROOM_LOG_MB:-2000} * 100000 + bytes - 1) / bytes))
  for _ in $(seq "$copies"); do cat "$scratch/bench.log"; done >"$scratch/small.log"
  for _ in $(seq 10); do cat "$scratch/small.log"; done >"$scratch/large.log"
  sync "$scratch/small.log" "$scratch/large.log"
  read -r small _ < <(digest_cost 3 "$scratch/small.log")
  read -r large memory < <(digest_cost 3 "$scratch/large.log")
  rm "$scratch/small.log" "$scratch/large.log"
  expect "it reads all $(figure digest .digest.calls) statements" holds digest ".digest.calls >= $copies * 800000"
  expect "$((copies * bytes / 100000)) MB of log take $memory MB of memory" at_most "$memory" 199
  expect "ten times the log takes $large s against $small s" at_most "$(quotient "$large" "$small")" 12

  local prefix='2024-03-01 14:00:00.000 UTC [1] LOG:  duration: 1.000 ms  statement:'
  read -r _ memory < <(cost_of "$headroom" digest - --out "$scratch/digest" < <(
    seq --format "$prefix SELECT a FROM t%.0f WHERE b = 1" 2000000
    echo -n "$prefix SELECT '" && head --bytes 500M /dev/zero | tr '\0' x
  ))
  expect "two million classes and a line of 500 MB take $memory MB" at_most "$memory" 199
  expect "and are all counted" holds digest '([.statements[].calls] | add) == 2000001'
}

checks+=(public_logs replay_pg_boss digest_speed digest_scale)
