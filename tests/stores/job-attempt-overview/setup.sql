-- A view expands a function's record with (f(x)).*, so the function and its query run once for each of its fourteen columns.
CREATE TABLE job (job_no int PRIMARY KEY, handler text NOT NULL);
INSERT INTO job SELECT n, 'handler-' || n % 17 FROM generate_series(1, 20000) n;
CREATE TABLE attempt (job_no int NOT NULL REFERENCES job, attempt_no bigserial, outcome text NOT NULL, started_at timestamptz NOT NULL, run_ms int NOT NULL, peak_kb int NOT NULL, host int NOT NULL, PRIMARY KEY (job_no, attempt_no));
INSERT INTO attempt (job_no, outcome, started_at, run_ms, peak_kb, host)
SELECT j, (ARRAY['failed', 'timeout', 'lost', 'done'])[a], timestamptz '2024-01-01' + (j + a * 60) * interval '1 second', 50 + (j * a) % 900, 2000 + (j * 7 + a) % 5000, (j + a) % 30
  FROM generate_series(1, 20000) j, generate_series(1, 4) a ORDER BY j, a;
CREATE TYPE attempt_digest AS (attempts bigint, done bigint, failed bigint, timed_out bigint, lost bigint, first_at timestamptz, last_at timestamptz,
  total_ms bigint, fastest_ms int, slowest_ms int, mean_ms numeric, peak_kb int, hosts bigint, last_attempt bigint);
CREATE FUNCTION digest_of(wanted int) RETURNS attempt_digest LANGUAGE plpgsql STABLE AS $$
DECLARE d attempt_digest;
BEGIN
  SELECT count(*), count(*) FILTER (WHERE outcome = 'done'), count(*) FILTER (WHERE outcome = 'failed'), count(*) FILTER (WHERE outcome = 'timeout'),
         count(*) FILTER (WHERE outcome = 'lost'), min(started_at), max(started_at), sum(run_ms), min(run_ms), max(run_ms), round(avg(run_ms)), max(peak_kb), count(DISTINCT host), max(attempt_no)
    INTO d FROM attempt WHERE job_no = wanted;
  RETURN d;
END $$;
CREATE VIEW job_overview AS SELECT j.job_no, j.handler, (digest_of(j.job_no)).* FROM job j;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
