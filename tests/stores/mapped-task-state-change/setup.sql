-- To serialise changes within a run, a trigger row-locks all 1,500 of the run's tasks whenever one changes, where locking the run's own row would do.
CREATE TABLE run (run_no int PRIMARY KEY, flow text NOT NULL);
INSERT INTO run SELECT n, 'ingest-' || n FROM generate_series(1, 40) n;
CREATE TABLE task (run_no int NOT NULL, map_index int NOT NULL, state text NOT NULL DEFAULT 'queued', tries int NOT NULL DEFAULT 0, PRIMARY KEY (run_no, map_index)) WITH (fillfactor = 85);
INSERT INTO task (run_no, map_index) SELECT r, m FROM generate_series(1, 40) r, generate_series(1, 1500) m;
ALTER TABLE task ADD FOREIGN KEY (run_no) REFERENCES run;
CREATE TABLE transition (transition_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, run_no int NOT NULL, map_index int NOT NULL, state text NOT NULL);
CREATE FUNCTION apply_transition() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM task WHERE run_no = NEW.run_no ORDER BY map_index FOR UPDATE;
  UPDATE task SET state = NEW.state, tries = tries + 1 WHERE run_no = NEW.run_no AND map_index = NEW.map_index;
  RETURN NEW;
END $$;
CREATE TRIGGER transition_applies BEFORE INSERT ON transition FOR EACH ROW EXECUTE FUNCTION apply_transition();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
