-- $1 the most jobs to remove. Their tasks, allocations and events go with them.
DELETE FROM jobs WHERE job_id IN (
  SELECT TOP ($1) job_id FROM jobs WITH (UPDLOCK, READPAST, ROWLOCK)
   WHERE ended_at < DATEADD(DAY, -5, SYSUTCDATETIME()) ORDER BY ended_at)
