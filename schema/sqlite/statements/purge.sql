-- $1 the most jobs to remove. Their tasks, allocations and events go with them.
DELETE FROM jobs WHERE job_id IN (
  SELECT job_id FROM jobs WHERE ended_at < julianday('now') - 5 ORDER BY ended_at LIMIT $1)
