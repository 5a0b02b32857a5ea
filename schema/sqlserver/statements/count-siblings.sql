-- $1 job. Returns how many of its tasks have not ended, up to 1,000: this runs under the job's lock,
-- and a giant job must not make every task's end count all of it.
SELECT COUNT(*) FROM (SELECT TOP (1000) task_no FROM tasks WHERE job_id = $1 AND ended_at IS NULL) AS unfinished
