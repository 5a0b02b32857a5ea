-- An array job keeps its pending indexes as a few ranges, but taking one expands them into 20,000 numbers and packs the rest again.
CREATE TABLE array_job (job_id int PRIMARY KEY, command text NOT NULL, pending int4multirange NOT NULL) WITH (fillfactor = 50);
CREATE TABLE array_task (job_id int NOT NULL REFERENCES array_job, task_index int NOT NULL, started_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (job_id, task_index));
INSERT INTO array_job SELECT n, 'simulate --seed ' || n, '{[1,9001),[10001,18001),[20001,23001)}' FROM generate_series(1, 200) n;
CREATE FUNCTION take_index(job int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE todo int4multirange; taken int;
BEGIN
  SELECT pending, lower(pending) INTO todo, taken FROM array_job WHERE job_id = job FOR NO KEY UPDATE;
  UPDATE array_job SET pending = (SELECT coalesce(range_agg(int4range(i, i + 1)), '{}') FROM unnest(todo) r, generate_series(lower(r), upper(r) - 1) i WHERE i <> taken)
   WHERE job_id = job;
  INSERT INTO array_task (job_id, task_index) VALUES (job, taken);
  RETURN taken;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
