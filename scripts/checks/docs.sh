# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# The README and the guides: each command in an `sh` block is run as written. One that ends in
# "# exits with N" must do so. PAGES='docs/guides/gate.md' picks some.

# commands_of PAGE: one on each line.
commands_of() {
  awk '/^ *```/ { inside = /```sh$/; next }
       inside { sub(/^ +/, ""); if (sub(/\\$/, "")) printf "%s", $0; else print }' "$1"
}

# typed FOLDER COMMAND STATUS: a project script runs in the checkout. All else runs in FOLDER, which
# is also its home, so that no client takes another server from the user's own files.
typed() {
  local folder=$1 home=$1 code=0
  [[ $2 != scripts/* ]] || folder=$PWD home=$HOME
  (cd "$folder" && unset "${!PG@}" && HOME=$home PATH=$(dirname "$headroom"):$PATH bash -c "$2") \
    </dev/null &>"$scratch/typed.txt" || code=$?
  ((code == $3)) || { tail -n 20 "$scratch/typed.txt" && false; }
}

# The example store, as the database `scheduler` at $STORE.
serve_example_store() {
  start_server
  fresh_store scheduler examples/store.sql
  export STORE=${server_url%/*}/scheduler
}

# stage_for PAGE FOLDER: sets up what the page's reader would have. $stage_pids end with the page.
stage_for() {
  case $1 in
    */tune.md | */airflow.md) serve_example_store ;;
    */slow-now.md)
      serve_example_store
      ln -s "$server_folder/log" "$2/postgresql.log"
      sql --command "ALTER SYSTEM SET log_connections = on" \
        --command "ALTER SYSTEM SET log_min_duration_statement = '250ms'" --command 'SELECT pg_reload_conf()' >/dev/null
      tied "$pg_bin/pgbench" --no-vacuum --time 400 --rate 20 --file examples/worker.sql scheduler &>/dev/null &
      stage_pids=($!)
      ;;
    */slurm.md)
      local slurm_pids
      start_mariadb && start_slurmdbd
      stage_pids=("${slurm_pids[@]}" "$mariadb_pid")
      printf '%s\n' '[client]' "port = $mariadb_port" 'host = 127.0.0.1' 'user = admin' "password = $mariadb_password" >"$2/.my.cnf"
      echo 'SELECT id_job, state FROM alpha_job_table WHERE id_user = 1000 AND time_end >= 0;' >"$2/report.sql"
      ;;
    */hpc-pack.md) cp -r "$made_up/troubled" "$2/results" ;;
  esac
}

# after_page PAGE FOLDER: what must hold once its commands have run.
after_page() {
  [[ $1 == */slow-now.md ]] || return 0
  expect "  the site's logging is as it was" \
    grep --quiet "^log_min_duration_statement = '250ms'" "$server_folder/data/postgresql.auto.conf"
  expect "  the log fits the backup" test "$(jq .load.replay.failed "$2/replayed.json")" = 0
}

follow_page() {
  local folder=$scratch/page-${1##*/} command wanted reports stage_pids=()
  mkdir -m 755 "$folder" && cp -r examples "$folder"
  stage_for "$1" "$folder"
  while read -r command; do
    if [[ $command == sqlcmd* || $command == *Driver=FreeTDS* ]]; then
      echo "skip  needs a SQL Server: $command"
      continue
    fi
    wanted=0
    [[ ! $command =~ \#\ exits\ with\ ([0-9]) ]] || wanted=${BASH_REMATCH[1]}
    expect "$1: $command" typed "$folder" "$command" "$wanted"
    [[ $command != *--replay* ]] || cp "$folder/headroom-report/report.json" "$folder/replayed.json" || true
    mapfile -t reports < <(find "$folder" -name report.json -newer "$scratch/validated")
    touch "$scratch/validated"
    ((${#reports[@]} == 0)) ||
      expect "  its report fits the schema" tests/pages/check_schema.py docs/report.schema.json "${reports[@]}"
  done < <(commands_of "$1")
  after_page "$1" "$folder"
  if [[ -n ${HEADROOM_KEEP:-} ]]; then mkdir -p "$HEADROOM_KEEP" && cp -r "$folder" "$HEADROOM_KEEP"; fi
  ((${#stage_pids[@]} == 0)) || { kill -KILL "${stage_pids[@]}" && wait "${stage_pids[@]}"; } 2>/dev/null || true
  unset STORE
  stop_server
}

check_documented_commands() {
  local page
  touch "$scratch/validated"
  for page in ${PAGES:-README.md docs/guides/*.md docs/slurm.md docs/hpc-pack.md}; do
    expect "$page has commands" test -n "$(commands_of "$page")"
    follow_page "$page"
  done
}

check_links() { expect "every link in the docs leads somewhere" scripts/checks/check-links; }

checks+=(documented_commands links)
