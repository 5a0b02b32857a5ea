-- $1 first job and $2 first allocation of the run; $3 tasks added and $4 attempts ended, as SQLite
-- acknowledged them; $5 the allocations that the slots hold or asked for.
SELECT max(0, $3 - (SELECT count(*) FROM tasks WHERE job_id >= $1))
     + max(0, $4 - (SELECT count(ended_at) FROM allocations WHERE allocation_id >= $2))
       -- Running, but on no slot.
     + (SELECT count(*) FROM (SELECT job_id, task_no FROM tasks WHERE state = 'running'
                              EXCEPT
                              SELECT job_id, task_no FROM allocations
                               WHERE allocation_id IN (SELECT value FROM json_each($5))))
       -- Waiting, but for nothing that can still finish.
     + (SELECT count(*) FROM (SELECT job_id, task_no FROM tasks WHERE state = 'waiting'
                              EXCEPT
                              SELECT d.job_id, d.task_no FROM dependencies d
                                JOIN tasks p ON p.job_id = d.job_id AND p.task_no = d.predecessor_no
                               WHERE d.job_id >= $1 AND p.ended_at IS NULL))
