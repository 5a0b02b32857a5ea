-- A worker pinned to a small queue must read past another queue's backlog, because the claim index does not lead with the queue.
CREATE TABLE chores (id bigserial PRIMARY KEY, channel text NOT NULL, urgency integer, klass text NOT NULL, due_at timestamp(6) NOT NULL, holder_id integer, closed_at timestamp(6), created_at timestamp(6) NOT NULL);
INSERT INTO chores (channel, urgency, klass, due_at, closed_at, created_at)
SELECT CASE WHEN g <= 30000 OR g > 109950 THEN 'mailers' ELSE 'backfill' END, 0, 'Job' || g % 12, t, CASE WHEN g <= 30000 THEN t + interval '3 seconds' END, t
FROM generate_series(1, 110000) g, LATERAL (SELECT timestamp '2024-05-01' + g * interval '1 second' AS t) x;
CREATE INDEX index_chores_for_pickup ON chores (urgency, created_at) WHERE closed_at IS NULL;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
