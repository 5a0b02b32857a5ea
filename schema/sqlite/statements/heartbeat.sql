-- $1 node
-- @node
UPDATE nodes SET heartbeat_at = julianday('now') WHERE node_id = $1
-- @allocations
UPDATE allocations SET renewed_at = julianday('now') WHERE node_id = $1 AND ended_at IS NULL
