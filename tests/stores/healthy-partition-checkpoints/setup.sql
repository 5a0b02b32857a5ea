-- An UPDATE with no WHERE clause scans and rewrites a whole table in every transaction, but its 48 rows are the consumer's partitions and each gets its own new position.
CREATE TABLE checkpoint (partition_no int PRIMARY KEY, position bigint NOT NULL DEFAULT 0, saved_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 30);
INSERT INTO checkpoint SELECT generate_series(1, 48);
CREATE TABLE consumed_batch (batch_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, seed int NOT NULL, done_at timestamptz NOT NULL DEFAULT now());
INSERT INTO consumed_batch (seed) SELECT generate_series(1, 30000);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
