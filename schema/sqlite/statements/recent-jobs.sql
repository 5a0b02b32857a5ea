-- $1 owner
SELECT job_id, name, state, submitted_at FROM jobs
 WHERE owner = 'user' || $1 ORDER BY submitted_at DESC LIMIT 20
