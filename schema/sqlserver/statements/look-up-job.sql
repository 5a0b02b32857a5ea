-- $1 job
SELECT name, owner, state FROM jobs WHERE job_id = $1
