# shellcheck shell=bash
# Captures of real schedulers, beside the schedulers themselves. Source it after lib.sh.
#
#   CAPTURE_SECONDS=N   how long each works, and each captured load runs (default: 60)
# shellcheck disable=SC2154 # lib.sh sets the shared variables

capture_seconds=${CAPTURE_SECONDS:-60}

# share_within NAME TOLERANCE FIGURE...: of production's time, by the server's own counters.
share_within() {
  jq --argjson most "$2" '[.fidelity.statements[] | . as $it | select(all($ARGS.positional[];
    $it.production[.] != null and $it.here[.] != null
    and ($it.here[.] - $it.production[.] | fabs) <= $most * $it.production[.] + 0.05)) | .time_share]
    | add // 0 | . * 1000 | round / 1000' "$scratch/$1/report.json" --args "${@:3}"
}

failed_share() { figure "$1" '([.operations[].failed] | add) / ([.operations[] | .ok + .failed] | add)'; }

# verified_in NAME: a line for each verified finding.
verified_in() { figure "$1" '.findings[] | select(.status == "verified") | "\(.rule) \(.subject)"'; }

# The same words in any order, since two columns that are both ranges serve alike either way round.
words_of() { verified_in "$1" | tr -cs '[:alnum:]_' '\n' | sort --unique; }

work_for() { start_worker "$@" && wait "$worker_pid"; }

# capture_scheduler SCHEDULER WORKER JOBS: leaves $scratch/SCHEDULER and a backup of the store.
capture_scheduler() {
  fresh_store store && fill_queue "$1" store "$3" && sql --dbname store --command 'VACUUM ANALYZE'
  "$pg_bin/pg_basebackup" --pgdata "$scratch/$1-backup" --checkpoint fast --no-sync
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null
  logged "$scratch/$1.log" work_for "$2" store "$capture_seconds"
  logged "$scratch/own.log" run "$1" capture "$(monitor_url store)" --log "$scratch/$1.log"
  expect "$1: no marker is in the capture" no_report_holds "$1" 'private-payload|renders?\b'
  expect "$1: capture sent $(grep -c 'monitor@' "$scratch/own.log") lines, and none writes" \
    test -z "$(grep -iE 'monitor@.*(statement|execute [^:]*): *(insert|update|delete|create|alter|drop|truncate|vacuum|analyze|copy)\b' "$scratch/own.log")"
}

# expect_alike NAME TOLERANCE FIGURE...
expect_alike() {
  expect "$1: statements with $(share_within "$@") of the time are within $2 in ${*:3}" \
    at_least "$(share_within "$@")" 0.9
}

# expect_lasting NAME MOST_FAILED
expect_lasting() {
  expect "$1: $(failed_share "$1") of the passes fail" at_most "$(failed_share "$1")" "$2"
  expect "$1: it does not run dry" holds "$1" '.load.ran_dry_after == null'
}

# expect_same_advice NAME: from the capture alone, and on the store's own rows.
expect_same_advice() {
  run "$1-tuned" tune --capture "$scratch/$1"
  run "$1-tuned-real" tune --capture "$scratch/$1" "${@:2}"
  expect_alike "$1-tuned" 0.25 buffers
  expect "$1: the advice is that of a true copy: $(verified_in "$1-tuned" | tr '\n' ' ')" \
    diff <(words_of "$1-tuned") <(words_of "$1-tuned-real")
}

check_captured_queues() {
  local name
  start_server
  for name in pg-boss graphile-worker; do
    capture_scheduler $name $name-busy 20000
    run $name-real stress --capture "$scratch/$name" --from-backup "$scratch/$name-backup" --database store --duration 5s
    expect_alike $name-real 0.2 rows buffers
    run $name-fast stress --capture "$scratch/$name" --speed 10 --duration "${capture_seconds}s"
    expect_lasting $name-fast 0.001
  done
  stop_server
  expect_same_advice pg-boss --from-backup "$scratch/pg-boss-backup" --database store
}

check_captured_minion() {
  needs /usr/share/perl5/Minion.pm || return 0
  start_server
  capture_scheduler minion minion 50000
  stop_server
  expect_same_advice minion --from-backup "$scratch/minion-backup" --database store
  expect "minion: $(figure minion-tuned .fidelity.reproduced_share) is reproduced" \
    holds minion-tuned '.fidelity.reproduced_share >= 0.8'
}

