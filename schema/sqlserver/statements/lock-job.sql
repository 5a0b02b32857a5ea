-- $1 job. Whoever waits for several of a job's tasks takes this first, so none of them can deadlock.
SELECT state FROM jobs WITH (UPDLOCK, ROWLOCK) WHERE job_id = $1
