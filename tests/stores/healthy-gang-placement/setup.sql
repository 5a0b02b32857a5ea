-- A cross join with inequality filters discards most pairs and DISTINCT ON folds the rest, but it is six tasks against sixteen machines and never more.
CREATE TABLE machine (machine_id int PRIMARY KEY, free_cores int NOT NULL, free_gb int NOT NULL, labels text[] NOT NULL) WITH (fillfactor = 50);
CREATE TABLE gang_task (gang_id int NOT NULL, member_no int NOT NULL, cores int NOT NULL, gb int NOT NULL, needs text[] NOT NULL, PRIMARY KEY (gang_id, member_no));
INSERT INTO machine SELECT n, n * 2, 8 * (1 + n * 7 % 16), CASE WHEN n % 3 = 0 THEN '{linux,gpu}' ELSE '{linux}' END::text[] FROM generate_series(1, 16) n;
INSERT INTO gang_task SELECT g, m, 4 + (g + m * 5) % 20, 8 * (1 + (g * m) % 10), CASE WHEN m < 3 THEN '{gpu}' ELSE '{linux}' END::text[] FROM generate_series(1, 10000) g, generate_series(1, 6) m ORDER BY 1, 2;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
