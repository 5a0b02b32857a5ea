-- $1 the most jobs to remove. Their tasks, allocations and events go with them.
DELETE FROM jobs WHERE job_id = ANY (ARRAY(
  SELECT job_id FROM jobs WHERE ended_at < now() - interval '5 days'
   ORDER BY ended_at LIMIT $1 FOR UPDATE SKIP LOCKED))
