# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# More than one load machine, and a large cluster. Needs Debian's openmpi-bin.

# Open MPI keeps to this machine's own memory and loopback.
ranks() {
  env -u PGPASSWORD mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self \
    --mca oob_tcp_if_include lo -n 4 "$headroom" "${command:-stress}" --target "$server_url" \
    --out "$scratch/$1" "${@:2}" </dev/null &>"$scratch/$1.txt"
}

check_ranks() {
  needs /usr/bin/mpirun || return 0
  start_server
  printf '%s\n' 'format = 1' 'schema = "tuned"' 'burstiness = 0' 'skew = 0' 'backlog = 0' \
    'task_time = "100ms"' '[[phase]]' 'name = "warm-up"' 'duration = "2s"' 'measured = false' \
    '[[phase]]' 'name = "steady"' 'duration = "15s"' >"$scratch/steady.toml"
  expect "four ranks run the cluster" ranks cluster --scenario "$scratch/steady.toml" --rate 30
  local rate
  rate=$(figure cluster '(.operations[] | select(.name == "submit") | .ok) / .load.seconds')
  expect "they submit $rate jobs a second, of 30 asked for" between "$rate" 28.5 31.5
  expect "no invariant is violated" holds cluster \
    '.invariants.violations == 0 and (.invariants.checks | length) == 3'
  # shellcheck disable=SC2016 # jq's variables
  expect "merged counts are the sums of the four ranks'" holds cluster '.ranks.each as $ranks
    | ($ranks | length == 4 and all(.per_second > 0))
      and all(.operations[]; .name as $name | .ok == ([$ranks[].ok[$name]] | add))'
  echo "      the last rank started $(figure cluster '[.ranks.each[].late_ms] | max') ms late"

  expect "four ranks run a script" ranks script -b select-only -c 8 --rate 1000 --duration 10s
  rate=$(figure script .load.per_second)
  expect "they deliver $rate passes a second, of 1,000" between "$rate" 950 1050

  command=capacity expect "four ranks search for the limit, and sweep" \
    ranks limit -b select-only -c 8 --only limit,scaling --duration 1s
  expect "they deliver the rate that they report, and sweep in fours" holds limit '(.ranks.each | length == 4)
    and (.load.per_second / .capacity.tasks_per_second | . > 0.95 and . < 1.05)
    and all(.capacity.scaling.points[]; .clients % 4 == 0)'

  ranks lost -b select-only -c 8 --rate 100 --duration 60s &
  local shell=$! launcher
  await_success grep -q 'ops/s' "$scratch/lost.txt"
  launcher=$(pgrep --parent "$shell")
  kill -KILL "$(pgrep --newest --parent "$launcher")"
  wait "$shell" || true
  expect "a rank that dies leaves a partial report" holds lost '.partial | test("rank . of 4 died")'
}

check_large_cluster() {
  local history took=()
  for history in 1000000 10000000; do
    run "history-$history" stress --set "history=$history" --set nodes=10000 --set schema=tuned \
      --set heartbeat_interval=60s --duration 5s
    took+=("$(awk '/Running scenario/ { split($1, t, ":"); print t[1] * 60 + t[2]; exit }' \
      "$scratch/history-$history/terminal.txt")")
    expect "$history tasks of history on 10,000 nodes run" test "$status" = 0
    expect "that takes $megabytes MB, under 1,000" at_most "$megabytes" 1000
  done
  expect "set-up takes ${took[0]} s and ${took[1]} s, at most twelve times as long" \
    at_most "$(quotient "${took[1]}" "${took[0]}")" 12
}

checks+=(ranks large_cluster)
