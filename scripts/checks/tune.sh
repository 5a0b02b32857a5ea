# shellcheck shell=bash
# `headroom tune` on the included schema, from set-up to clean-up. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}" "${pg_bin:?}"
status='' seconds='' megabytes='' server_url=${server_url:-}

# expect_a_whole_tune NAME
expect_a_whole_tune() {
  local name=$1 rules
  expect "$name: exits 0" test "$status" = 0
  expect "$name: takes at most 180 s ($seconds)" at_most "$seconds" 180
  expect "$name: stays under 300 MB ($megabytes)" between "$megabytes" 1 300
  for rules in missing-index fill-factor timeout remote-hosting connection-pool; do
    expect "$name: answers $rules" holds "$name" "any(.findings[]; .rule == \"$rules\")"
  done
  expect "$name: verifies an index" holds "$name" \
    'any(.findings[]; .rule == "missing-index" and .status == "verified" and .in_apply_sql)'
  expect "$name: violates no invariant" holds "$name" '.invariants.violations == 0'
}

included_store() {
  local sizes="SET headroom.nodes = 4; SET headroom.slots = 4; SET headroom.history = 500; SET headroom.backlog = 50"
  fresh_store store schema/postgres/tables.sql &&
    sql --dbname store --command "$sizes" --file schema/postgres/history.sql \
      --file schema/postgres/keys.sql --file schema/postgres/variants/default.sql
}

applies_and_undoes() {
  included_store && dump_schema >"$scratch/before.sql" &&
    sql --dbname store --file "$1/apply.sql" --file "$1/review.sql" &&
    ! dump_schema | cmp --quiet "$scratch/before.sql" - &&
    sql --dbname store --file "$1/undo.sql" &&
    dump_schema | diff "$scratch/before.sql" -
}

check_tune() {
  run tune tune
  expect_a_whole_tune tune
  start_server
  expect "tune: undo.sql takes apply.sql back" applies_and_undoes "$scratch/tune"
  stop_server
  run tune-again tune --apply "$scratch/tune/apply.sql" --apply "$scratch/tune/review.sql"
  expect "tune: exits 0 with its own advice applied" test "$status" = 0
  expect "tune: has nothing more to apply" has_no_statement "$scratch/tune-again/apply.sql"
}

check_tune_on_trace() {
  local trace=../shared/traces/NASA-iPSC-1993-3.1-cln-first10000.swf
  needs "$trace" || return 0
  run trace-tune tune --trace "$trace"
  expect_a_whole_tune trace-tune
  expect "trace-tune: counts 10,000 jobs" holds trace-tune '.trace.jobs == 10000'
}

check_probes() {
  local case=tests/cases/sparse-index-after-drain name density theirs ratios=()
  start_server
  fresh_store store "$case/setup.sql"
  sql --dbname store --command 'CREATE EXTENSION IF NOT EXISTS pgstattuple'
  echo 'SELECT 1' >"$scratch/one.sql"
  for _ in 1 2 3; do
    run probes stress --target "$server_url" --setup "$case/setup.sql" --script "$scratch/one.sql" -t 10
    theirs=$("$pg_bin/pgbench" --no-vacuum --connect --file "$scratch/one.sql" --transactions 100 store |
      awk '/average connection time/ { print $5 }')
    ratios+=("$(quotient "$(figure probes .connection.connect_ms)" "$theirs")")
  done
  expect "connecting takes within 30% of pgbench -C (ratios ${ratios[*]})" between "$(median "${ratios[@]}")" 0.7 1.3
  expect "the report lists indexes" holds probes '.indexes | length > 0'
  while read -r name density; do
    theirs=$(sql --dbname store --command "SELECT avg_leaf_density / 100 FROM pgstatindex('$name')")
    expect "density of $name agrees with pgstatindex ($density, $theirs)" \
      between "$(quotient "$density" "$theirs")" 0.99 1.01
  done < <(figure probes '.indexes[] | "\(.name) \(.density)"')
  stop_server
}

check_broken_claim() {
  # It hands the task out, but leaves it queued.
  sed "s/UPDATE tasks SET state = 'running'/UPDATE tasks SET state = 'queued'/" \
    schema/postgres/statements/claim.sql >"$scratch/claim.sql"
  run broken stress --duration 3s --statement "claim=$scratch/claim.sql"
  expect "a broken claim exits 1" test "$status" = 1
  expect "a broken claim trips an invariant" holds broken '.invariants.violations > 0'
}

is_gone() {
  for _ in {1..100}; do
    [[ -z $(ls -A "$1") && ! -e /proc/$2/exe ]] && return
    sleep 0.1
  done
  false
}

check_signals() {
  local signal folder pid postmaster
  for signal in INT KILL; do
    folder=$(mktemp -d "$scratch/tmp.XXXXXX") && chmod 755 "$folder"
    TMPDIR=$folder env --default-signal=INT "$headroom" tune --quiet --out "$scratch/$signal" &>/dev/null &
    pid=$!
    sleep 8
    postmaster=$(head -n 1 "$folder"/*/data/postmaster.pid)
    expect "SIG$signal: the private server was running" test -e "/proc/$postmaster/exe"
    kill "-$signal" "$pid"
    wait "$pid" 2>/dev/null || true
    expect "SIG$signal: no server and no folder remain" is_gone "$folder" "$postmaster"
  done
  expect "SIGINT: the report is marked as partial" holds INT '.partial != null and (.operations | length > 0)'
}

# in_fresh_root BASE COMMAND: runs one README command in a copy of BASE, on the committed tree.
in_fresh_root() {
  local root=$scratch/root
  rm -rf "$root" && cp -a "$1" "$root" && mkdir "$root/headroom" &&
    git archive HEAD | tar -x -C "$root/headroom" || return
  # A compiler cache shortens the check, and changes nothing that it shows.
  local cache=${CCACHE_DIR:-$HOME/.cache/ccache}
  mkdir -p "$cache" "$root/root/.cache/ccache"
  # shellcheck disable=SC2016 # expanded by the inner shell
  unshare --mount bash -ec '
    mount --bind /proc "$1/proc" && mount --rbind /dev "$1/dev" && mount --bind "$3" "$1/root/.cache/ccache"
    chroot "$1" env --ignore-environment HEADROOM_WERROR=ON HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin bash -c "cd /headroom && $2"
  ' _ "$root" "$2" "$cache" &>"$scratch/root.log" || { tail -n 30 "$scratch/root.log" && false; }
}

# Prints a fresh Debian 12, or DEBIAN_SUITE such as trixie. Needs root and debootstrap. FRESH_BASE
# names one that is already made.
fresh_base() {
  local base=${FRESH_BASE:-$scratch/base}
  [[ -d $base ]] || debootstrap --variant=minbase "${DEBIAN_SUITE:-bookworm}" "$base" \
    ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  # Installing PostgreSQL must not start Debian's own cluster inside the root.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$base/usr/sbin/policy-rc.d"
  echo "$base"
}

check_fresh_machine() {
  local base
  base=$(fresh_base)
  expect "scripts/quickstart works on a fresh Debian" in_fresh_root "$base" scripts/quickstart
  tail -n 2 "$scratch/root.log"
  expect "scripts/test works on a fresh Debian" in_fresh_root "$base" scripts/test
  grep -E 'tests passed|Total Test time' "$scratch/root.log" || true
}

checks+=(tune tune_on_trace probes broken_claim signals)
on_request+=(fresh_machine)
