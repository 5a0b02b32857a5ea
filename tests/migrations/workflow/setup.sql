-- Runs and their steps, tied by a foreign key and reached through a function. It takes :scale.
CREATE TABLE run (run_id int PRIMARY KEY, name text NOT NULL, note text);
CREATE TABLE step (
  step_id int PRIMARY KEY,
  run_id  int NOT NULL CONSTRAINT step_run_fkey REFERENCES run ON DELETE CASCADE,
  worker  int NOT NULL,
  result  text NOT NULL DEFAULT repeat('r', 40)
);
CREATE TABLE worker (worker int PRIMARY KEY, seen_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 50);
INSERT INTO run SELECT n, 'run-' || n FROM generate_series(1, 1000 * :scale) n;
INSERT INTO step SELECT n, (n + 3) / 4, n % 500 FROM generate_series(1, 4000 * :scale) n;
INSERT INTO worker SELECT n FROM generate_series(0, 499) n;
CREATE INDEX step_run ON step (run_id);

CREATE FUNCTION steps_of(wanted int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT count(*) FROM step WHERE run_id = wanted);
END $$;
VACUUM ANALYZE;
