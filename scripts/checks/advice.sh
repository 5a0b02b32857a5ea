# shellcheck shell=bash
# Advice beyond the cases: scenarios, predictions, chance and backups. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
seconds=''

# expect_verified NAME RULE [METRIC]
expect_verified() {
  expect "$1: verifies $2 as a warning or worse" holds "$1" \
    "any(.findings[]; .rule == \"$2\" and .status == \"verified\" and .severity != \"note\"
                      and (.metric | contains(\"${3:-}\")))"
}

check_scenario_advice() {
  run giant-job tune --scenario giant-job
  expect_verified giant-job timeout
  expect_verified giant-job batching
  echo "      giant-job: $seconds s"
  run fan-out tune --scenario fan-out
  expect_verified fan-out batching turn-around
  expect_verified fan-out connection-pool turn-around
  echo "      fan-out: $seconds s"
}

# check_prediction NAME FLAG...: the mean time of an operation, as tune predicts it and as --rtt measures it.
check_prediction() {
  local rtt predicted measured
  # With the default budget: a short one leaves out the runs with added latency.
  run near tune "${@:2}"
  for rtt in 5 20; do
    run far stress "${@:2}" --rtt "${rtt}ms"
    predicted=$(figure near ".findings[] | select(.rule == \"remote-hosting\") | .curve.points[] | select(.x == $rtt) | .y")
    # Weighted as the prediction is, since a distant server gets through another mix of operations.
    measured=$(jq --slurpfile near "$scratch/near/report.json" '
      ($near[0].operations | map({(.name): .ok}) | add) as $weight
      | [.operations[] | select(.ok > 0) | {weight: ($weight[.name] // 0), ms: .service_ms.mean}]
      | (map(.weight * .ms) | add) / (map(.weight) | add)' "$scratch/far/report.json")
    expect "$1: the prediction at $rtt ms is within 15% ($(quotient "$predicted" "$measured") of it)" \
      between "$(quotient "$predicted" "$measured")" 0.85 1.15
  done
}

check_predictions() {
  local case=tests/cases/connect-per-event
  check_prediction tpcb-like --builtin tpcb-like --duration 4s
  check_prediction reconnecting --setup "$case/setup.sql" --script "$case/workload.sql" --reconnect --duration 4s
  check_prediction contended --builtin tpcb-like --clients 4 --duration 4s
  check_prediction churn
}

# One script five times, with a core busy. An interval, where the answer gives one, is not used.
check_slopes() {
  local busy slopes=() spread
  timeout 600 sh -c 'while :; do :; done' &
  busy=$!
  for _ in 1 2 3 4 5; do
    run near tune --budget 1s --builtin tpcb-like --duration 4s
    slopes+=("$(figure near '.findings[] | select(.rule == "remote-hosting") | .summary | capture("adds (?<ms>[0-9.]+) ms").ms')")
  done
  spread=$(printf '%s\n' "${slopes[@]//\"/}" | jq --slurp 'max / min')
  expect "the slopes are within 10% of each other: ${slopes[*]}" at_most "$spread" 1.1
  check_prediction "tpcb-like, with a core busy" --builtin tpcb-like --duration 4s
  kill "$busy"
}

check_chance() {
  local case=tests/cases/healthy-big-queue busy verified
  timeout 900 sh -c 'while :; do :; done' &
  busy=$!
  verified=$("$(dirname "$headroom")/tests/acceptance/null_trials" --setup "$case/setup.sql" \
    --script "$case/workload.sql" --clients 4 | tee "$scratch/chance.txt" | grep -c ^verified) || true
  kill "$busy"
  sort "$scratch/chance.txt" | uniq -c
  expect "50 trials of a change that does nothing were run" test "$(wc -l <"$scratch/chance.txt")" = 50
  expect "... and none is verified" test "$verified" = 0
}

fingerprint() { find "$1" -type f -printf '%p %s %T@\n' | sort | sha256sum; }

check_backup() {
  local case=tests/cases/sparse-index-after-drain before
  start_server
  fresh_store store "$case/setup.sql"
  "$pg_bin/pg_basebackup" --pgdata "$scratch/backup" --checkpoint fast --no-sync
  stop_server
  before=$(fingerprint "$scratch/backup")
  run from-backup tune --from-backup "$scratch/backup" --database store --script "$case/workload.sql"
  expect_verified from-backup sparse-index
  expect "from-backup: the backup is untouched" test "$before" = "$(fingerprint "$scratch/backup")"
}

checks+=(scenario_advice predictions slopes chance backup)
