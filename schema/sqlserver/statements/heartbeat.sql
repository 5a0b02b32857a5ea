-- $1 node. Its row comes last: a claim reads that while it holds its new allocation.
-- @allocations
UPDATE allocations SET renewed_at = SYSUTCDATETIME() WHERE node_id = $1 AND ended_at IS NULL
-- @node
UPDATE nodes SET heartbeat_at = SYSUTCDATETIME() WHERE node_id = $1
