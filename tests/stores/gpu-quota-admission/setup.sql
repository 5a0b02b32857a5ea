-- Admission works out each waiting request's running total with its own subquery over all the requests ahead of it, so 600 requests cost 180,000 rows.
CREATE TABLE team (team_no int PRIMARY KEY, gpu_quota int NOT NULL, reviewed_at timestamptz);
INSERT INTO team SELECT n, 96 + n FROM generate_series(1, 30) n;
CREATE TABLE gpu_request (team_no int REFERENCES team, request_no int, gpus int NOT NULL CHECK (gpus > 0), PRIMARY KEY (team_no, request_no) INCLUDE (gpus));
INSERT INTO gpu_request SELECT t, r, 1 + abs(hashint4(t * 1000 + r)) % 8 FROM generate_series(1, 30) t, generate_series(1, 600) r ORDER BY t, r;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
