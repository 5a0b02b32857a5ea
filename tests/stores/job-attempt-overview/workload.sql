\set first random(1, 19950)
SELECT * FROM job_overview WHERE job_no >= :first ORDER BY job_no LIMIT 40;
INSERT INTO attempt (job_no, outcome, started_at, run_ms, peak_kb, host) VALUES (:first, 'done', now(), 120, 2400, 7);
