-- A needless IN subquery filters on the outer table's column, so it is run again for every candidate row.
CREATE TABLE import_attempt (attempt_id bigserial PRIMARY KEY, import_id bigint NOT NULL, outcome varchar(10) NOT NULL, begun timestamp NOT NULL);
CREATE TABLE phase_run (phase_run_id bigserial PRIMARY KEY, attempt_id bigint NOT NULL, phase_name varchar(100) NOT NULL, items_done integer NOT NULL, begun timestamp NOT NULL);
INSERT INTO import_attempt (import_id, outcome, begun) SELECT 1 + g / 2, CASE WHEN g % 2 = 0 THEN 'FAILED' ELSE 'DONE' END, timestamp '2024-01-01' + g * interval '1 minute' FROM generate_series(0, 15999) g;
INSERT INTO phase_run (attempt_id, phase_name, items_done, begun) SELECT attempt_id, p, attempt_id % 900, begun FROM import_attempt, unnest(ARRAY['fetch', 'check', 'load']) p ORDER BY 1, 2;
CREATE INDEX import_attempt_import_ix ON import_attempt (import_id);
CREATE INDEX phase_run_attempt_ix ON phase_run (attempt_id, phase_name);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
