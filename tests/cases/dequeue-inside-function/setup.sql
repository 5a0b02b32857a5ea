-- Expected: missing-index
-- In the manner of Graphile Worker: clients only call functions, and finished work is deleted.
CREATE TABLE chore (
  chore_id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  niceness  smallint NOT NULL,
  due_at    timestamptz NOT NULL DEFAULT now(),
  tries     smallint NOT NULL DEFAULT 0,
  try_limit smallint NOT NULL DEFAULT 25,
  taken_by  text,
  arguments jsonb NOT NULL DEFAULT '{"template": "welcome", "locale": "en"}'
);
INSERT INTO chore (niceness, due_at)
SELECT n % 5, CASE WHEN n % 97 = 0 THEN timestamptz '2999-01-01'
                   ELSE timestamptz '2024-01-01' + n * interval '1 second' END
  FROM generate_series(1, 70000) n;

CREATE FUNCTION take_chore(worker text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  cutoff timestamptz := now();
  picked bigint;
BEGIN
  SELECT c.chore_id INTO picked FROM chore c
   WHERE c.taken_by IS NULL AND c.due_at <= cutoff AND c.tries < c.try_limit
   ORDER BY c.niceness, c.due_at LIMIT 1 FOR UPDATE SKIP LOCKED;
  UPDATE chore SET taken_by = worker, tries = tries + 1 WHERE chore_id = picked;
  RETURN picked;
END $$;

CREATE FUNCTION finish_chore(finished bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM chore WHERE chore_id = finished;
END $$;
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE chore;
