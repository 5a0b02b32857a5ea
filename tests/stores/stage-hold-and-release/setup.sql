-- A row-level trigger recounts a stage's tasks and rewrites the stage once for every task changed, so holding 250 tasks reads 62,500.
CREATE TABLE stage (stage_no int PRIMARY KEY, title text NOT NULL, held int NOT NULL DEFAULT 0, waiting int NOT NULL DEFAULT 250) WITH (fillfactor = 50);
INSERT INTO stage (stage_no, title) SELECT n, 'stage-' || n FROM generate_series(1, 200) n;
CREATE TABLE task (stage_no int NOT NULL REFERENCES stage, map_index int NOT NULL, state text NOT NULL DEFAULT 'waiting', PRIMARY KEY (stage_no, map_index)) WITH (fillfactor = 45);
INSERT INTO task (stage_no, map_index) SELECT s, i FROM generate_series(1, 200) s, generate_series(1, 250) i ORDER BY 1, 2;
CREATE FUNCTION stage_tally() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE stage SET (held, waiting) = (SELECT count(*) FILTER (WHERE state = 'held'), count(*) FILTER (WHERE state = 'waiting') FROM task WHERE stage_no = NEW.stage_no)
   WHERE stage_no = NEW.stage_no;
  RETURN NULL;
END $$;
CREATE TRIGGER stage_tally AFTER UPDATE ON task FOR EACH ROW EXECUTE FUNCTION stage_tally();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
