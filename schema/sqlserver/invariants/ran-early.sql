-- $1 first allocation of the run
SELECT COUNT(DISTINCT a.allocation_id)
  FROM allocations AS a
  JOIN dependencies AS d ON d.job_id = a.job_id AND d.task_no = a.task_no
  JOIN tasks AS p ON p.job_id = d.job_id AND p.task_no = d.predecessor_no
 WHERE a.allocation_id >= $1 AND (p.state <> 'finished' OR p.ended_at > a.started_at)
