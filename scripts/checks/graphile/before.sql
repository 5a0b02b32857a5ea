-- A client and a worker of Graphile Worker 0.13. One transaction, so that no job stays locked: the
-- upgrade refuses to run while one is.
BEGIN;
SELECT FROM graphile_worker.add_job('work', '{}');
SELECT id AS job FROM graphile_worker.get_job('worker-0000001', ARRAY['work']) \gset
SELECT FROM graphile_worker.complete_job('worker-0000001', :job);
COMMIT;
