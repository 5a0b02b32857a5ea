-- Two nested set-returning functions are each guessed at 1,000 rows, so a four-row health query is costed as a million rows and compiled to machine code on every call.
CREATE TABLE namespace (namespace_id int PRIMARY KEY, queue_ids int[] NOT NULL);
CREATE TABLE queue (queue_id int PRIMARY KEY, shard_ids int[] NOT NULL);
CREATE TABLE message (shard_id int NOT NULL, message_no int NOT NULL, state text NOT NULL, sent_at timestamptz NOT NULL, PRIMARY KEY (shard_id, message_no));
CREATE TABLE consumer (shard_id int PRIMARY KEY, seen_at timestamptz NOT NULL, polls bigint NOT NULL DEFAULT 0) WITH (fillfactor = 70);
INSERT INTO namespace SELECT n, ARRAY(SELECT generate_series(n * 4, n * 4 + 3)) FROM generate_series(0, 499) n;
INSERT INTO queue SELECT q, ARRAY(SELECT generate_series(q * 3, q * 3 + 2)) FROM generate_series(0, 1999) q;
INSERT INTO message SELECT s, m, (ARRAY['ready','ready','leased','dead'])[1 + (s + m) % 4], now() - m * interval '1 s' FROM generate_series(0, 5999) s, generate_series(1, 5) m;
INSERT INTO consumer SELECT s, now() FROM generate_series(0, 5999) s;
CREATE FUNCTION queues_of(ns int) RETURNS SETOF int LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN QUERY SELECT unnest(queue_ids) FROM namespace WHERE namespace_id = ns; END $$;
CREATE FUNCTION shards_of(q int) RETURNS SETOF int LANGUAGE plpgsql STABLE AS $$
BEGIN RETURN QUERY SELECT unnest(shard_ids) FROM queue WHERE queue_id = q; END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
