-- Each session that waits for a metadata lock, with one whose lock conflicts: a holder first, or else
-- one that waits for a stronger lock ahead of it.
WITH conflicts (strong, weak) AS (
  SELECT 'EXCLUSIVE', '.' UNION ALL SELECT 'SHARED', '^INTENTION'
  UNION ALL SELECT 'SHARED_NO_READ_WRITE', '_(READ|WRITE|UPGRADABLE|NO)'
  UNION ALL SELECT 'SHARED_NO_WRITE', 'SHARED_(WRITE|UPGRADABLE|NO_WRITE)'
  UNION ALL SELECT 'SHARED_READ_ONLY', 'SHARED_WRITE' UNION ALL SELECT 'SHARED_UPGRADABLE', 'UPGRADABLE')
SELECT waiter.processlist_id, holder.processlist_id
  FROM performance_schema.metadata_locks wanted
  JOIN performance_schema.metadata_locks other
    ON other.object_type = wanted.object_type AND other.object_schema <=> wanted.object_schema
   AND other.object_name <=> wanted.object_name AND other.owner_thread_id <> wanted.owner_thread_id
  JOIN conflicts
    ON other.lock_type = strong AND wanted.lock_type REGEXP weak AND (other.lock_status = 'GRANTED' OR wanted.lock_type <> strong)
    OR wanted.lock_type = strong AND other.lock_type REGEXP weak AND other.lock_status = 'GRANTED'
  JOIN performance_schema.threads waiter ON waiter.thread_id = wanted.owner_thread_id
  JOIN performance_schema.threads holder ON holder.thread_id = other.owner_thread_id
 WHERE wanted.lock_status = 'PENDING' AND holder.processlist_id IS NOT NULL
 ORDER BY other.lock_status <> 'GRANTED', holder.processlist_time DESC
