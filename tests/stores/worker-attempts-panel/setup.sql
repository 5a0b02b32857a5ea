-- The ORM names the flow table twice and joins it only once, so each of a worker's 50 attempts is paired with all 1,200 flows and DISTINCT hides it.
CREATE TABLE flow (flow_no int PRIMARY KEY, title text NOT NULL, paused boolean NOT NULL DEFAULT false);
INSERT INTO flow SELECT n, 'flow-' || n FROM generate_series(1, 1200) n;
CREATE TABLE attempt (worker_no int NOT NULL, slot int NOT NULL, flow_no int NOT NULL, progress int NOT NULL DEFAULT 0, PRIMARY KEY (worker_no, slot)) WITH (fillfactor = 85);
INSERT INTO attempt (worker_no, slot, flow_no) SELECT w, s, 1 + (w * 31 + s * 17) % 1200 FROM generate_series(1, 300) w, generate_series(1, 50) s;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
