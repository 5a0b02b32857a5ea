# shellcheck shell=bash
# Drops each index that a real scheduler's load needs, and sees whether `tune` wins it back.
# shellcheck disable=SC2154 # lib.sh sets the shared variables

dropped_folder=$scratch/dropped

# log_as_script DATABASE < LOG: its statements with their values, for psql. One connection sends
# those of all, so each commits by itself.
log_as_script() {
  perl -0777 -sne '
    print "SET synchronous_commit = off;\n";
    s/\n\t/\0/g;
    while (/^.*?\@\Q$database\E LOG:  duration: \S+ ms  (?:statement|execute [^:]+): (.*)(?:\n.*? DETAIL:  parameters: (.*))?/mg) {
      my ($text, $parameters) = ($1, $2 // "");
      next if $text =~ /^[\s\0]*(BEGIN|COMMIT|ROLLBACK)[\s\0;]*$|^ALTER SYSTEM/i;
      my %value = $parameters =~ /\$(\d+) = (NULL|(?:\x27[^\x27]*\x27)+)/g;
      $text =~ s/\$(\d+)/$value{$1}/g if %value;
      print $text =~ tr/\0/\n/r, "\n;\n";
    }' -- -database="$1"
}

# load_buffers STORE FILE...: runs the files on a new copy of the store, and then the whole load.
# Prints each statement's key, buffers per call and text.
load_buffers() {
  local store=$1 file
  sql --command "DROP DATABASE IF EXISTS $store WITH (FORCE)" \
    --command "CREATE DATABASE $store TEMPLATE untouched" || return
  for file in "${@:2}"; do
    [[ ! -e $file ]] || sql --dbname "$store" --file "$file" >/dev/null || return
  done
  sql --command 'SELECT pg_stat_statements_reset()' >/dev/null
  # A few statements name rows that the copy lacks.
  sql --dbname "$store" --set ON_ERROR_STOP=0 --file "$dropped_folder/load.sql" \
    >/dev/null 2>"$dropped_folder/errors.txt"
  sql --field-separator $'\t' --command "
    SELECT md5(query), round(sum(shared_blks_hit + shared_blks_read) / sum(calls), 1),
           left(regexp_replace(query, '\s+', ' ', 'g'), 70)
    FROM pg_stat_statements JOIN pg_database ON oid = dbid
    WHERE toplevel AND datname = '$store' GROUP BY query"
  # Advice for the server must not outlive its copy.
  sql --command 'ALTER SYSTEM RESET ALL' --command 'SELECT pg_reload_conf()' >/dev/null
}

# statements_hurt THEIRS DROPPED: the key, both figures and the text of each that needs the index.
statements_hurt() {
  LC_ALL=C awk -F '\t' -v OFS='\t' 'NR == FNR { theirs[$1] = $2; next }
    $1 in theirs && $2 >= 2 * theirs[$1] && $2 >= theirs[$1] + 50 { print $1, theirs[$1], $2, $3 }' "$1" "$2"
}

# worst_statement HURT OURS: the three figures and the text of the one that is furthest from the
# maintainers'. One that no longer runs is the worst.
worst_statement() {
  LC_ALL=C awk -F '\t' 'FILENAME == ARGV[1] { ours[$1] = $2; next }
    { found = $1 in ours; ratio = found ? ours[$1] / ($2 + 0.001) : 1e18 }
    FNR == 1 || ratio > worst { worst = ratio; line = $2 " " $3 " " (found ? ours[$1] : "none") " " $4 }
    END { print line }' "$2" "$1"
}

# drop_each_index STORE DUMP LOG: the database `untouched` holds DUMP. Adds to $needed and $won.
drop_each_index() {
  local store=$1 dump=$2 log=$3 at=$dropped_folder indexes index name theirs dropped ours text verdict
  zcat --force "$log" | log_as_script "$store" >"$at/load.sql"
  load_buffers "$store" >"$at/theirs.tsv"
  indexes=$(sql --dbname "$store" --command "
    SELECT indexrelid::regclass FROM pg_stat_user_indexes JOIN pg_index USING (indexrelid)
    WHERE idx_scan > 0 AND NOT indisunique AND NOT indisexclusion ORDER BY indexrelname")
  echo "      $store: $(grep --count '^;$' "$at/load.sql") statements, of which" \
    "$(grep --count ERROR: "$at/errors.txt") fail, use $(wc --words <<<"$indexes") secondary indexes"
  local before=$needed
  for index in $indexes; do
    name=dropped-$store-${index##*.}
    echo "DROP INDEX $index;" >"$at/drop.sql"
    load_buffers "$store" "$at/drop.sql" >"$at/dropped.tsv"
    statements_hurt "$at/theirs.tsv" "$at/dropped.tsv" >"$at/hurt.tsv"
    [[ -s $at/hurt.tsv ]] || { echo "      $index is not needed" && continue; }
    needed=$((needed + 1))
    run "$name" tune --setup "$dump" --replay "$log" --apply "$at/drop.sql"
    expect "$index: tune exits 0, in $seconds s" test "$status" = 0
    expect "$index: no payload is in a report" no_report_holds "$name" private-payload
    expect "$index: its SQL runs" measure_our_sql "$store" "$scratch/$name"
    read -r theirs dropped ours text < <(worst_statement "$at/hurt.tsv" "$at/ours.tsv")
    verdict=lost
    if at_most "$(quotient "$ours" "$theirs")" 1.2; then verdict=won won=$((won + 1)); fi
    printf "%-5s %s: maintainers' %s buffers, dropped %s, ours %s, in the worst of %d: %s\n" \
      "$verdict" "$index" "$theirs" "$dropped" "$ours" "$(wc --lines <"$at/hurt.tsv")" "$text"
    if [[ -n ${HEADROOM_KEEP:-} ]]; then cp "$at"/{hurt,ours}.tsv "$HEADROOM_KEEP/$name"; fi
  done
  expect "$store needs $((needed - before)) of its indexes" test "$needed" -gt "$before"
}

measure_our_sql() {
  load_buffers "$1" "$dropped_folder/drop.sql" "$2/apply.sql" "$2/review.sql" >"$dropped_folder/ours.tsv"
}

# drop_under_worker SCHEDULER STORE: dumps STORE, and records the scheduler at work on it.
drop_under_worker() {
  local dump=$dropped_folder/$2.sql log=$dropped_folder/$2.log start
  "$pg_bin/pg_dump" --no-owner --file "$dump" "$2"
  log_everything on
  start=$(stat --format %s "$server_folder/log")
  start_worker "$1" "$2" 6 && wait "$worker_pid"
  tail --bytes "+$((start + 1))" "$server_folder/log" >"$log"
  log_everything off
  fresh_store untouched "$dump" <(echo 'VACUUM ANALYZE')
  drop_each_index "$2" "$dump" "$log"
}

# A queue that keeps up: mostly finished jobs, and six days of archive.
drop_from_pg_boss() {
  fresh_store boss && fill_queue pg-boss boss 40000
  sql --dbname boss <<'SQL'
UPDATE pgboss.job SET state = 'completed', started_on = now(), completed_on = now()
WHERE id NOT IN (SELECT id FROM pgboss.job ORDER BY ctid DESC LIMIT 100);
INSERT INTO pgboss.archive
SELECT (jsonb_populate_record(NULL::pgboss.archive, to_jsonb(job) || jsonb_build_object(
  'id', gen_random_uuid(), 'archived_on', now() - row_number() OVER () * interval '13 s'))).*
FROM pgboss.job WHERE state = 'completed';
SQL
  drop_under_worker pg-boss-busy boss
}

# A backlog: with every job due tomorrow, the planner uses none of the maintainers' indexes.
drop_from_graphile() {
  fresh_store graphile && fill_queue graphile-worker graphile 40000
  sql --dbname graphile --command "UPDATE graphile_worker._private_jobs
    SET run_at = now() - (40000 - id) * interval '25 ms', priority = id % 3"
  drop_under_worker graphile-worker-busy graphile
}

drop_from_airflow() {
  local shared=../shared/airflow
  expect "Airflow's store is at hand" needs $shared/store.sql.zst
  [[ -e $shared/store.sql.zst ]] || return 0
  fresh_store untouched <(zstdcat $shared/store.sql.zst | grep -vE '^(ALTER .* OWNER TO|GRANT|REVOKE) ') \
    <(echo 'VACUUM ANALYZE')
  drop_each_index airflow $shared/store.sql.zst $shared/postgresql.log.gz
}

check_dropped_indexes() {
  local needed=0 won=0
  mkdir -p "$dropped_folder"
  start_server
  drop_from_pg_boss
  drop_from_graphile
  drop_from_airflow
  expect "$won of $needed needed indexes are won back, within 1.2 times the maintainers' buffers" \
    at_least "$(quotient "$won" "$needed")" 0.9
  stop_server
}

on_request+=(dropped_indexes)
