\set job random(1, 40)
\set seen random(1, 60000)
INSERT INTO run (job_name, asked_by) VALUES ('report-' || :job::int, 'user-1') RETURNING job_name || '-' || suffix;
SELECT job_name, suffix, asked_by FROM run WHERE run_id = :seen;
