# shellcheck shell=bash
# MariaDB and Slurm. Source it after lib.sh. The check `slurm` needs Debian's slurmdbd and munge.

: "${headroom:?source lib.sh first}" "${scratch:?}"
status='' seconds=''
mariadb_folder='' mariadb_pid='' mariadb_port='' mariadb_password=''

# Ends with this shell, however that ends.
tied() { exec setpriv --pdeathsig KILL "$@"; }

# maria ARGUMENT...: MariaDB's own client on the throwaway server.
maria() { mariadb --no-defaults --socket "$mariadb_folder/socket" --batch --skip-column-names "$@"; }

# await_success COMMAND...: for up to a minute.
await_success() {
  local tries
  for ((tries = 0; tries < 300; tries++)); do
    if "$@" &>/dev/null; then return; fi
    sleep 0.2
  done
  return 1
}

# A throwaway server with MariaDB's own defaults, and the login `admin`.
start_mariadb() {
  mariadb_folder=$(mktemp -d "$scratch/mariadb.XXXXXX")
  mariadb_port=$(shuf -i 20000-32000 -n 1)
  mariadb_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  local options=(--no-defaults --datadir="$mariadb_folder/data" --user="$(id -un)" --skip-name-resolve)
  mariadb-install-db "${options[@]}" --skip-test-db >/dev/null
  tied "$(PATH=$PATH:/usr/sbin command -v mariadbd)" "${options[@]}" --socket="$mariadb_folder/socket" \
    --bind-address=127.0.0.1 --port="$mariadb_port" &>"$mariadb_folder/log" &
  mariadb_pid=$!
  await_success maria --execute 'DO 0'
  maria --execute "GRANT ALL ON *.* TO admin@'127.0.0.1' IDENTIFIED BY '$mariadb_password'"
}

stop_mariadb() {
  kill -KILL "$mariadb_pid"
  wait "$mariadb_pid" 2>/dev/null || true
  rm -rf "$mariadb_folder"
}

mariadb_target() {
  echo "odbc:Driver={MariaDB Unicode};Server=127.0.0.1;Port=$mariadb_port;UID=admin;PWD=$mariadb_password${1:+;Database=$1}"
}

# Without AUTO_INCREMENT's counter, and with a table's indexes in one order.
mariadb_schema() {
  mariadb-dump --no-defaults --socket "$mariadb_folder/socket" --no-data --compact store |
    sed -E 's/ AUTO_INCREMENT=[0-9]+//; s/,$//' | sort
}

mariadb_applies_and_undoes() {
  maria --execute 'CREATE OR REPLACE DATABASE store' &&
    { echo 'SET @nodes = 4, @slots = 4, @history = 500, @backlog = 50;' &&
      cat schema/mariadb/{tables,history,keys,variants/default}.sql; } | maria store &&
    mariadb_schema >"$scratch/before.sql" &&
    cat "$1"/{apply,review}.sql | maria store >/dev/null &&
    ! mariadb_schema | cmp --quiet "$scratch/before.sql" - &&
    maria store <"$1/undo.sql" >/dev/null &&
    mariadb_schema | diff "$scratch/before.sql" -
}

leaves_no_server() { [[ -z $(ls -A "$1") ]] && ! pgrep --full -- "--datadir=$1/" >/dev/null; }

draws() { holds "$1" "any(.findings[]; .rule == \"$2\" and .severity != \"note\" and (${3:-true}))"; }

check_mariadb_tune() {
  local temporary=$scratch/mariadb-temporary
  mkdir -m 755 "$temporary"
  TMPDIR=$temporary run mariadb-tune tune --engine mariadb
  expect "mariadb: tune exits 0" test "$status" = 0
  expect "mariadb: tune takes at most 180 s ($seconds)" at_most "$seconds" 180
  expect "mariadb: tune verifies an index" draws mariadb-tune missing-index '.status == "verified" and .in_apply_sql'
  expect "mariadb: no invariant is violated" holds mariadb-tune '.invariants.violations == 0'
  expect "mariadb: fill-factor is said not to apply" holds mariadb-tune 'any(.not_checked[]; .rule == "fill-factor")'
  expect "mariadb: nothing is left behind" leaves_no_server "$temporary"
  start_mariadb
  expect "mariadb: its client runs apply.sql, and undo.sql takes that back" mariadb_applies_and_undoes "$scratch/mariadb-tune"
  stop_mariadb
}

check_mariadb_gate() {
  local load=(--engine mariadb --set schema=tuned --set history=20000)
  echo 'DROP INDEX tasks_next ON tasks;' >"$scratch/drop-index.sql"
  run mariadb-drop check "${load[@]}" --migration "$scratch/drop-index.sql"
  expect "mariadb: check fails a dropped claim index ($seconds s)" test "$status" = 1
  expect "mariadb: as migration-regresses" draws mariadb-drop migration-regresses
  echo 'ALTER TABLE tasks ADD COLUMN note varchar(200);' >"$scratch/add-column.sql"
  run mariadb-add check "${load[@]}" --migration "$scratch/add-column.sql"
  expect "mariadb: check passes a new nullable column ($seconds s)" test "$status" = 0
}

