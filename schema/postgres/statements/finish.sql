-- $1 allocation, $2 job, $3 task, $4 'finished', 'failed', or 'queued' for another attempt.
-- Changes no row when it is sent a second time.
WITH allocation AS (
  UPDATE allocations SET ended_at = clock_timestamp() WHERE allocation_id = $1 AND ended_at IS NULL
  RETURNING ended_at),
task AS (
  UPDATE tasks
     SET state = $4::task_state, attempt = attempt + ($4 = 'queued')::int,
         exit_code = ($4 <> 'finished')::int,
         ended_at = CASE WHEN $4 <> 'queued' THEN allocation.ended_at END
    FROM allocation WHERE job_id = $2 AND task_no = $3
  RETURNING job_id, task_no, state)
INSERT INTO events (job_id, task_no, kind) SELECT job_id, task_no, state FROM task
