-- $1 allocation. Tells whether a claim whose reply was lost took effect.
SELECT job_id, task_no, attempt FROM allocations WHERE allocation_id = $1
