-- $1 node
WITH node AS (UPDATE nodes SET heartbeat_at = now() WHERE node_id = $1)
UPDATE allocations SET renewed_at = now() WHERE node_id = $1 AND ended_at IS NULL
