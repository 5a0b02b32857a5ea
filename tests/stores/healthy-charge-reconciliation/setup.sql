-- A rare audit full-joins two whole tables to return three rows, but it checks two independent records against each other and so needs every row of both.
CREATE TABLE metered (job_no int PRIMARY KEY, seconds int NOT NULL) WITH (fillfactor = 85);
CREATE TABLE charged (job_no int PRIMARY KEY, seconds int NOT NULL) WITH (fillfactor = 85);
INSERT INTO metered SELECT n, 10 + n % 600 FROM generate_series(1, 20000) n;
INSERT INTO charged SELECT n, 10 + n % 600 + (n % 1999 = 0)::int FROM generate_series(1, 20000) n WHERE n % 3001 <> 0;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
