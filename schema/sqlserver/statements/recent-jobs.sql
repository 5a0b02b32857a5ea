-- $1 owner
SELECT TOP (20) job_id, name, state, submitted_at FROM jobs
 WHERE owner = CONCAT(N'user', $1) ORDER BY submitted_at DESC
