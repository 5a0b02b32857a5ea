-- Each line of output is appended to one large text value, so the whole log is read, compressed and written again for every line.
CREATE TABLE build (
  build_no int PRIMARY KEY, phase text NOT NULL DEFAULT 'running', beat_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 70);
CREATE TABLE build_console (build_no int PRIMARY KEY REFERENCES build, output text NOT NULL);
INSERT INTO build (build_no) SELECT generate_series(1, 60);
INSERT INTO build_console
SELECT b, t FROM generate_series(1, 60) b,
  (SELECT string_agg('compiled unit ' || n || ' digest ' || md5(n::text), E'\n') AS t FROM generate_series(1, 3500) n) x;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
