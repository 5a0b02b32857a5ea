# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# What every command leaves behind: its page in a browser, its JSON against the schema, and users'
# text in each file. HEADROOM_PICTURES=DIR saves screenshots and a PDF of each page.

odd_text="=1+1 </script><b>'x"
odd_commands=(tune stress check capacity inspect digest compared)
made_reports=

# A store whose table and column have names that some format would take for its own.
write_odd_store() {
  local table=\"$odd_text$'\e[31m\a'\"\"\" column=\"=$'\e[2J'\<i\>\"
  cat >"$scratch/odd-setup.sql" <<SQL
CREATE TABLE $table (id int PRIMARY KEY, $column int, hits int DEFAULT 0);
INSERT INTO $table SELECT n, n FROM generate_series(1, 30000) n;
ANALYZE $table;
SQL
  printf '%s\n' '\set n random(1, 30000)' "UPDATE $table SET hits = hits + 1 WHERE $column = :n;" \
    >"$scratch/odd.sql"
  echo "SELECT sum(hits) FROM $table WHERE id < 50;" >"$scratch/sum.sql"
  printf '%s\n' "CREATE INDEX ON $table ($column);" "ALTER TABLE $table DROP COLUMN hits;" \
    >"$scratch/odd-migration.sql"
}

watch_odd_store() {
  start_server && fresh_store odd "$scratch/odd-setup.sql" || return
  PGOPTIONS='-c log_min_duration_statement=0' "$pg_bin/pgbench" --no-vacuum --time 6 --rate 20 \
    --file "$scratch/odd.sql" --file "$scratch/sum.sql" odd &>/dev/null &
  run inspect inspect "${server_url%/*}/odd" --duration 3s
  wait $!
  run digest digest "$server_folder/log"
  stop_server
}

# A short real run of each command.
make_reports() {
  [[ -z $made_reports ]] || return 0
  made_reports=yes
  write_odd_store
  local store=(--setup "$scratch/odd-setup.sql" --script "$scratch/odd.sql" --script "$scratch/sum.sql")
  run tune tune "${store[@]}" --transactions 40
  run stress stress "${store[@]}" --duration 3s --rate 30 --fault drop --threshold 'load.p99<1us'
  run check check "${store[@]}" --migration "$scratch/odd-migration.sql"
  run capacity capacity "${store[@]}" --duration 1s --budget 20s
  watch_odd_store
  run compared report "$scratch/stress" "$scratch/tune"
  run churn stress --duration 2s --set history=2000
  run merged report --merge "$scratch/churn" "$scratch/churn"
  seq 200 | awk 'BEGIN { print "submit,tasks,run_seconds" } { print $1 * $1 "," $1 % 7 + 1 "," $1 }' \
    >"$scratch/history.csv"
  run trace trace "$scratch/history.csv"
}

# files_of FILE NAME...: that file of each of those runs.
files_of() {
  local name
  for name in "${@:2}"; do echo "$scratch/$name/$1"; done
}

check_pages() {
  make_reports
  local odd plain open=(tests/pages/check_pages.py ${HEADROOM_PICTURES:+--pictures "$HEADROOM_PICTURES"})
  mapfile -t odd < <(files_of report.html "${odd_commands[@]}")
  mapfile -t plain < <(files_of report.html churn merged trace)
  expect "pages work in Chromium, and show odd names as text" "${open[@]}" --shows "$odd_text" "${odd[@]}"
  expect "so do those of the included schema and of a history" "${open[@]}" "${plain[@]}"
}

check_json_schema() {
  make_reports
  local reports
  mapfile -t reports < <(files_of report.json "${odd_commands[@]}" churn merged trace)
  expect "the published schema is the program's" cmp docs/report.schema.json <("$headroom" report --schema)
  expect "each command's report fits it" tests/pages/check_schema.py docs/report.schema.json "${reports[@]}"
}

# Outside its fences, Markdown would take a tag for HTML.
has_no_tags() { ! awk '/^```/ { fenced = !fenced } !fenced' "$1" | grep -E '</script|<[bi]>'; }
has_no_controls() { [[ -s $1/report.html ]] && ! grep --recursive --files-with-matches $'[\e\a]' "$1"; }
is_xml() { /usr/bin/python3 -c 'import sys, xml.dom.minidom as x; x.parse(sys.argv[1])' "$1"; }

odd_store_takes_both() {
  local count="SELECT count(*) FROM pg_indexes WHERE schemaname = 'public'"
  start_server && fresh_store odd "$scratch/odd-setup.sql" "$scratch/tune/apply.sql" &&
    (($(sql --dbname odd --command "$count") == 2)) &&
    sql --dbname odd --file "$scratch/tune/undo.sql" && (($(sql --dbname odd --command "$count") == 1))
}