check_mariadb_giant_job() {
  run mariadb-giant stress --engine mariadb --scenario giant-job
  expect "mariadb: giant-job exits 0" test "$status" = 0
  expect "mariadb: its validation times out" holds mariadb-giant 'any(.operations[]; .name == "validate" and .timeouts > 0)'
}

check_mariadb_cases() {
  local case=tests/engines/mariadb/cases/purge-locks-everything
  run mariadb-purge tune --engine mariadb --setup $case/setup.sql --script $case/workload.sql --duration 2s
  expect "mariadb: the purge draws missing-index, verified" draws mariadb-purge missing-index \
    '.status == "verified" and (.apply | contains("drop_after"))'
  case=tests/engines/mariadb/cases/empty-poll-blocks-enqueue
  local load=(--engine mariadb --setup "$case/setup.sql" --duration 2s)
  run mariadb-poll tune "${load[@]}" --script $case/workload.sql --background $case/victim.sql@1
  expect "mariadb: the empty poll draws lock-contention" draws mariadb-poll lock-contention '.action | contains("READ COMMITTED")'
  cat $case/fix.sql $case/workload.sql >"$scratch/fixed.sql"
  run mariadb-fixed stress "${load[@]}" --script "$scratch/fixed.sql"
  expect "mariadb: and not once it is fixed" holds mariadb-fixed 'all(.findings[]; .rule != "lock-contention")'
}

check_mariadb_target() {
  local case=tests/engines/mariadb/cases/purge-locks-everything
  start_mariadb
  maria --execute 'SHOW DATABASES' >"$scratch/databases"
  run mariadb-target tune --target "$(mariadb_target)" --setup $case/setup.sql --script $case/workload.sql --duration 2s
  expect "mariadb: tune --target verifies an index" draws mariadb-target missing-index '.status == "verified"'
  expect "mariadb: and leaves no database" diff "$scratch/databases" <(maria --execute 'SHOW DATABASES')

  maria --execute 'CREATE DATABASE store'
  maria store <$case/setup.sql >/dev/null
  { while cat $case/workload.sql; do :; done | maria store; } &>/dev/null &
  run mariadb-inspect inspect "$(mariadb_target store)" --duration 3s
  expect "mariadb: inspect finds that index with performance_schema off" draws mariadb-inspect missing-index \
    '.apply | contains("drop_after")'
  expect "mariadb: no password is shown" test -z "$(grep -rl "$mariadb_password" "$scratch"/mariadb-{target,inspect})"
  stop_mariadb
}

# Has the real slurmdbd create its tables, and leaves it running.
start_slurmdbd() {
  local folder=$mariadb_folder/slurm port
  port=$(shuf -i 20000-32000 -n 1)
  chmod 755 "$mariadb_folder" && mkdir -m 755 "$folder"
  (umask 077 && head -c 128 /dev/urandom >"$folder/key" && cat >"$folder/slurmdbd.conf") <<CONF
AuthType=auth/munge
AuthInfo=socket=$folder/munge
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=$port
CommunicationParameters=NoInAddrAny
SlurmUser=$(id -un)
PidFile=$folder/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$mariadb_port
StorageUser=admin
StoragePass=$mariadb_password
CONF
  cat >"$folder/slurm.conf" <<CONF
ClusterName=alpha
SlurmctldHost=localhost
AuthInfo=socket=$folder/munge
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$port
AccountingStoragePass=$folder/munge
CONF
  tied /usr/sbin/munged --foreground --force --socket "$folder/munge" --key-file "$folder/key" \
    --pid-file "$folder/munged.pid" --seed-file "$folder/seed" &>"$folder/munged.log" &
  slurm_pids=($!)
  await_success test -S "$folder/munge"
  SLURM_CONF=$folder/slurm.conf tied /usr/sbin/slurmdbd -D &>"$folder/slurmdbd.log" &
  slurm_pids+=($!)
  await_success env SLURM_CONF="$folder/slurm.conf" sacctmgr --immediate add cluster alpha
}

check_slurm() {
  local slurm_pids=() setting
  [[ -x /usr/sbin/slurmdbd && -x /usr/sbin/munged ]] || { echo 'skip  slurmdbd or munge is absent' && return; }
  start_mariadb
  start_slurmdbd
  run slurm inspect "$(mariadb_target slurm_acct_db)" --duration 2s
  expect "slurm: inspect exits 0" test "$status" = 0
  for setting in innodb_buffer_pool_size innodb_lock_wait_timeout; do
    expect "slurm: it reports $setting" draws slurm server-settings ".subject == \"$setting\""
  done
  expect "slurm: it reports the missing purge, with its lines" holds slurm \
    'any(.findings[]; .rule == "history-growth" and any(.snippets[]; .text | contains("PurgeJobAfter=")))'
  expect "slurm: it names CommitDelay" grep --quiet CommitDelay=1 "$scratch/slurm/report.md"
  expect "slurm: every lock wait that it advises is 900 s" \
    test "$(grep -ohE 'lock_wait_timeout ?= ?[0-9]+' "$scratch/slurm/report.md" | tr -d ' ' | sort -u)" = lock_wait_timeout=900
  kill -KILL "${slurm_pids[@]}"
  wait "${slurm_pids[@]}" 2>/dev/null || true
  stop_mariadb
}

checks+=(mariadb_tune mariadb_gate mariadb_giant_job mariadb_cases mariadb_target slurm)
