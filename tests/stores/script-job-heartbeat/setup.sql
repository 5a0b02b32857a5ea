-- A harmless BEFORE UPDATE trigger makes the server recompute every generated column, so each heartbeat parses the job's unchanged script into search words again.
CREATE TABLE script_job (
  job_no int PRIMARY KEY, beats bigint NOT NULL DEFAULT 0, touched_at timestamptz NOT NULL DEFAULT now(), script text NOT NULL,
  words tsvector GENERATED ALWAYS AS (strip(to_tsvector('english', script))) STORED) WITH (fillfactor = 70);
INSERT INTO script_job (job_no, script)
SELECT j, (SELECT string_agg('copy pending orders from staging_' || (j + k) % 7 || ' into the warehouse, validating totals and retrying failed uploads', E'\n') FROM generate_series(1, 200) k)
  FROM generate_series(1, 200) j;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.touched_at := now(); RETURN NEW; END $$;
CREATE TRIGGER script_job_touch BEFORE UPDATE ON script_job FOR EACH ROW EXECUTE FUNCTION touch();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