check_users_text() {
  make_reports
  local name
  for name in "${odd_commands[@]}"; do
    expect "$name: the JSON has the name" holds "$name" "any(.. | strings; contains(\"$odd_text\"))"
    expect "$name: no file, nor the terminal, gets a control character" has_no_controls "$scratch/$name"
    expect "$name: the Markdown gets no tag" has_no_tags "$scratch/$name/report.md"
  done
  for name in stress check; do expect "$name: junit.xml parses" is_xml "$scratch/$name/junit.xml"; done
  expect "apply.sql and undo.sql run under psql" odd_store_takes_both
  stop_server
}

# many_classes_for LENGTH: runs 5,000 statements that differ in their tables and columns.
many_classes_for() {
  local table flags=()
  for table in $(seq 50); do
    echo "CREATE TABLE t$table AS SELECT $(seq -s, -f '1 AS c%g' 100);"
    seq -f "SELECT c%g FROM t$table;" 100 >"$scratch/class$table.sql"
    flags+=(--script "$scratch/class$table.sql")
  done >"$scratch/classes.sql"
  run classes stress --setup "$scratch/classes.sql" "${flags[@]}" --clients 2 --rate 50 --duration "$1" \
    --server-setting pg_stat_statements.max=10000
}

expect_small_page() {
  local bytes
  bytes=$(stat --format %s "$scratch/$1/report.html")
  expect "it tells of an hour and 5,000 classes" holds "$1" '.load.seconds >= 3599 and (.statements | length) >= 5000'
  expect "report.html has $bytes bytes (report.json: $(stat --format %s "$scratch/$1/report.json"))" \
    at_most "$bytes" 4999999
}

# A short run, whose time series is then repeated until it fills an hour. check_hour takes the hour.
check_page_size() {
  many_classes_for 15s
  jq --compact-output '.load |= (.seconds = 3600 | .timeline as $ticks
      | .timeline = [range(14400) | $ticks[. % ($ticks | length)] + {at_seconds: (. / 4)}])' \
    "$scratch/classes/report.json" >"$scratch/hour.json"
  run hour report "$scratch/hour.json"
  expect_small_page hour
}

check_hour() {
  many_classes_for 1h
  expect_small_page classes
}

# logs_in TARGET VARIABLE=VALUE...: a short load through the proxy, with nothing else to go by.
logs_in() {
  rm -rf "$scratch/login"
  env --ignore-environment PATH="$PATH" HOME="$scratch" "${@:2}" "$headroom" stress --target "$1" \
    --script "$scratch/one.sql" --transactions 3 --rtt 1ms --out "$scratch/login" &>"$scratch/login.txt" &&
    holds login '.operations[0].ok == 3' && ! grep -rq "$PGPASSWORD" "$scratch"/login*
}

asks_for_password() { ! logs_in "$1" && grep -q PGPASSWORD "$scratch/login.txt"; }

check_passwords() {
  start_server
  local url=postgresql://postgres@127.0.0.1:$PGPORT/postgres home=$scratch/home
  local odbc="odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port=$PGPORT;Database=postgres;UID=postgres"
  mkdir -p "$home"
  echo 'SELECT 1;' >"$scratch/one.sql"
  echo "127.0.0.1:$PGPORT:postgres:postgres:$PGPASSWORD" | install -m 600 /dev/stdin "$home/.pgpass"
  printf '%s\n' '[store]' host=127.0.0.1 "port=$PGPORT" user=postgres "password=$PGPASSWORD" >"$scratch/services"
  printf '%s\n' '[store]' 'Driver=PostgreSQL Unicode' Servername=127.0.0.1 "Port=$PGPORT" Database=postgres \
    Username=postgres "Password=$PGPASSWORD" >"$scratch/odbc.ini"
  expect "without a password, it says where to put one" asks_for_password "$url"
  expect "PGPASSWORD" logs_in "$url" PGPASSWORD="$PGPASSWORD"
  expect "a line of .pgpass that names the port and the database" logs_in "$url" HOME="$home"
  expect "PGPASSFILE" logs_in "$url" PGPASSFILE="$home/.pgpass"
  expect "a service file" logs_in 'postgresql://?service=store' PGSERVICEFILE="$scratch/services"
  expect "an ODBC data source" logs_in odbc:DSN=store ODBCINI="$scratch/odbc.ini"
  expect "ODBC with .pgpass" logs_in "$odbc" HOME="$home"
  stop_server
}

checks+=(pages json_schema users_text page_size passwords)
on_request+=(hour)
