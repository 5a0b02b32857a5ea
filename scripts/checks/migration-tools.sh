# shellcheck shell=bash
# `headroom check` beside the migration tools whose conventions it follows. Source it after lib.sh.

: "${headroom:?source lib.sh first}" "${scratch:?}"
status='' server_url=${server_url:-} server_folder=${server_folder:-}
readonly tool_fixtures=tests/migrations/tools
tool_packages=${HEADROOM_NODE_FOLDER:-$scratch/node}/tools

install_node_tools() {
  [[ -x $tool_packages/node_modules/.bin/dbmate && -x $tool_packages/node_modules/.bin/postgrator ]] ||
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$tool_packages" \
      dbmate@2.36.0 postgrator-cli@9.1.1 pg@8
}

# Unpacks Debian's package, which takes no root.
install_sql_migrate() (
  [[ ! -x $tool_packages/sql-migrate/usr/bin/sql-migrate ]] || exit 0
  mkdir -p "$tool_packages" && cd "$tool_packages" &&
    apt-get download --quiet sql-migrate && dpkg-deb --extract sql-migrate_*.deb sql-migrate
)

# migrate_with_TOOL up|down FOLDER: takes the real tool all the way, in the database `tool`.
migrate_with_dbmate() {
  local files=("$2"/[0-9]*.sql) runs=1
  install_node_tools || return
  # `down` undoes one file.
  [[ $1 == up ]] || runs=${#files[@]}
  while ((runs--)); do
    "$tool_packages/node_modules/.bin/dbmate" --url "${server_url%/*}/tool?sslmode=disable" \
      --migrations-dir "$2" --no-dump-schema "$1" || return
  done
}

migrate_with_postgrator() {
  local version=max
  install_node_tools || return
  [[ $1 == up ]] || version=0
  "$tool_packages/node_modules/.bin/postgrator" --no-config --to "$version" --host "${PGHOST:?}" \
    --port "${PGPORT:?}" --database tool --migration-pattern "$2/*"
}

migrate_with_sql_migrate() {
  install_sql_migrate || return
  printf '%s\n' development: '  dialect: postgres' '  datasource: dbname=tool sslmode=disable' \
    "  dir: $2" >"$scratch/dbconfig.yml"
  "$tool_packages/sql-migrate/usr/bin/sql-migrate" "$1" -config "$scratch/dbconfig.yml" -limit 0
}

# is_recorded TOOL up|down SOURCE: compares the log or report on standard input with the record.
is_recorded() {
  /usr/bin/python3 scripts/checks/sent-statements.py "$3" | diff --unified "$tool_fixtures/$1.$2.txt" -
}

# tool_sends_recorded TOOL up|down
tool_sends_recorded() {
  local log=$server_folder/log size
  size=$(stat --format %s "$log")
  if ! "migrate_with_${1//-/_}" "$2" "$tool_fixtures/$1" &>"$scratch/tool.txt"; then
    cat "$scratch/tool.txt"
    return 1
  fi
  tail --bytes "+$((size + 1))" "$log" | is_recorded "$1" "$2" log
}

# headroom_sends_recorded TOOL up|down KEY
headroom_sends_recorded() { is_recorded "$@" <"$scratch/tool-$1/report.json"; }

compare_real_tool() {
  if ! declare -F "migrate_with_${1//-/_}" >/dev/null; then
    echo "skip  $1: the real tool is not installed, so its lists are not checked"
    return
  fi
  fresh_store tool "$tool_fixtures/setup.sql"
  sql --command "ALTER DATABASE tool SET log_statement = 'all'"
  expect "$1: the real tool sends $1.up.txt" tool_sends_recorded "$1" up
  expect "$1: the real tool sends $1.down.txt" tool_sends_recorded "$1" down
}

compare_headroom() {
  local folder=$tool_fixtures/$1 flags=()
  [[ ! -e $folder.down.txt ]] || flags+=(--rollback "$folder")
  # Its names are those of golang-migrate.
  [[ $1 != sqlx ]] || flags+=(--convention sqlx)
  run "tool-$1" check --setup "$tool_fixtures/setup.sql" --script "$tool_fixtures/load.sql" \
    --migration "$folder" --show-literals "${flags[@]}"
  expect "$1: headroom comes to a verdict (exit $status)" test "$status" -le 1
  if [[ ! -e $scratch/tool-$1/report.json ]]; then
    tail -n 5 "$scratch/tool-$1/terminal.txt"
  fi
  expect "$1: headroom names the convention" holds "tool-$1" ".gate.convention == \"$1\""
  expect "$1: headroom sends $1.up.txt" headroom_sends_recorded "$1" up steps
  [[ -e $folder.down.txt ]] || return 0
  expect "$1: headroom sends $1.down.txt" headroom_sends_recorded "$1" down rollback_steps
}

# TOOLS='dbmate goose' picks some.
check_gate_tools() {
  local tool tools
  read -ra tools <<<"${TOOLS:-flyway goose dbmate sql-migrate golang-migrate tern mybatis prisma sqlx postgrator}"
  start_server
  # The virtual transaction id tells implicit transactions too.
  sql --command "ALTER SYSTEM SET log_line_prefix = '%v '" --command 'SELECT pg_reload_conf()' >/dev/null
  for tool in "${tools[@]}"; do compare_real_tool "$tool"; done
  stop_server
  for tool in "${tools[@]}"; do compare_headroom "$tool"; done
}

on_request+=(gate_tools)
