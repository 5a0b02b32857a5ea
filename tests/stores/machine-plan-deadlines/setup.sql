-- A view takes min() over a window frame from each row to the end, which cannot be kept up as rows leave it, so the aggregate restarts for every row.
CREATE TABLE machine (machine_no int PRIMARY KEY, planned_at timestamptz);
INSERT INTO machine SELECT generate_series(1, 20);
CREATE TABLE operation (machine_no int REFERENCES machine, place int, due_at timestamptz NOT NULL, PRIMARY KEY (machine_no, place));
INSERT INTO operation SELECT m, p, now() + (p * 10 + abs(hashint4(m * 10000 + p)) % 600) * interval '1 minute' FROM generate_series(1, 20) m, generate_series(1, 1500) p ORDER BY m, p;
CREATE VIEW machine_plan AS
SELECT machine_no, place, due_at, min(due_at) OVER (PARTITION BY machine_no ORDER BY place ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS must_finish_by FROM operation;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
