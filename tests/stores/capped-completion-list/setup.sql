-- After every completion the list is cut to its newest 5,000 with NOT IN, which reads the queue's whole list twice to delete one row.
CREATE TABLE queue (queue_no int PRIMARY KEY, last_seq bigint NOT NULL);
INSERT INTO queue SELECT n, 5000 FROM generate_series(1, 8) n;
CREATE TABLE completion (queue_no int NOT NULL, seq bigint NOT NULL, outcome text NOT NULL DEFAULT 'ok', PRIMARY KEY (queue_no, seq))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
INSERT INTO completion (queue_no, seq) SELECT q, n FROM generate_series(1, 8) q, generate_series(1, 5000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
