SELECT state, COUNT(*) FROM tasks WHERE state IN ('waiting', 'queued', 'running') GROUP BY state
