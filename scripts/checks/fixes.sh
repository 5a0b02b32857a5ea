# shellcheck shell=bash
# Holds what `headroom tune` hands over to a reference fix, measured with psql and pgbench. Source it
# after lib.sh.
#
#   FIXES='DIR...'      check these stores in place of the usual ones
#   HEADROOM_KEEP=DIR   keep the reports

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
seconds=''
tune_times=()

# work_and_time PROTOCOL SCRIPT FILE...: prints the buffers and the server's ms for each transaction, on a
# store that the files build.
work_and_time() {
  local transactions=60
  fresh_store store "${@:3}" &&
    sql --command 'SELECT pg_stat_statements_reset()' >/dev/null &&
    "$pg_bin/pgbench" --no-vacuum --protocol "$1" --file "$2" --transactions $transactions \
      --random-seed 2 store &>"$scratch/pgbench.log" &&
    sql --field-separator ' ' --command "
      SELECT round(sum(shared_blks_hit + shared_blks_read) / $transactions, 1),
             round(sum(total_exec_time)::numeric / $transactions, 3)
        FROM pg_stat_statements JOIN pg_database ON oid = dbid
       WHERE toplevel AND datname = 'store'"
}

# existing FILE...: prints those that are there.
existing() {
  local file
  for file in "$@"; do [[ ! -e $file ]] || echo "$file"; done
}

# tune_store DIR [FLAG...]
tune_store() {
  run "${1##*/}" tune --setup "$1/setup.sql" --script "$1/workload.sql" "${@:2}"
  tune_times+=("$seconds")
}

# judge_fix DIR [PROTOCOL]. SQL must come within 1.5 times the reference's buffers, and a rewrite
# within 3. Where the reference saves time and not buffers, time is held to 3 times its own.
judge_fix() {
  local dir=$1 protocol=${2:-prepared} name=${1##*/} files before ours theirs factor=1.5 figure=0
  local out=$scratch/$name units=(buffers ms)
  tune_store "$dir" --protocol "$protocol"
  read -ra before < <(work_and_time "$protocol" "$dir/workload.sql" "$dir/setup.sql") || true
  mapfile -t files < <(existing "$dir/fix.sql")
  read -ra theirs < <(work_and_time "$protocol" "$(existing "$dir"/{fixed-,}workload.sql | head -n 1)" \
    "$dir/setup.sql" "${files[@]}") || true
  mapfile -t files < <(existing "$out"/{apply,review,rewrites/functions}.sql)
  read -ra ours < <(work_and_time "$protocol" "$(existing {"$out/rewrites","$dir"}/workload.sql | head -n 1)" \
    "$dir/setup.sql" "${files[@]}") || true
  if at_least "$(quotient "${theirs[0]:-}" "${before[0]:-}")" 0.5; then figure=1 factor=3; fi
  if [[ -e $dir/fixed-workload.sql ]]; then factor=3; fi
  expect "$name: within $factor times the reference's ${units[figure]} ($seconds s; buffers and ms: ${before[*]} before, ${ours[*]} ours, ${theirs[*]} theirs)" \
    at_most "$(quotient "${ours[figure]:-}" "${theirs[figure]:-}")" "$factor"
}

# expect_rewrite NAME
expect_rewrite() {
  expect "$1: a rewrite is verified" holds "$1" 'any(.findings[]; .in_rewrites and .status == "verified")'
}

# rows_read_on_mariadb REPORT: for each transaction, by the server's own counters.
rows_read_on_mariadb() { figure "$1" '.operations[0].work.buffers | round'; }

check_shared_fixes() {
  local cases=../shared/cases name hint=mariadb-hint-on-key-lookup
  needs $cases || return 0
  start_server
  for name in dedupe-by-json-containment prune-by-three-clocks failed-jobs-in-claim-path \
    generic-plan-skips-partial-index many-small-scans list-running-first archive-list-detoasts \
    advisory-claim-materializes-backlog distinct-lanes-by-prefix window-for-last-four; do
    judge_fix "$cases/$name"
  done
  judge_fix $cases/latest-run-by-two-labels simple
  stop_server
  tune_store $cases/purge-times-out-forever
  tune_store $cases/opposite-lock-order --clients 2
  tune_store $cases/$hint --engine mariadb
  for name in distinct-lanes-by-prefix window-for-last-four purge-times-out-forever \
    opposite-lock-order $hint; do
    expect_rewrite "$name"
  done
  run hint-ours stress --engine mariadb --setup $cases/$hint/setup.sql --duration 1s \
    --script "$scratch/$hint/rewrites/workload.sql"
  run hint-theirs stress --engine mariadb --setup $cases/$hint/setup.sql --duration 1s \
    --script $cases/$hint/fixed-workload.sql
  expect "$hint: $(rows_read_on_mariadb hint-ours) rows, within 3 times the reference's" \
    at_most "$(quotient "$(rows_read_on_mariadb hint-ours)" "$(rows_read_on_mariadb hint-theirs)")" 3
  tune_store $cases/notify-on-every-insert --clients 16
  expect "notify-on-every-insert: the trigger is named" holds notify-on-every-insert \
    'any(.findings[]; .severity != "note" and (.summary | contains("post_wake")))'
  expect "the median tune takes at most 30 s (${tune_times[*]})" at_most "$(median "${tune_times[@]}")" 30
}

check_fixes() {
  local dirs dir
  read -ra dirs -d '' <<<"${FIXES:-$(echo tests/fixes/*/)}" || true
  start_server
  for dir in "${dirs[@]}"; do judge_fix "${dir%/}"; done
  stop_server
}

checks+=(shared_fixes fixes)
