-- A run's lease epoch is part of the key that its checkpoints refer to with ON UPDATE CASCADE, so each handover of one run rewrites its 400 checkpoints.
CREATE TABLE run (run_id int PRIMARY KEY, epoch int NOT NULL DEFAULT 1, worker text NOT NULL, leased_until timestamptz NOT NULL, CONSTRAINT run_epoch UNIQUE (run_id, epoch));
CREATE TABLE checkpoint (run_id int NOT NULL, epoch int NOT NULL, step_no int NOT NULL, output text NOT NULL, PRIMARY KEY (run_id, epoch, step_no));
INSERT INTO run SELECT n, 1, 'worker-' || n % 12, now() FROM generate_series(1, 150) n;
INSERT INTO checkpoint SELECT r, 1, s, md5(r || '/' || s) FROM generate_series(1, 150) r, generate_series(1, 400) s ORDER BY 1, 3;
ALTER TABLE checkpoint ADD CONSTRAINT checkpoint_run FOREIGN KEY (run_id, epoch) REFERENCES run (run_id, epoch) ON UPDATE CASCADE ON DELETE CASCADE;
CREATE VIEW run_checkpoint AS SELECT r.run_id, r.epoch, c.step_no, c.output FROM run r JOIN checkpoint c USING (run_id, epoch);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
