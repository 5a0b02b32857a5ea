-- $1 job. Returns how many of its tasks have not ended, up to 1,000: this runs under the job's lock,
-- and a giant job must not make every task's end count all of it.
SELECT count(*) FROM (SELECT 1 FROM tasks WHERE job_id = $1 AND ended_at IS NULL LIMIT 1000) unfinished
