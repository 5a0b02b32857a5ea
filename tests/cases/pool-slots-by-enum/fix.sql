CREATE INDEX CONCURRENTLY task_try_live ON task_try (pool_id) WHERE state IN ('queued', 'running', 'deferred');
DROP INDEX CONCURRENTLY task_try_pool;
