-- $1 the most jobs to remove. Their tasks, allocations and events go with them.
DELETE FROM jobs WHERE ended_at < now(6) - INTERVAL 5 DAY ORDER BY ended_at LIMIT $1
