-- $1 job. Whoever waits for several of a job's tasks takes this first, so none of them can deadlock.
SELECT state FROM jobs WHERE job_id = $1 FOR UPDATE
