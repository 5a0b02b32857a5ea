-- Leaves out one of the three states, so the planner cannot use it.
CREATE INDEX CONCURRENTLY task_try_live ON task_try (pool_id) WHERE state IN ('queued', 'running');
