-- One call loops row by row with an exception block and spends a hundred or more buffers for one result row, but each of 25 submitted jobs is written once and must get its own verdict.
CREATE TABLE submission (job_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, args jsonb NOT NULL, run_after timestamptz NOT NULL, priority smallint NOT NULL CHECK (priority BETWEEN 0 AND 9));
INSERT INTO submission (args, run_after, priority) SELECT jsonb_build_object('order', n), now(), n % 10 FROM generate_series(1, 30000) n;
CREATE FUNCTION submit_each(p_jobs jsonb) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE j jsonb; new_no bigint; verdicts text[] := '{}';
BEGIN
  FOR j IN SELECT jsonb_array_elements(p_jobs) LOOP
    BEGIN
      INSERT INTO submission (args, run_after, priority) VALUES (j -> 'args', now() + (j ->> 'delay')::interval, (j ->> 'priority')::smallint) RETURNING job_no INTO new_no;
      verdicts := array_append(verdicts, 'accepted as ' || new_no);
    EXCEPTION WHEN data_exception OR check_violation THEN
      verdicts := array_append(verdicts, SQLERRM);
    END;
  END LOOP;
  RETURN verdicts;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
