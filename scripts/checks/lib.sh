# shellcheck shell=bash
# What every whole-product check needs. Source it once, from the repository root; it owns the
# EXIT trap.
#
#   $headroom   the program, as an absolute path (HEADROOM, or build/headroom)
#   $scratch    a world-readable folder that is removed on exit
#   $pg_bin     the folder of PostgreSQL's programs, for the newest installed server
#   $failures   how many expectations have failed

# shellcheck disable=SC2034 # read by the scripts that source this one
headroom=$(realpath -ms "${HEADROOM:-build/headroom}")
pg_bin=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)")
failures=0
server_url=
server_pid=
server_folder=

scratch=$(mktemp -d -t headroom-checks.XXXXXX)
chmod 755 "$scratch"
trap 'stop_server; rm -rf "$scratch"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# expect DESCRIPTION COMMAND...: says whether COMMAND succeeded, and goes on either way.
# Bash suspends `set -e` inside COMMAND, so a function has to chain its steps with &&.
expect() {
  if "${@:2}"; then
    echo "ok    $1"
  else
    echo "FAIL  $1"
    failures=$((failures + 1))
  fi
}

# at_most A B, at_least A B: compare decimals. Anything else, such as "" or "null", fails, so
# that a figure which was never measured cannot pass.
at_most() {
  local decimal='^-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$'
  [[ $1 =~ $decimal && $2 =~ $decimal ]] &&
    LC_ALL=C awk -v a="$1" -v b="$2" 'BEGIN { exit !(a + 0 <= b + 0) }'
}

at_least() { at_most "$2" "$1"; }

# PostgreSQL refuses to run as root.
as_server_user() {
  if ((EUID == 0)); then
    (cd / && runuser -u postgres -- "$@")
  else
    "$@"
  fi
}

create_cluster() {
  local password=$1
  echo "$password" >"$server_folder/password" || return
  if ((EUID == 0)); then chown -R postgres: "$server_folder" || return; fi
  as_server_user "$pg_bin/initdb" --pgdata "$server_folder/data" --username postgres \
    --auth scram-sha-256 --pwfile "$server_folder/password" --encoding UTF8 --locale C \
    --no-sync >/dev/null || return
  cat >>"$server_folder/data/postgresql.conf" <<'CONF'
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_preload_libraries = 'pg_stat_statements'
pg_stat_statements.track = all
autovacuum = off
max_connections = 200
CONF
}

# Prints the port that the server took. Binding is the only sure test that a port is free.
launch_on_free_port() {
  local port
  for port in $(shuf -i 20000-32000 -n 5); do
    if as_server_user "$pg_bin/pg_ctl" start --wait --pgdata "$server_folder/data" \
      --log "$server_folder/log" --options "-p $port" &>/dev/null; then
      echo "$port"
      return
    fi
  done
  tail -n 5 "$server_folder/log" >&2
  return 1
}

# Starts a throwaway PostgreSQL, for measuring apart from the product, unless it is running.
# Until stop_server, the PG* variables point at it, and $server_url holds its URL and password.
start_server() {
  [[ -z $server_url ]] || return 0
  local password port
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  server_folder=$(mktemp -d "$scratch/server.XXXXXX")
  # The caller's own settings must not send a check to some other server.
  unset "${!PG@}"
  if ! { create_cluster "$password" && port=$(launch_on_free_port); }; then
    echo "could not start PostgreSQL from $pg_bin" >&2
    return 1
  fi
  server_pid=$(head -n 1 "$server_folder/data/postmaster.pid")
  server_url=postgresql://postgres:$password@127.0.0.1:$port/postgres
  export PGHOST=127.0.0.1 PGPORT=$port PGUSER=postgres PGPASSWORD=$password PGDATABASE=postgres
  sql --command 'CREATE EXTENSION pg_stat_statements'
}

stop_server() {
  [[ -n $server_folder ]] || return 0
  # pg_ctl signals the process id in this file and waits for it to end.
  if [[ -e $server_folder/data/postmaster.pid ]]; then
    as_server_user "$pg_bin/pg_ctl" stop --wait --silent --mode immediate \
      --pgdata "$server_folder/data" || echo "could not stop PostgreSQL, process $server_pid" >&2
  fi
  rm -rf "$server_folder"
  unset PGHOST PGPORT PGUSER PGPASSWORD PGDATABASE
  server_url='' server_pid='' server_folder=''
}

# sql ARGUMENT...: psql on the throwaway server. Prints bare values and stops at the first error.
sql() {
  : "${server_url:?start_server has to come first}"
  PGOPTIONS='-c client_min_messages=warning' \
    "$pg_bin/psql" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "$@"
}

# fresh_store DATABASE FILE...: makes DATABASE anew and runs the files in it.
fresh_store() {
  local database=$1 file
  sql --command "DROP DATABASE IF EXISTS $database WITH (FORCE)" \
    --command "CREATE DATABASE $database" || return
  for file in "${@:2}"; do
    sql --dbname "$database" --file "$file" >/dev/null || return
  done
}

# run NAME ARGUMENT...: runs the program with --out $scratch/NAME. Sets $status, $seconds and
# $megabytes (its own peak, without the server's).
run() {
  local out=$scratch/$1 started=$SECONDS pid peak=0 memory=''
  mkdir -p "$out"
  (unset "${!PG@}" && exec "$headroom" "${@:2}" --out "$out") </dev/null &>"$out/terminal.txt" &
  pid=$!
  # With builtins only: a process started five times a second would take from the load.
  while read -r -d '' memory <"/proc/$pid/status" || [[ $memory =~ VmHWM:[[:space:]]*([0-9]+) ]]; do
    peak=${BASH_REMATCH[1]} memory=
    read -r -t 0.2 <> <(:) || true
  done 2>/dev/null
  status=0
  wait "$pid" || status=$?
  seconds=$((SECONDS - started)) megabytes=$((peak / 1000))
  if [[ -n ${HEADROOM_KEEP:-} ]]; then mkdir -p "$HEADROOM_KEEP" && cp -r "$out" "$HEADROOM_KEEP"; fi
}

# figure NAME FILTER: prints what a jq filter finds in that run's report. holds: whether it is true.
figure() { jq --raw-output "$2" "$scratch/$1/report.json"; }
holds() { jq --exit-status "$2" "$scratch/$1/report.json" >/dev/null; }

# quotient A B: prints A over B, or nothing where either was not measured.
quotient() {
  LC_ALL=C awk -v a="$1" -v b="$2" 'BEGIN { if (a ~ /^[0-9]/ && b + 0 > 0) printf "%.3f", a / b }'
}

between() { at_least "$1" "$2" && at_most "$1" "$3"; }
median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# needs PATH: says so, and fails, where a file of ../shared is absent.
needs() { [[ -e $1 ]] || { echo "skip  $1 is absent" && false; }; }
