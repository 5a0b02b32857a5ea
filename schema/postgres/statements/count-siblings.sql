-- $1 job. Returns how many of its tasks have not ended.
SELECT count(*) FROM tasks WHERE job_id = $1 AND ended_at IS NULL
