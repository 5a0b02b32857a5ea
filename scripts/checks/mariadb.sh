# shellcheck shell=bash
# MariaDB, MySQL and Slurm. Source it after lib.sh. The checks `slurm` and `mysql_slurm` need Debian's
# slurmdbd and munge, and those of MySQL skip where scripts/install-mysql finds none.

: "${headroom:?source lib.sh first}" "${scratch:?}"
status='' seconds=''
mariadb_folder='' mariadb_pid='' mariadb_port='' mariadb_password=''
flavour=mariadb mysql_bin='' client=(mariadb --no-defaults) dumper=(mariadb-dump --no-defaults)

# Ends with this shell, however that ends.
tied() { exec setpriv --pdeathsig KILL "$@"; }

# maria ARGUMENT...: the server's own client on the throwaway server.
maria() { "${client[@]}" --socket "$mariadb_folder/socket" --batch --skip-column-names "$@"; }

# await_success COMMAND...: for up to a minute.
await_success() {
  local tries
  for ((tries = 0; tries < 300; tries++)); do
    if "$@" &>/dev/null; then return; fi
    sleep 0.2
  done
  return 1
}

# A throwaway server with its own defaults, and the login `admin`.
start_mariadb() {
  mariadb_folder=$(mktemp -d "$scratch/mariadb.XXXXXX")
  mariadb_port=$(shuf -i 20000-32000 -n 1)
  mariadb_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  local options=(--no-defaults --datadir="$mariadb_folder/data" --user="$(id -un)" --skip-name-resolve)
  local server
  if [[ $flavour == mysql ]]; then
    server=$mysql_bin/mysqld options+=(--loose-mysqlx=OFF)
    "$server" "${options[@]}" --initialize-insecure &>"$mariadb_folder/log"
  else
    server=$(PATH=$PATH:/usr/sbin command -v mariadbd)
    mariadb-install-db "${options[@]}" --skip-test-db >/dev/null
  fi
  tied "$server" "${options[@]}" --socket="$mariadb_folder/socket" \
    --bind-address=127.0.0.1 --port="$mariadb_port" &>"$mariadb_folder/log" &
  mariadb_pid=$!
  await_success maria --execute 'DO 0'
  maria --execute "CREATE USER admin@'127.0.0.1' IDENTIFIED BY '$mariadb_password'; GRANT ALL ON *.* TO admin@'127.0.0.1'"
}

stop_mariadb() {
  kill -KILL "$mariadb_pid"
  wait "$mariadb_pid" 2>/dev/null || true
  rm -rf "$mariadb_folder"
}

mariadb_target() {
  echo "$flavour://admin:$mariadb_password@127.0.0.1:$mariadb_port/${1:-}"
}

# Without AUTO_INCREMENT's counter, and with a table's indexes in one order.
mariadb_schema() {
  "${dumper[@]}" --socket "$mariadb_folder/socket" --no-data --compact store |
    sed -E 's/ AUTO_INCREMENT=[0-9]+//; s/,$//' | sort
}

mariadb_applies_and_undoes() {
  maria --execute 'CREATE DATABASE store' &&
    { echo 'SET @nodes = 4, @slots = 4, @history = 500, @backlog = 50;' &&
      cat schema/mariadb/tables.sql "schema/$flavour/history.sql" schema/mariadb/{keys,variants/default}.sql; } | maria store &&
    mariadb_schema >"$scratch/before.sql" &&
    cat "$1"/{apply,review}.sql | maria store >/dev/null &&
    ! mariadb_schema | cmp --quiet "$scratch/before.sql" - &&
    maria store <"$1/undo.sql" >/dev/null &&
    mariadb_schema | diff "$scratch/before.sql" -
}

leaves_no_server() { [[ -z $(ls -A "$1") ]] && ! pgrep --full -- "--datadir=$1/" >/dev/null; }

draws() { holds "$1" "any(.findings[]; .rule == \"$2\" and .severity != \"note\" and (${3:-true}))"; }

# set_up_of CASE: prints the path of its set-up, with MariaDB's seq_1_to_N spelled out for MySQL.
set_up_of() {
  [[ $flavour == mysql ]] || { echo "$1/setup.sql" && return; }
  sed -E "s/seq_1_to_([0-9]+)/json_table(concat('[', repeat('0,', \1 - 1), '0]'), '\$[*]' COLUMNS (seq FOR ORDINALITY)) series/" \
    "$1/setup.sql" >"$scratch/${1##*/}.sql"
  echo "$scratch/${1##*/}.sql"
}

