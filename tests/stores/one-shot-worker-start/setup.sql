-- Each short-lived worker makes sure of the schema by dropping and adding a CHECK constraint, which validates every job again.
CREATE TABLE job(id bigint PRIMARY KEY, state text NOT NULL, command text NOT NULL);
INSERT INTO job SELECT g,(ARRAY['queued','running','done','failed'])[1+g%4],'run '||g FROM generate_series(1,80000) g;
CREATE TABLE worker(id int PRIMARY KEY, started_at timestamptz NOT NULL) WITH (fillfactor=70);
ALTER TABLE job DROP CONSTRAINT IF EXISTS job_state_known; ALTER TABLE job ADD CONSTRAINT job_state_known CHECK (state IN ('queued','running','done','failed'));
CREATE OR REPLACE FUNCTION register_worker(w int) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
  ALTER TABLE job DROP CONSTRAINT IF EXISTS job_state_known; ALTER TABLE job ADD CONSTRAINT job_state_known CHECK (state IN ('queued','running','done','failed'));
  INSERT INTO worker VALUES (w,now()) ON CONFLICT (id) DO UPDATE SET started_at=excluded.started_at;
END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
