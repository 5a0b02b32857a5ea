-- The oldest 40,000 jobs belong to a lane that another table marks as suspended, so every claim walks past all of them to reach one that may run.
CREATE TABLE lane (lane_id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE suspension (lane_id int PRIMARY KEY REFERENCES lane, reason text NOT NULL);
CREATE TABLE job (job_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, lane_id int NOT NULL REFERENCES lane, args text NOT NULL DEFAULT repeat('a', 80))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
INSERT INTO lane SELECT n, 'customer-' || n FROM generate_series(1, 8) n;
INSERT INTO suspension VALUES (8, 'endpoint is down');
INSERT INTO job (lane_id) SELECT 8 FROM generate_series(1, 40000);
INSERT INTO job (lane_id) SELECT 1 + n % 7 FROM generate_series(1, 7000) n;
CREATE INDEX job_lane_order ON job (lane_id, job_id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
