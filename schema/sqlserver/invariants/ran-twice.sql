-- $1 first allocation of the run
SELECT COUNT(*) FROM (SELECT job_id FROM allocations WHERE allocation_id >= $1
                       GROUP BY job_id, task_no, attempt HAVING COUNT(*) > 1) AS repeated
