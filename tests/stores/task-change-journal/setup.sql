-- A generic journal trigger turns the whole old and new row into JSON, large untouched input included, to record that one small column changed.
CREATE TABLE task (task_no int PRIMARY KEY, phase text NOT NULL DEFAULT 'running', items_done int NOT NULL DEFAULT 0, input jsonb NOT NULL) WITH (fillfactor = 70);
INSERT INTO task (task_no, input)
SELECT n, doc || jsonb_build_object('task', n) FROM generate_series(1, 120) n,
  (SELECT jsonb_build_object('files', jsonb_agg(jsonb_build_object('path', 'landing/region-' || f % 9 || '/part-' || f || '.parquet', 'bytes', f * 977, 'format', 'parquet'))) AS doc FROM generate_series(1, 1500) f) d;
CREATE TABLE journal (entry_no bigserial PRIMARY KEY, task_no int NOT NULL, changed jsonb NOT NULL, at timestamptz NOT NULL DEFAULT now());
CREATE FUNCTION journal_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO journal (task_no, changed)
  SELECT NEW.task_no, coalesce(jsonb_object_agg(n.key, n.value), '{}')
    FROM jsonb_each(to_jsonb(NEW)) n JOIN jsonb_each(to_jsonb(OLD)) o USING (key) WHERE n.value <> o.value;
  RETURN NULL;
END $$;
CREATE TRIGGER task_journal AFTER UPDATE ON task FOR EACH ROW EXECUTE FUNCTION journal_change();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