check_mariadb_tune() {
  local temporary=$scratch/$flavour-temporary
  mkdir -m 755 "$temporary"
  TMPDIR=$temporary run "$flavour-tune" tune --engine "$flavour"
  expect "$flavour: tune exits 0" test "$status" = 0
  expect "$flavour: tune takes at most 180 s ($seconds)" at_most "$seconds" 180
  expect "$flavour: tune verifies an index" draws "$flavour-tune" missing-index '.status == "verified" and .in_apply_sql'
  expect "$flavour: no invariant is violated" holds "$flavour-tune" '.invariants.violations == 0'
  expect "$flavour: fill-factor is said not to apply" holds "$flavour-tune" 'any(.not_checked[]; .rule == "fill-factor")'
  expect "$flavour: nothing is left behind" leaves_no_server "$temporary"
  start_mariadb
  expect "$flavour: its client runs apply.sql, and undo.sql takes that back" mariadb_applies_and_undoes "$scratch/$flavour-tune"
  stop_mariadb
}

check_mariadb_gate() {
  local load=(--engine "$flavour" --set schema=tuned --set history=20000)
  echo 'DROP INDEX tasks_next ON tasks;' >"$scratch/drop-index.sql"
  run "$flavour-drop" check "${load[@]}" --migration "$scratch/drop-index.sql"
  expect "$flavour: check fails a dropped claim index ($seconds s)" test "$status" = 1
  expect "$flavour: as migration-regresses" draws "$flavour-drop" migration-regresses
  echo 'ALTER TABLE tasks ADD COLUMN note varchar(200);' >"$scratch/add-column.sql"
  run "$flavour-add" check "${load[@]}" --migration "$scratch/add-column.sql"
  expect "$flavour: check passes a new nullable column ($seconds s)" test "$status" = 0
  echo 'ALTER TABLE tasks MODIFY attempt bigint NOT NULL DEFAULT 0;' >"$scratch/copy-table.sql"
  run "$flavour-copy" check --engine "$flavour" --set schema=tuned --set history=100000 --migration "$scratch/copy-table.sql"
  expect "$flavour: check fails a table copy ($seconds s)" test "$status" = 1
  expect "$flavour: as migration-blocks" draws "$flavour-copy" migration-blocks
}

check_mariadb_giant_job() {
  run "$flavour-giant" stress --engine "$flavour" --scenario giant-job
  expect "$flavour: giant-job exits 0" test "$status" = 0
  expect "$flavour: its validation times out" holds "$flavour-giant" 'any(.operations[]; .name == "validate" and .timeouts > 0)'
}

check_mariadb_cases() {
  local case=tests/engines/mariadb/cases/purge-locks-everything
  run "$flavour-purge" tune --engine "$flavour" --setup "$(set_up_of $case)" --script $case/workload.sql --duration 2s
  expect "$flavour: the purge draws missing-index, verified" draws "$flavour-purge" missing-index \
    '.status == "verified" and (.apply | contains("drop_after"))'
  case=tests/engines/mariadb/cases/empty-poll-blocks-enqueue
  local load=(--engine "$flavour" --setup "$(set_up_of $case)" --duration 2s)
  run "$flavour-poll" tune "${load[@]}" --script $case/workload.sql --background $case/victim.sql@1
  expect "$flavour: the empty poll draws lock-contention" draws "$flavour-poll" lock-contention '.action | contains("READ COMMITTED")'
  cat $case/fix.sql $case/workload.sql >"$scratch/fixed.sql"
  run "$flavour-fixed" stress "${load[@]}" --script "$scratch/fixed.sql"
  expect "$flavour: and not once it is fixed" holds "$flavour-fixed" 'all(.findings[]; .rule != "lock-contention")'
  case=tests/stores/mariadb-hint-on-key-lookup
  run "$flavour-hint" tune --engine "$flavour" --setup "$(set_up_of $case)" --script $case/workload.sql --duration 2s
  expect "$flavour: the hint is rewritten away, verified" holds "$flavour-hint" 'any(.findings[]; .status == "verified" and .in_rewrites)'
}

