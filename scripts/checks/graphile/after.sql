-- The same for release 0.17, which claims and completes with statements of its own.
BEGIN;
SELECT FROM graphile_worker.add_job('work', '{}');
UPDATE graphile_worker._private_jobs SET attempts = attempts + 1, locked_by = 'worker-0000001', locked_at = now()
 WHERE id = (SELECT id FROM graphile_worker._private_jobs WHERE is_available AND run_at <= now()
              ORDER BY priority, run_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING id AS job \gset
DELETE FROM graphile_worker._private_jobs WHERE id = :job;
COMMIT;
