-- A trigger numbers a new run by trying 1, 2, 3 and so on until one is free, so each insert probes the index once for every run that its job has had.
CREATE TABLE run (run_id bigserial PRIMARY KEY, job_name text NOT NULL, suffix int NOT NULL, asked_by text NOT NULL, UNIQUE (job_name, suffix));
INSERT INTO run (job_name, suffix, asked_by) SELECT 'report-' || j, s, 'user-' || s % 23 FROM generate_series(1, 1500) s, generate_series(1, 40) j;
CREATE FUNCTION name_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.suffix := 1;
  WHILE EXISTS (SELECT FROM run WHERE job_name = NEW.job_name AND suffix = NEW.suffix) LOOP
    NEW.suffix := NEW.suffix + 1;
  END LOOP;
  RETURN NEW;
END $$;
CREATE TRIGGER run_name BEFORE INSERT ON run FOR EACH ROW EXECUTE FUNCTION name_run();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
