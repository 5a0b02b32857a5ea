# shellcheck shell=bash
# `headroom capacity`: the limit, the verdict, the fit and growth. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}"
status='' seconds=''

rate_of() { figure "$1" .capacity.tasks_per_second; }

# Only the first run has every part: the limit comes first, and the others do not bear on it.
check_capacity() {
  local agreement distant
  run capacity capacity
  expect "capacity: exits with 0 ($status)" test "$status" = 0
  expect "capacity: takes at most 5 minutes ($seconds s)" at_most "$seconds" 300
  expect "capacity: resolves 5% ($(rate_of capacity) a second, limited by $(figure capacity .capacity.limit))" \
    holds capacity '.capacity.search | .confirmed and .resolution > 0 and .resolution <= 0.05'
  expect "capacity: has every part" \
    holds capacity '.scorecard and (.capacity | .scaling and .growth and .sizing)'
  run second-seed capacity --only limit --seed 2
  agreement=$(quotient "$(rate_of second-seed)" "$(rate_of capacity)")
  expect "capacity: two seeds agree within 20% ($agreement)" between "$agreement" 0.834 1.2
  run distant capacity --only limit --rtt 20ms
  distant=$(quotient "$(rate_of distant)" "$(rate_of capacity)")
  expect "capacity: at 20 ms the rate is above 0 and under 0.8 of that ($distant)" \
    between "$distant" 0.001 0.799
  expect "capacity: ... the pool stays at 8, and the limit is network ($(figure distant .capacity.limit))" \
    holds distant '.client.connections == 8 and .capacity.limit == "network"'
}

# each_bottleneck FUNCTION: calls it with a limit's name and the flags that bring that about.
each_bottleneck() {
  echo 'CREATE TABLE counter AS SELECT 1 AS id, 0 AS n;' >"$scratch/counter.sql"
  printf '%s;\n' BEGIN 'UPDATE counter SET n = n + 1 WHERE id = 1' COMMIT >"$scratch/hot-row.sql"
  "$1" processor --set backlog=30k
  # commit_delay makes each flush of the log take 10 ms longer, as on a slow disk.
  "$1" flush --set schema=tuned --set task_time=50ms --set backlog=20k \
    --server-setting commit_delay=10000 --server-setting commit_siblings=0
  "$1" network --rtt 20ms
  "$1" locks --setup "$scratch/counter.sql" --script "$scratch/hot-row.sql" --clients 8
  "$1" connections --set pool_size=1 --set task_time=50ms
  "$1" serial-client --scenario giant-job
}

stress_finds() {
  local length=4s
  [[ $1 != serial-client ]] || length=8s
  run "stress-$1" stress --duration "$length" "${@:2}"
  expect "stress: finds $1 ($(figure "stress-$1" .bottleneck.summary))" \
    holds "stress-$1" ".bottleneck | .reached and .limit == \"$1\""
}

capacity_finds() {
  run "capacity-$1" capacity --only limit --budget 30s "${@:2}"
  expect "capacity: finds $1 ($(rate_of "capacity-$1") a second. $(figure "capacity-$1" .bottleneck.summary))" \
    holds "capacity-$1" ".capacity.limit == \"$1\""
}

check_bottlenecks() { each_bottleneck stress_finds; }
check_bottlenecks_at_the_limit() { each_bottleneck capacity_finds; }

check_scaling_fit() {
  local points=../shared/capacity/threads-vs-throughput.txt name value ours
  needs "$points" || return 0
  run fit capacity --points "$points"
  while read -r name value; do
    ours=$(figure fit ".capacity.scaling.$name")
    expect "fit: $name is within 1% of $value ($ours)" between "$(quotient "$ours" "$value")" 0.99 1.01
  done <<'PUBLISHED'
law.lambda 995.6486
law.sigma 0.02671591
law.kappa 0.0007690945
peak.per_second 12341
peak.clients 35
PUBLISHED
}

# The history is small, so that what the jobs add is nearly all of the size. The real run is an
# ordinary `stress`, with the server's own autovacuum.
check_growth() {
  local store=(--set history=2000 --set backlog=0) rate length jobs projected real
  run footprint capacity --only growth --duration 1500ms "${store[@]}"
  cat >"$scratch/ten-times.toml" <<'TOML'
burstiness = 0
task_time = "20ms"
purge_interval = "0s"
[[phase]]
name = "steady"
duration = "1s"
TOML
  # At 0.4 of the speed that was measured, for 25 times as long.
  rate=$(figure footprint '(.capacity.growth.footprint | .units / .tasks_per_job) / .load.seconds * 0.4')
  length=$(figure footprint '.load.seconds * 25')
  run ten-times stress --scenario "$scratch/ten-times.toml" --rate "$rate" --duration "$length" \
    --seed 2 "${store[@]}"
  jobs=$(figure ten-times '.operations[] | select(.name == "submit") | .ok')
  expect "growth: the real run has ten times the jobs ($jobs)" \
    holds footprint ".capacity.growth.footprint | $jobs / (.units / .tasks_per_job) | . > 9.9 and . < 10.1"
  projected=$(figure footprint ".capacity.growth.footprint | .store_bytes + $jobs * .tasks_per_job * .bytes")
  real=$(figure ten-times '([.tables[].after.bytes] | add) + ([.indexes[].bytes] | add)')
  expect "growth: projected ${projected%.*} bytes, and the real run has $real" \
    between "$(quotient "$projected" "$real")" 0.9 1.1
}

checks+=(capacity bottlenecks scaling_fit growth)
on_request+=(bottlenecks_at_the_limit)