check_capture_without_log() {
  start_server
  fresh_store store && fill_queue pg-boss store 50000 && sql --dbname store --command 'VACUUM ANALYZE'
  start_worker pg-boss-busy store 30
  run counted capture "$(monitor_url store)"
  stop_worker
  stop_server
  run counted-tuned tune --capture "$scratch/counted"
  expect "tune verifies the fetch's index: $(verified_in counted-tuned)" \
    grep --quiet 'priority DESC, created_on' <(verified_in counted-tuned)
}

check_captured_airflow_log() {
  local shared=../shared/airflow rows=(--capture "$scratch/airflow" --setup "$scratch/airflow.sql")
  needs $shared/store.sql.zst || return 0
  zstdcat $shared/store.sql.zst >"$scratch/airflow.sql"
  start_server
  fresh_store store <(grep -vE '^(ALTER .* OWNER TO|GRANT|REVOKE) ' "$scratch/airflow.sql")
  sql --dbname store --command 'VACUUM ANALYZE'
  run airflow capture "$(monitor_url store)" --log $shared/postgresql.log.gz
  stop_server
  expect "no marker is in the capture" no_report_holds airflow 'jane\.doe|etl_[0-3]|fan_[01]'
  run airflow-fast stress "${rows[@]}" --speed 3 --duration "${capture_seconds}s"
  expect_lasting airflow-fast 0.01
  # The log has no counters, so its replay on the same rows gives them.
  run airflow-replayed stress --setup "$scratch/airflow.sql" --replay $shared/postgresql.log.gz
  run airflow-even stress "${rows[@]}" --duration "${capture_seconds}s"
  jq --slurpfile real "$scratch/airflow-replayed/report.json" '
    def class: .sql | gsub("\\$[0-9]+|NULL"; "?") | gsub("(?<one>\\?(::\\w+)?)(, \\?(::\\w+)?)+"; .one);
    def by_class: .statements | map(select(.calls > 0) | {key: class, value: .}) | from_entries;
    ($real[0] | by_class) as $by_sql | by_class as $here
    | ([$by_sql[].work.server_ms] | add) as $all
    | def each: {rows: (.work.rows / .calls), buffers: (.work.buffers / .calls)};
    {fidelity: {statements: [$by_sql[] | {sql, time_share: (.work.server_ms / $all), production: each,
                                          here: ($here[class] | if . then each else {} end)}]}}' \
    "$scratch/airflow-even/report.json" >"$scratch/compared.json"
  mkdir "$scratch/airflow-compared" && mv "$scratch/compared.json" "$scratch/airflow-compared/report.json"
  [[ -z ${HEADROOM_KEEP:-} ]] || cp -r "$scratch/airflow-compared" "$HEADROOM_KEEP"
  expect_alike airflow-compared 0.25 rows buffers
  run airflow-tuned tune "${rows[@]}"
  expect "tune verifies the task list's index" grep --quiet 'task_instance (start_date' <(verified_in airflow-tuned)
  echo 'DROP INDEX CONCURRENTLY ti_dag_run;' >"$scratch/drop.sql"
  run airflow-gate check "${rows[@]}" --migration "$scratch/drop.sql"
  expect "check fails the drop of ti_dag_run (exit $status)" test "$status" = 1
}

# The UI's task list and its home page, every two seconds.
browse_airflow() {
  local token end=$((SECONDS + capture_seconds)) page
  token=$(curl --silent "$1/auth/token" | jq --raw-output .access_token)
  while ((SECONDS < end)); do
    for page in 'dags/~/dagRuns/~/taskInstances?limit=50&order_by=-start_date' 'dags?limit=20'; do
      curl --silent --fail --output /dev/null --header "Authorization: Bearer $token" "$1/api/v2/$page"
    done
    sleep 2
  done
}

