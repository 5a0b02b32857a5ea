# shellcheck shell=bash
# Airflow's own upgrade from 3.0.3. HEADROOM_AIRFLOW names an installation of Airflow 3.1.8, as
# ../shared/airflow/README.md makes one. Source it after lib.sh.

: "${scratch:?source lib.sh first}" "${pg_bin:?}"

airflow_environment=(AIRFLOW__CORE__LOAD_EXAMPLES=False DO_NOT_TRACK=1 SCARF_ANALYTICS=False
  AIRFLOW__USAGE_DATA_COLLECTION__ENABLED=False "AIRFLOW_HOME=$scratch/airflow-home")

# On the throwaway server's database `upgrade`.
airflow_db() {
  local url=${server_url:?}
  env "${airflow_environment[@]}" "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=${url%/*}/upgrade" \
    "$HEADROOM_AIRFLOW/bin/airflow" db "$@" &>"$scratch/airflow-db.txt" ||
    { tail -n 5 "$scratch/airflow-db.txt" >&2 && false; }
}

count_task_instances() { sql --dbname upgrade --command 'SELECT count(*) FROM task_instance'; }

check_gate_airflow() {
  local shared=../shared/airflow few many started real projected
  needs $shared/store.sql.zst && needs "${HEADROOM_AIRFLOW:-HEADROOM_AIRFLOW}/bin/airflow" || return 0
  start_server
  fresh_store upgrade <(zstdcat $shared/store.sql.zst | grep -vE '^(ALTER .* OWNER TO|GRANT|REVOKE) ')
  airflow_db downgrade --yes --to-version 3.0.3
  few=$(count_task_instances)
  "$pg_bin/pg_dump" upgrade >"$scratch/tenth.sql"
  # The store already has runs with the suffix that this gives its copies.
  sed 's/_h\([%'\'']\)/_k\1/g' $shared/multiply.sql | sql --dbname upgrade --set n=590 >/dev/null
  many=$(count_task_instances)
  sql --command CHECKPOINT
  started=$(date +%s%3N)
  airflow_db migrate
  real=$(($(date +%s%3N) - started))
  stop_server
  expect "the store has $many task instances, ten times $few" between "$(quotient "$many" "$few")" 9.5 12

  cat >"$scratch/scheduler.sql" <<'SQL'
\set run random(1, 900)
BEGIN;
UPDATE dag_run SET last_scheduling_decision = now() WHERE id = :run;
UPDATE task_instance t SET updated_at = now() FROM dag_run r
 WHERE r.id = :run AND t.dag_id = r.dag_id AND t.run_id = r.run_id AND t.map_index < 1;
SELECT count(*) FROM xcom WHERE dag_run_id = :run;
SELECT dag_id FROM dag WHERE NOT is_paused;
COMMIT;
SQL
  run upgrade check --setup "$scratch/tenth.sql" --script "$scratch/scheduler.sql" --rows "$many" \
    --migrate-with "env ${airflow_environment[*]} '$HEADROOM_AIRFLOW/bin/airflow' db migrate"
  expect "the gate fails (exit ${status:?}, ${seconds:?} s)" test "$status" = 1
  projected=$(figure upgrade '.gate.downtime.ms | round')
  expect "$projected ms ($(figure upgrade '.gate.downtime | "\(.low_ms | round) to \(.high_ms | round)"')) are projected, and a real run takes $real" \
    between "$(quotient "$projected" "$real")" 0.5 2
  expect "each stall names its revision" holds upgrade \
    '[.gate.steps[] | select(.blocks)] | length > 0 and all(.[]; .revision | test("^[0-9a-f]{12}$"))'
  expect "no finding is about alembic_version" holds upgrade 'all(.findings[]; .subject != "alembic_version")'
}

on_request+=(gate_airflow)
