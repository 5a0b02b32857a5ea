-- A recursive query over a backlog of 120,000 messages takes most of the time, but it hops through the index once for each of the 40 group heads that it returns.
CREATE TABLE message (group_no int NOT NULL, seq bigint GENERATED ALWAYS AS IDENTITY, body text NOT NULL DEFAULT repeat('m', 60), PRIMARY KEY (group_no, seq))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
INSERT INTO message (group_no) SELECT 1 + n % 40 FROM generate_series(1, 120000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
