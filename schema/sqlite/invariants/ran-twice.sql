-- $1 first allocation of the run
SELECT count(*) FROM (SELECT 1 FROM allocations WHERE allocation_id >= $1
                       GROUP BY job_id, task_no, attempt HAVING count(*) > 1) repeated