check_mariadb_target() {
  local case=tests/engines/mariadb/cases/purge-locks-everything
  start_mariadb
  maria --execute 'SHOW DATABASES' >"$scratch/databases"
  run "$flavour-target" tune --target "$(mariadb_target)" --setup "$(set_up_of $case)" --script $case/workload.sql --duration 2s
  expect "$flavour: tune --target verifies an index" draws "$flavour-target" missing-index '.status == "verified"'
  expect "$flavour: and leaves no database" diff "$scratch/databases" <(maria --execute 'SHOW DATABASES')

  maria --execute 'CREATE DATABASE store'
  maria store <"$(set_up_of $case)" >/dev/null
  { while cat $case/workload.sql; do :; done | maria store; } &>/dev/null &
  run "$flavour-inspect" inspect "$(mariadb_target store)" --duration 3s
  expect "$flavour: inspect finds that index on default settings" draws "$flavour-inspect" missing-index \
    '.apply | contains("drop_after")'
  expect "$flavour: no password is shown" test -z "$(grep -rl "$mariadb_password" "$scratch/$flavour"-{target,inspect})"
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
  # The login of docs/slurm.md. This server resolves no names, so it knows no localhost.
  sed -nE "s/@localhost/@'127.0.0.1'/; s/'\.\.\.'/'$mariadb_password'/; /^    (CREATE USER|GRANT) /p" docs/slurm.md | maria
  run slurm inspect "$(mariadb_target slurm_acct_db | sed s/admin:/headroom:/)" --duration 2s
  expect "slurm on $flavour: the guide's login sees every session" holds slurm \
    '.live | .sees_sessions and (.login | startswith("headroom@"))'
  expect "slurm on $flavour: inspect exits 0" test "$status" = 0
  for setting in innodb_buffer_pool_size innodb_lock_wait_timeout; do
    expect "slurm on $flavour: it reports $setting" draws slurm server-settings ".subject == \"$setting\""
  done
  expect "slurm on $flavour: it reports the missing purge, with its lines" holds slurm \
    'any(.findings[]; .rule == "history-growth" and any(.snippets[]; .text | contains("PurgeJobAfter=")))'
  expect "slurm on $flavour: it names CommitDelay" grep --quiet CommitDelay=1 "$scratch/slurm/report.md"
  expect "slurm on $flavour: every lock wait that it advises is 900 s" \
    test "$(grep -ohE 'lock_wait_timeout ?= ?[0-9]+' "$scratch/slurm/report.md" | tr -d ' ' | sort -u)" = lock_wait_timeout=900
  if [[ $flavour == mysql ]]; then
    expect "slurm on mysql: it sizes the redo log by MySQL's setting" draws slurm server-settings '.subject == "innodb_redo_log_capacity"'
    expect "slurm on mysql: the server takes its SET PERSIST lines" \
      maria --execute "$(figure slurm '.findings[].snippets[].text | select(startswith("SET PERSIST"))')"
    run slurm-after inspect "$(mariadb_target slurm_acct_db)" --duration 2s
    expect "slurm on mysql: and then no setting is wrong" holds slurm-after 'all(.findings[]; .rule != "server-settings")'
  fi
  kill -KILL "${slurm_pids[@]}"
  wait "${slurm_pids[@]}" 2>/dev/null || true
  stop_mariadb
}

# on_mysql COMMAND...: runs a check of MariaDB's on MySQL.
on_mysql() {
  local flavour=mysql mysql_bin
  mysql_bin=$(scripts/install-mysql)
  [[ -n $mysql_bin ]] || { echo 'skip  MySQL is absent' && return; }
  local client=("$mysql_bin/mysql" --no-defaults --user root) dumper=("$mysql_bin/mysqldump" --no-defaults --user root)
  PATH=$PATH:$mysql_bin "$@"
}

passes_contract() {
  local suite=build/tests/engines/contract/contract_tests
  expect "mysql: a private server passes the contract suite" "$suite" --gtest_brief=1 --gtest_filter='*/mysql'
  start_mariadb
  HEADROOM_CONTRACT_TARGET="odbc:Driver=MariaDB Unicode;Server=127.0.0.1;Port=$mariadb_port;UID=admin;PWD=$mariadb_password" \
    expect "mysql: and so does a target on default settings" "$suite" --gtest_brief=1
  stop_mariadb
}

has_a_capacity() {
  run mysql-capacity capacity --engine mysql --set schema=tuned --set history=5000 --only limit
  expect "mysql: capacity exits 0 ($seconds s)" test "$status" = 0
  expect "mysql: and finds a rate that it sustains" holds mysql-capacity '.capacity.tasks_per_second > 0'
}

check_mysql_tune() { on_mysql check_mariadb_tune; }
check_mysql_gate() { on_mysql check_mariadb_gate; }
check_mysql_giant_job() { on_mysql check_mariadb_giant_job; }
check_mysql_cases() { on_mysql check_mariadb_cases; }
check_mysql_target() { on_mysql check_mariadb_target; }
check_mysql_slurm() { on_mysql check_slurm; }
check_mysql_contract() { on_mysql passes_contract; }
check_mysql_capacity() { on_mysql has_a_capacity; }

checks+=(mysql_contract mysql_tune mysql_gate mysql_giant_job mysql_cases mysql_target mysql_capacity mysql_slurm)
checks+=(mariadb_tune mariadb_gate mariadb_giant_job mariadb_cases mariadb_target slurm)
