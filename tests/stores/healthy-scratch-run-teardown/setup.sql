-- A one-row DELETE and a plain INSERT each spend hundreds of buffers in hidden foreign-key triggers, but every key is indexed and each of the 120 child rows must be written or removed.
CREATE TABLE scratch_run (run_no bigserial PRIMARY KEY, opened_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE shard (run_no bigint REFERENCES scratch_run ON DELETE CASCADE, shard_no int, PRIMARY KEY (run_no, shard_no))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
CREATE TABLE marker (run_no bigint, shard_no int, marker_no int, PRIMARY KEY (run_no, shard_no, marker_no), FOREIGN KEY (run_no, shard_no) REFERENCES shard ON DELETE CASCADE)
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
INSERT INTO scratch_run (opened_at) SELECT now() FROM generate_series(1, 600);
INSERT INTO shard SELECT r, s FROM generate_series(1, 600) r, generate_series(1, 20) s ORDER BY r, s;
INSERT INTO marker SELECT run_no, shard_no, m FROM shard, generate_series(1, 5) m ORDER BY 1, 2, 3;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
