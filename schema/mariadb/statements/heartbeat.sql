-- $1 node. Rows are locked by their primary key, as finish does, or the two could deadlock.
-- @node
UPDATE nodes SET heartbeat_at = now(6) WHERE node_id = $1
-- @open required keep
SELECT json_arrayagg(allocation_id) FROM allocations WHERE node_id = $1 AND ended_at IS NULL
HAVING count(*) > 0
-- @renew
UPDATE json_table($2, '$[*]' COLUMNS (id bigint PATH '$')) held
  STRAIGHT_JOIN allocations ON allocation_id = held.id
   SET renewed_at = now(6)
