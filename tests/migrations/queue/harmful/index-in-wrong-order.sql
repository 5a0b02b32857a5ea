-- Expected: migration-regresses at line 3
CREATE INDEX CONCURRENTLY job_ready ON job (job_id, pool_id) WHERE state IN ('ready', 'busy', 'done');
DROP INDEX CONCURRENTLY job_next;
