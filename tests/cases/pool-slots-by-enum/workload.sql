\set p random(1, 6)
SELECT p.capacity - coalesce(sum(t.slots), 0) AS free_slots, min(t.try_id) AS oldest
  FROM slot_pool p
  LEFT JOIN task_try t ON t.pool_id = p.pool_id AND t.state IN ('queued', 'running', 'deferred')
 WHERE p.pool_id = :p GROUP BY p.capacity \gset
-- Another client may have ended that task first; then no slot comes free.
WITH ended AS (
  UPDATE task_try SET state = 'success' WHERE try_id = :oldest AND state <> 'success' RETURNING pool_id
)
INSERT INTO task_try (pool_id, state) SELECT pool_id, 'running' FROM ended;
