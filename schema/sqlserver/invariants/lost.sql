-- $1 first job and $2 first allocation of the run; $3 tasks added and $4 attempts ended, as the
-- server acknowledged them; $5 the allocations that the slots hold or asked for.
SELECT (SELECT CASE WHEN COUNT(*) < $3 THEN $3 - COUNT(*) ELSE 0 END FROM tasks WHERE job_id >= $1)
     + (SELECT CASE WHEN COUNT(*) < $4 THEN $4 - COUNT(*) ELSE 0 END
          FROM allocations WHERE allocation_id >= $2 AND ended_at IS NOT NULL)
       -- Running, but on no slot.
     + (SELECT COUNT(*)
          FROM (SELECT job_id, task_no FROM tasks WHERE state = 'running'
                EXCEPT
                SELECT a.job_id, a.task_no FROM allocations AS a
                  JOIN OPENJSON($5) AS held ON a.allocation_id = CAST(held.[value] AS bigint)) AS orphans)
       -- Waiting, but for nothing that can still finish.
     + (SELECT COUNT(*)
          FROM (SELECT job_id, task_no FROM tasks WHERE state = 'waiting'
                EXCEPT
                SELECT d.job_id, d.task_no FROM dependencies AS d
                  JOIN tasks AS p ON p.job_id = d.job_id AND p.task_no = d.predecessor_no
                 WHERE d.job_id >= $1 AND p.ended_at IS NULL) AS stranded)
