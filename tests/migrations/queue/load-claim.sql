\set pool random(0, 3)
INSERT INTO job (pool_id, priority) SELECT pool_id, 1 FROM pool WHERE pool_id = :pool;
UPDATE job SET state = 'busy', attempts = attempts + 1
 WHERE job_id = (SELECT job_id FROM job WHERE state = 'ready' AND pool_id = :pool
                  ORDER BY priority DESC, job_id LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING job_id, attempts;
