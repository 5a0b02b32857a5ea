SELECT state, count(*) FROM tasks WHERE state IN ('waiting', 'queued', 'running') GROUP BY state