# A running Airflow with 300,000 task instances. HEADROOM_AIRFLOW is as for gate_airflow.
check_captured_airflow() {
  local shared=../shared/airflow port url part pids=()
  needs $shared/store.sql.zst && needs "${HEADROOM_AIRFLOW:-HEADROOM_AIRFLOW}/bin/airflow" || return 0
  start_server
  fresh_store store <(zstdcat $shared/store.sql.zst | grep -vE '^(ALTER .* OWNER TO|GRANT|REVOKE) ')
  sed 's/_h\([%'\'']\)/_k\1/g' $shared/multiply.sql | sql --dbname store --set n=280 >/dev/null
  sql --dbname store --command 'VACUUM ANALYZE'
  mkdir "$scratch/dags" && cp $shared/dags.py "$scratch/dags"
  port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
  url=http://127.0.0.1:$port
  for part in api-server 'scheduler --skip-serve-logs' dag-processor; do
    # shellcheck disable=SC2086 # a command and its flag
    setsid timeout $((capture_seconds + 240)) env "${airflow_environment[@]}" "PATH=$HEADROOM_AIRFLOW/bin:$PATH" \
      "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=${server_url%/*}/store" "AIRFLOW__CORE__DAGS_FOLDER=$scratch/dags" \
      AIRFLOW__CORE__{EXECUTOR=LocalExecutor,PARALLELISM=2,SIMPLE_AUTH_MANAGER_ALL_ADMINS=True} \
      AIRFLOW__API__{HOST=127.0.0.1,"PORT=$port","BASE_URL=$url",WORKERS=1} \
      "AIRFLOW__API_AUTH__JWT_SECRET=$PGPASSWORD$PGPASSWORD" \
      "AIRFLOW__CORE__EXECUTION_API_SERVER_URL=$url/execution/" \
      airflow $part &>"$scratch/airflow-${part%% *}.txt" &
    pids+=("-$!")
  done
  curl --silent --output /dev/null --retry 60 --retry-delay 2 --retry-connrefused "$url/auth/token"
  sleep 15
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null
  logged "$scratch/airflow.log" browse_airflow "$url"
  run live-airflow capture "$(monitor_url store)" --log "$scratch/airflow.log"
  kill -KILL -- "${pids[@]}"
  wait 2>/dev/null
  echo "      $(sql --dbname store --command 'SELECT count(*) FROM task_instance') task instances"
  "$pg_bin/pg_basebackup" --pgdata "$scratch/airflow-backup" --checkpoint fast --no-sync
  stop_server
  expect "no marker is in the capture" no_report_holds live-airflow 'jane\.doe|etl_[0-3]|fan_[01]'
  expect_same_advice live-airflow --from-backup "$scratch/airflow-backup" --database store
}

# The workers never pause, so the link sets their rate.
check_captured_capacity() {
  local port rate limit link
  start_server
  fresh_store store && fill_queue pg-boss store 2000 && sql --dbname store --command 'VACUUM ANALYZE'
  logged "$scratch/boss.log" work_for pg-boss-busy store 15
  run boss capture "$(monitor_url store)" --log "$scratch/boss.log"
  run boss-capacity capacity --capture "$scratch/boss" --rtt 5ms --clients 4 --only limit
  node scripts/checks/schedulers/slow-link.js 5 30 >"$scratch/port" &
  link=$!
  until [[ -s $scratch/port ]]; do sleep 0.1; done
  port=$(<"$scratch/port")
  rate=$(PGPORT=$port scheduler pg-boss-flat-out store 4 10)
  kill $link
  stop_server
  limit=$(figure boss-capacity .capacity.tasks_per_second)
  expect "capacity gives $limit tasks a second, and 4 real workers reach $rate" \
    between "$(quotient "$limit" "$rate")" 0.7 1.3
}

check_large_log() {
  start_server
  fresh_store store
  "$pg_bin/pgbench" --initialize --quiet store 2>/dev/null
  logged "$scratch/million.log" "$pg_bin/pgbench" --client 2 --transactions 72000 store &>/dev/null
  run million capture "$(monitor_url store)" --log "$scratch/million.log"
  stop_server
  expect "$(grep -c statement: "$scratch/million.log") statements take $seconds s and $megabytes MB" \
    test "$status" = 0 -a "$seconds" -lt 60 -a "$megabytes" -lt 500
}

checks+=(captured_capacity large_log captured_queues captured_minion capture_without_log captured_airflow_log)
on_request+=(captured_airflow)
