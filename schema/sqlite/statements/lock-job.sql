-- $1 job. The transaction already holds the only lock that there is.
SELECT state FROM jobs WHERE job_id = $1
