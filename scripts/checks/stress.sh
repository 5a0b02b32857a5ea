# shellcheck shell=bash
# `headroom stress` and `trace`: scenarios, faults, speed and memory. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
status='' megabytes='' server_url=${server_url:-}

# wait_ms NAME WAIT PERCENTILE
wait_ms() { figure "$1" ".user_waits[] | select(.name == \"$2\") | .ms.$3"; }
of_operation() { figure "$1" ".operations[] | select(.name == \"$2\") | $3"; }

readonly giant_landed='any(.statements[]; .name == "validate" and any(.by_size[]; .rows >= 100000))'

check_giant_job() {
  run giant stress --scenario giant-job
  run no-giant stress --scenario giant-job --set giant_tasks=0
  local timeouts slower
  timeouts=$(of_operation giant validate .timeouts)
  slower=$(quotient "$(wait_ms giant validation p50)" "$(wait_ms no-giant validation p50)")
  expect "giant-job: timeouts repeat ($timeouts)" at_least "$timeouts" 5
  expect "giant-job: the job never lands" holds giant "$giant_landed | not"
  expect "giant-job: small jobs wait at least 10 times as long ($slower)" at_least "$slower" 10
  run patient stress --scenario giant-job --set statement_timeout=60s
  expect "giant-job: lands with a longer timeout" holds patient "$giant_landed and all(.operations[]; .timeouts == 0)"
  run million stress --scenario giant-job --set giant_tasks=1M --set statement_timeout=5min --duration 75s
  expect "giant-job: a million tasks land" holds million "${giant_landed/100000/1000000} and .invariants.violations == 0"
  expect "giant-job: ... under 500 MB ($megabytes)" between "$megabytes" 1 500
}

check_fan_out() {
  local slow=(stress --scenario fan-out --set connect_delay=749ms) p95
  run fan-out "${slow[@]}"
  p95=$(wait_ms fan-out turn-around p95)
  expect "fan-out: misses 5 s with a slow connect ($p95 ms)" at_least "$p95" 5000
  run pooled "${slow[@]}" --set reconnect=false --set batch_size=100
  p95=$(wait_ms pooled turn-around p95)
  expect "fan-out: meets it with a pool and batching ($p95 ms)" at_most "$p95" 5000
}

check_short_jobs() {
  local rtt gap last=0
  for rtt in 0ms 2ms 10ms; do
    run short stress --scenario short-jobs --duration 4s --rtt "$rtt"
    gap=$(wait_ms short slot-gap p50)
    expect "short-jobs: the slot gap grows at $rtt ($gap ms)" at_least "$gap" "$(product "$last" 1.5)"
    last=$gap
  done
}

check_other_scenarios() {
  local name
  for name in deep-backlog purge long-reader; do
    run "$name" stress --scenario "$name"
    expect "$name: runs, and violates no invariant" holds "$name" '.invariants.violations == 0 and .load.per_second > 0'
  done
  expect "deep-backlog: misses its objective" at_least "$(wait_ms deep-backlog slot-gap p95)" 500
  expect "purge: times out" at_least "$(of_operation purge purge .timeouts)" 3
  expect "long-reader: the old snapshot is seen" holds long-reader '.activity.oldest_snapshot.share_of_run > 0.9'
}

# The values of each file are asserted by tests/loadgen/trace; here the command reads them all.
check_traces() {
  needs ../shared/traces || return 0
  local file name
  for file in ../shared/traces/*.{swf,txt,csv,json}; do
    name=$(basename "$file")
    run plain trace "$file"
    expect "$name: is summarised ($(figure plain '"\(.trace.jobs) jobs, \(.trace.tasks) tasks"'))" test "$status" = 0
    { printf '\xef\xbb\xbf' && sed 's/\r$//; s/$/\r/' "$file" && printf '\r\n\r\n'; } | gzip >"$scratch/saved"
    run copy trace "$scratch/saved"
    expect "$name: reads the same with a byte-order mark, CRLF, blank rows and gzip" \
      test "$(figure plain '.trace | del(.file)')" = "$(figure copy '.trace | del(.file)')"
  done
}

check_scripts() {
  local dir name
  for dir in tests/cases/*/; do
    run script stress --setup "$dir/setup.sql" --script "$dir/workload.sql" --transactions 20
    expect "$(basename "$dir"): runs unchanged" holds script \
      '.operations[0] | .scheduled == 20 and .ok + .timeouts == 20'
  done
  for name in tpcb-like simple-update select-only; do
    run script stress --builtin "$name" --clients 2 --transactions 100
    expect "$name: runs" holds script '.operations[0].ok == 200'
  done
}

# Headroom and pgbench take turns on one server.
check_throughput() {
  local script clients ratios theirs
  start_server
  fresh_store store
  "$pg_bin/pgbench" --initialize --quiet store 2>/dev/null
  for script in ${SCRIPTS:-select-only simple-update}; do
    for clients in 8 128; do
      ratios=()
      for _ in {1..11}; do
        run rate stress --target "$server_url" --builtin "$script" --clients "$clients" --duration 2s
        theirs=$("$pg_bin/pgbench" --builtin "$script" --protocol prepared --client "$clients" \
          --jobs "$(nproc)" --time 2 store 2>/dev/null | awk '/^tps/ { print $3 }')
        ratios+=("$(quotient "$(figure rate .load.per_second)" "$theirs")")
      done
      expect "$script at $clients clients: at least as fast as pgbench (median $(median "${ratios[@]}") of ${ratios[*]})" \
        at_least "$(median "${ratios[@]}")" 1
    done
  done
  stop_server
}

check_generator() {
  local events short
  events=$("$(dirname "$headroom")/headroom_benchmarks" --benchmark_format=json \
    --benchmark_filter=generate_and_send_an_event/nodes:16 | jq '.benchmarks[0].items_per_second | floor')
  expect "the cluster model issues a million events a second ($events)" at_least "$events" 1000000
  run short-run stress --set schema=tuned --duration 10s
  short=$megabytes
  run long-run stress --set schema=tuned --duration 100s
  expect "ten times the run needs at most 1.2 times the memory ($short, $megabytes MB)" \
    at_most "$(quotient "$megabytes" "$short")" 1.2
}

check_faults() {
  local fault p99
  run paused stress --builtin select-only --clients 4 --rate 500 --duration 10s --fault pause@4s+2s
  p99=$(figure paused '.operations[0].latency_ms.p99')
  expect "a pause of 2 s shows in p99 ($p99 ms)" at_least "$p99" 1500
  for fault in drop lost-commit restart pause; do
    run fault stress --duration 8s --set schema=tuned --fault "$fault@4s"
    expect "$fault: takes effect, and the load recovers ($(figure fault '.load.faults[0].recovery_seconds') s)" \
      holds fault '.load.faults[0] | .recovery_seconds != null and (.errors > 0 or .lasted_seconds > 1)'
    expect "$fault: succeeded + failed + skipped = scheduled" \
      holds fault '.operations | length > 0 and all(.ok + .failed + .skipped == .scheduled)'
    expect "$fault: no invariant is violated" holds fault '.invariants.violations == 0'
  done
}

checks+=(giant_job fan_out short_jobs other_scenarios traces scripts throughput generator faults)
