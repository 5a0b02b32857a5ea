-- The driver binds one job number as numeric, so the bigint key is cast on every row and the primary key goes unused.
CREATE TABLE chore (
  chore_no bigint PRIMARY KEY, handler text NOT NULL, phase text NOT NULL,
  percent_done int NOT NULL DEFAULT 0, seen_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 85);
INSERT INTO chore (chore_no, handler, phase)
SELECT n, 'Transcode' || n % 12, 'running' FROM generate_series(1, 90000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
