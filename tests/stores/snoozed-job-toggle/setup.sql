-- Jobs are partitioned by state, so each change of state moves the row and copies its untouched 128 kB payload into another TOAST table.
CREATE TABLE job(id int NOT NULL, state text NOT NULL, changed_at timestamptz NOT NULL DEFAULT now(), payload bytea, PRIMARY KEY(id,state)) PARTITION BY LIST(state);
CREATE TABLE job_ready PARTITION OF job FOR VALUES IN ('ready');
CREATE TABLE job_snoozed PARTITION OF job FOR VALUES IN ('snoozed');
INSERT INTO job(id,state,payload) SELECT g,CASE g%2 WHEN 0 THEN 'ready' ELSE 'snoozed' END,p FROM generate_series(1,120) g,(SELECT string_agg(sha256(int4send(i)),'') p FROM generate_series(1,4096) i) x;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
