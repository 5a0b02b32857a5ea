# shellcheck shell=bash
# Advice from a capture alone, measured on the real store. Source it after lib.sh.
#
#   CASES='NAME...'   check only these of ../shared/cases
#   WITH_LOG=1        capture with --log
# shellcheck disable=SC2154 # lib.sh sets the shared variables

# monitor_url DATABASE: of a login that can only read.
monitor_url() {
  sql --command "DO \$\$ BEGIN
    CREATE ROLE monitor LOGIN BYPASSRLS PASSWORD '$PGPASSWORD' IN ROLE pg_monitor, pg_read_all_data;
    EXCEPTION WHEN duplicate_object THEN NULL; END \$\$" &&
    echo "postgresql://monitor:$PGPASSWORD@127.0.0.1:$PGPORT/$1"
}

# logged FILE COMMAND...: FILE gets the statements that the server ran meanwhile.
logged() {
  local size
  log_everything on
  size=$(stat --format %s "$server_folder/log")
  "${@:2}"
  log_everything off
  tail --bytes "+$((size + 1))" "$server_folder/log" >"$1"
}

# capture_script NAME SCRIPT PROTOCOL SECONDS: captures the database `store` under pgbench.
capture_script() {
  local load=("$pg_bin/pgbench" --no-vacuum --protocol "$3" --file "$2" --rate 100 --time "$4" store)
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null
  if [[ -n ${WITH_LOG:-} ]]; then
    logged "$scratch/statements.log" "${load[@]}" &>"$scratch/pgbench.log"
    run "$1" capture "$(monitor_url store)" --log "$scratch/statements.log" --duration 100ms
  else
    "${load[@]}" &>"$scratch/pgbench.log" &
    local pgbench=$!
    run "$1" capture "$(monitor_url store)" --duration "$(($4 - 1))s"
    wait $pgbench || true
  fi
}

# buffers_after DIR PROTOCOL FILE...: for each transaction, on a fresh set-up.
buffers_after() {
  local load=("$pg_bin/pgbench" --no-vacuum --protocol "$2" --file "$1/workload.sql") count=100
  fresh_store store "$1/setup.sql" "${@:3}" || return
  # The README of the cases says which are measured late.
  if [[ $1 == */indexed-heartbeat || $1 == */rows-that-grow ]]; then
    count=500
    "${load[@]}" --transactions 1000 store &>/dev/null
  fi
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null &&
    "${load[@]}" --transactions $count --random-seed 2 store &>/dev/null &&
    sql --command "SELECT round(sum(shared_blks_hit + shared_blks_read) / $count, 1)
      FROM pg_stat_statements JOIN pg_database ON oid = dbid WHERE toplevel AND datname = 'store'"
}

# tune_captured_case DIR PROTOCOL
tune_captured_case() {
  local name=${1##*/}
  fresh_store store "$1/setup.sql"
  capture_script "$name-capture" "$1/workload.sql" "$2" 6
  run "$name" tune --capture "$scratch/$name-capture"
}

check_captured_cases() {
  local cases=../shared/cases names name protocol files ours theirs sick=0 cured=0
  needs $cases || return 0
  read -ra names -d '' <<<"${CASES:-claim-sorts-backlog cascade-without-index
    stale-stats-after-burst sparse-index-after-drain indexed-heartbeat rows-that-grow
    dashboard-counts-history dedupe-by-json-containment prune-by-three-clocks
    failed-jobs-in-claim-path generic-plan-skips-partial-index latest-run-by-two-labels
    many-small-scans list-running-first healthy-big-queue healthy-packed-pages}" || true
  start_server
  for name in "${names[@]}"; do
    protocol=prepared
    [[ $name != latest-run-by-two-labels ]] || protocol=simple
    tune_captured_case "$cases/$name" $protocol
    if [[ $name == healthy-* ]]; then
      expect "$name: draws nothing ($(figure "$name" .outcome), $seconds s)" \
        draws_only_notes "$scratch/$name/report.json"
      continue
    fi
    expect "$name: is not called healthy ($(figure "$name" .outcome), $seconds s)" \
      holds "$name" '.outcome != "healthy"'
    mapfile -t files < <(existing "$scratch/$name"/{apply,review}.sql)
    ours=$(buffers_after "$cases/$name" $protocol "${files[@]}") || true
    theirs=$(buffers_after "$cases/$name" $protocol "$cases/$name/fix.sql") || true
    echo "      $ours buffers, and $theirs with the reference;" \
      "reproduced: $(figure "$name" .fidelity.reproduced_share)"
    sick=$((sick + 1))
    if at_most "$(quotient "$ours" "$theirs")" 1.5; then cured=$((cured + 1)); fi
  done
  stop_server
  ((sick == 0)) || expect "$cured of $sick are within 1.5 times the reference" \
    at_least "$(quotient $cured $sick)" 0.8
}

checks+=(captured_cases)
